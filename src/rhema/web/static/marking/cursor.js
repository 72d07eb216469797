// The cursor: on a card, or on one answer of an opened card.

import { $, $$, t } from "../page.js";

export let current = null;
/** After the last card the cursor is inactive, and no key marks anything until it moves. */
export let isActive = true;

const CONTROLS = ":scope > :is(.ticks, .tools, .marks)";
const getControls = (item) => [item, ...$$(`${CONTROLS} button`, item)];

/** Only the current item and its buttons are stops for the Tab key. */
export function moveTo(item, { scroll = true } = {}) {
  if (!item) return;
  if (current) {
    current.classList.remove("current");
    for (const control of getControls(current)) control.tabIndex = -1;
    if (!current.matches(".card, .open .answer")) current.removeAttribute("tabindex");
  }
  [current, isActive] = [item, true];
  item.classList.add("current");
  for (const control of getControls(item)) control.tabIndex = 0;
  item.focus({ preventScroll: true });
  if (scroll) item.scrollIntoView({ block: "nearest" });
}

export function deactivateCursor() {
  isActive = false;
  current.classList.remove("current");
}

export function isInViewport() {
  const { top, bottom } = current.getBoundingClientRect();
  return bottom > 30 && top < innerHeight - 30;
}

/** An opened card gives each of its answers buttons of its own. */
export function setOpen(card, isOpen) {
  card.classList.toggle("open", isOpen);
  $("[data-action=open]", card).ariaExpanded = isOpen;
  for (const row of $$(".answer", card)) {
    closeRow(row);
    if (!isOpen) continue;
    const [ticks, tools, marks] = $$(CONTROLS, card).map((element) => element.cloneNode(true));
    $("[data-action=open]", tools).remove();
    Object.assign($("[data-action=split]", tools), { ariaLabel: t("split_off"), title: `${t("split_off")} (S)` });
    row.append(tools, marks, ticks);
    for (const control of getControls(row)) control.tabIndex = -1;
  }
}

export function closeRow(row) {
  for (const controls of $$(CONTROLS, row)) controls.remove();
  row.removeAttribute("tabindex");
}

/** Return the adjacent answer of an opened card, and past those the adjacent card. */
export function getAdjacentItem(direction) {
  const getSibling = (element) => (direction > 0 ? element.nextElementSibling : element.previousElementSibling);
  const card = current.closest(".card");
  return getSibling(current) ?? (current === card ? null : direction > 0 ? getSibling(card) : card);
}

/** Return the first card after the current one, or else before it, that satisfies `predicate`. */
export function findNextCard(predicate) {
  const cards = [...$("#cards").children];
  const index = cards.indexOf(current.closest(".card")) + 1;
  return [...cards.slice(index), ...cards.slice(0, index)].find(predicate);
}

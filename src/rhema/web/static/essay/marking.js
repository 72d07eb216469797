// Marking by mouse and keyboard. A cursor moves over the rubric's criteria and then the feedback's points.

import { $, $$, on, t, tell } from "../page.js";
import { acceptDrafts, addComment, addReusableComment, decidePoint, rewordPoint } from "./comments.js";
import { onDialogSubmit, sendChange, state, waitUntilSaved } from "./state.js";

const dialog = $("#typed-mark");
/** The id of the item under the cursor. Null past the last one, where keys mark nothing. */
let cursorId = null;
let typedItem;
/** The criterion that the previous key marked, and its digit, in case a decimal separator follows. */
let lastDigit = null;

const getItems = () => $$("[data-item]").filter((item) => !item.closest("[hidden]"));
const getCurrentItem = () => getItems().find((item) => item.id === cursorId);
const getCriterion = (item) => state.essay.assessment.criteria.find(({ id }) => id === item?.dataset.criterion);

function showCursor() {
  for (const item of $$("[data-item]")) item.classList.toggle("current", item.id === cursorId);
}

function moveCursor(item, shouldScroll = true) {
  cursorId = item?.id ?? null;
  showCursor();
  if (!shouldScroll) return;
  document.activeElement.blur(); // Or Enter would press the button that was clicked last.
  item?.scrollIntoView({ block: "nearest" });
}

function getNextItem(item) {
  const items = getItems();
  return items[items.indexOf(item) + 1];
}

function stepCursor(step) {
  const items = getItems();
  const index = items.indexOf(getCurrentItem());
  moveCursor(index < 0 ? items.at(step > 0 ? 0 : -1) : (items[index + step] ?? items[index]));
}

/** Put the cursor on the first unmarked criterion. A marked essay starts without one. */
export function resetCursor() {
  moveCursor(getItems().find((item) => getCriterion(item)?.mark === null), false);
}

function sendMark(item, mark) {
  return sendChange("marks", { [item.dataset.criterion]: mark });
}

function openTypedMark(item, text) {
  const { name, max_points, mark } = getCriterion(item);
  const field = $("input", dialog);
  typedItem = item;
  $("h2", dialog).textContent = name;
  $("label span", dialog).textContent = t("typed_mark_label", { max_points });
  field.value = text ?? mark ?? "";
  dialog.showModal();
  tell("");
  field.focus();
  field.setSelectionRange(text ? text.length : 0, field.value.length);
}

function parseMark(text) {
  if (!text.trim()) return null;
  const match = text.trim().match(/^(\d+|\d*[.,]\d+)$|^(\d*) ?½$/);
  if (!match) throw new Error(t("typed_mark_invalid"));
  return match[1] ? Number(match[1].replace(",", ".")) : Number(match[2]) + 0.5;
}

/** One digit is the whole mark only where the criterion has no level of two digits or with a fraction. */
function typeDigit(item, digit) {
  const { levels, max_points } = getCriterion(item);
  const isWholeMark = max_points < 10 && Number(digit) <= max_points && levels.every(({ points }) => points % 1 === 0);
  if (!isWholeMark) return openTypedMark(item, digit);
  lastDigit = { item, digit };
  moveCursor(getNextItem(item));
  return sendMark(item, Number(digit));
}

function acceptItem(item) {
  const criterion = getCriterion(item);
  const suggestion = criterion?.mark === null ? state.suggestions[criterion.id] : undefined;
  if (criterion?.mark === null && suggestion === undefined) return;
  moveCursor(getNextItem(item));
  if (!criterion) return decidePoint(item.dataset.key, true);
  if (suggestion !== undefined) return sendMark(item, suggestion);
}

function dismissItem(item) {
  if (getCriterion(item)) return sendMark(item, null);
  moveCursor(getNextItem(item));
  return decidePoint(item.dataset.key, false);
}

async function followLink(link) {
  if (link && (await waitUntilSaved())) location.assign(link.href);
}

function getKeyAction({ key, code, shiftKey, target }, previousDigit) {
  const item = getCurrentItem();
  const criterion = getCriterion(item);
  if (/^\d$/.test(key)) return criterion && (() => typeDigit(item, key));
  if (shiftKey && /^Digit[1-9]$/.test(code)) return () => addReusableComment(code.at(-1) - 1);
  if (/^[.,½]$/.test(key)) {
    const marked = previousDigit?.item ?? (criterion && item);
    return marked && (() => openTypedMark(marked, (previousDigit?.digit ?? "0") + key));
  }
  return {
    enter: item && !target.closest("button, a, summary") && (() => acceptItem(item)),
    backspace: item && (() => dismissItem(item)),
    j: () => stepCursor(1),
    k: () => stepCursor(-1),
    m: criterion && (() => openTypedMark(item)),
    e: item?.dataset.key && (() => rewordPoint(item.dataset.key)),
    a: acceptDrafts,
    c: addComment,
    n: () => followLink($("[rel=next]")),
    p: () => followLink($("[rel=prev]")),
    "?": () => $("#essay-keys").showModal(),
  }[key.toLowerCase()];
}

on(document, "keydown", (event) => {
  const isTyping = $("dialog[open]") || event.target.closest("textarea, input, select")?.checkVisibility();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = getKeyAction(event, lastDigit);
  lastDigit = null;
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || /^[jk]$/i.test(event.key)) return action();
});

onDialogSubmit(dialog, async ({ mark }) => {
  const item = document.getElementById(typedItem.id);
  const nextId = getNextItem(item)?.id;
  await sendMark(item, parseMark(mark.value));
  moveCursor(document.getElementById(nextId));
});

on($(".essay"), "click", ({ target }) => {
  const [item, button] = [target.closest("[data-item]"), target.closest("[data-action]")];
  lastDigit = null;
  if (!item) return;
  const isLevel = button?.dataset.action === "level";
  moveCursor(isLevel ? getNextItem(item) : item, false);
  if (isLevel) return sendMark(item, Number(button.dataset.points));
  if (button?.dataset.action === "type") openTypedMark(item, button.dataset.points && String(Number(button.dataset.points)));
});
on($(".essay-head nav"), "click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  return followLink(event.target.closest("a"));
});
on(document, "essay-saved", showCursor);

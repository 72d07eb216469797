// Renders the store's state on the cards and in the side panel. No card is ever moved.

import { $, $$, markText, t } from "../page.js";

/** The key that toggles the criterion at each index. None of them has another function. */
export const TICK_KEYS = [..."qwertiogbvxdl"];
const COLOUR_COUNT = 6;

const points = Number($(".marking").dataset.points);
const rows = $$("#cards .answer");
const positions = new Map(rows.map((row) => [row, Number(row.dataset.position)]));
const cardKeys = new Map();
/** What each element last showed. Skipping unchanged ones keeps a long page fast. */
const signatures = new WeakMap();

export const isMarked = (answer) => answer.mark !== null;
export const needsReview = (answer) => !isMarked(answer) && answer.reason !== null;
export const isSure = (answer) => !isMarked(answer) && answer.reason === null;
export const getRows = (item) => (positions.has(item) ? [item] : [...item.getElementsByClassName("answer")]);
export const getAnswer = (store, row) => store.answers.get(positions.get(row));
export const getTicks = (answer) => answer.ticked_criteria ?? answer.met_ids;
/** Return the value that all share, or undefined. */
export const getSharedValue = (values) => (values.every((value) => value === values[0]) ? values[0] : undefined);

/** A card's mark spares the answers that were marked one by one, for as long as others have no mark. */
export function selectMarkable(answers) {
  const unmarked = answers.filter((answer) => !isMarked(answer));
  return unmarked.length ? unmarked : answers;
}

const getPercent = (answer) => Math.floor(100 * answer.confidence);
const getShownMark = (answer) => answer.mark ?? answer.suggestion;
const createElement = (tag, properties) => Object.assign(document.createElement(tag), properties);

function hasChanged(element, ...values) {
  const signature = JSON.stringify(values);
  return signatures.get(element) !== signature && Boolean(signatures.set(element, signature));
}

export function renderPage(store) {
  regroupRows(store);
  for (const card of $("#cards").children) renderCard(card, store);
  renderProgress(store);
}

/** Answers that were split off get a card below their old one. An undo puts them back. */
function regroupRows(store) {
  const getKey = (row) => (getAnswer(store, row).part ? `part-${getAnswer(store, row).part}` : row.dataset.home);
  const moved = rows.filter((row) => cardKeys.get(row) !== getKey(row));
  if (!moved.length) return;
  const cards = new Map([...$("#cards").children].map((card) => [card.dataset.key, card]));
  for (const row of moved.reverse()) {
    const [key, oldCard] = [getKey(row), row.closest(".card")];
    cardKeys.set(row, key);
    if (oldCard.dataset.key === key) continue;
    if (!cards.has(key)) {
      const card = oldCard.cloneNode(true);
      $(".answers", card).replaceChildren();
      card.className = "card";
      card.dataset.key = key;
      for (const element of [card, ...$$("button", card)]) element.tabIndex = -1;
      $("[aria-expanded]", card)?.removeAttribute("aria-expanded");
      oldCard.after(card);
      cards.set(key, card);
    }
    const list = $(".answers", cards.get(key));
    list.insertBefore(row, [...list.children].find((other) => rows.indexOf(other) > rows.indexOf(row)) ?? null);
    if (!$(".answer", oldCard)) {
      cards.delete(oldCard.dataset.key);
      oldCard.remove();
    }
  }
}

function renderCard(card, store) {
  const cardRows = getRows(card);
  const answers = cardRows.map((row) => getAnswer(store, row));
  const unmarked = answers.filter((answer) => !isMarked(answer));
  const why = $(".why", card);
  if (hasChanged(why, answers.map((a) => [a.mark, a.suggestion, a.reason, a.label, getPercent(a)]))) {
    why.textContent = why.title = unmarked.length ? describeSuggestion(unmarked) : describeMark(answers);
  }
  const appearance = answers.map((a) => [a.position, a.mark, a.suggestion, a.reason, a.comment, a.criterion_ids, getTicks(a)]);
  if (!hasChanged(card, appearance, card.classList.contains("open"))) return;

  const hasConflict = answers.some((answer) => answer.reason === "conflicting_marks");
  const state = answers.some(needsReview) ? "review" : unmarked.length ? "sure" : "marked";
  const label = hasConflict ? "marks_differ" : { review: "to_review", sure: "suggested", marked: "by_teacher" }[state];
  card.dataset.state = state;
  card.classList.toggle("single", answers.length === 1);
  card.classList.toggle("full", answers.every((answer) => answer.mark === points));
  card.classList.toggle("mixed", !getSharedValue(answers.map((answer) => `${isMarked(answer)} ${getShownMark(answer)}`)));
  $(".badge", card).className = state === "review" ? "badge warn" : "badge";
  $(".badge", card).textContent = t(label);
  $(".size", card).textContent = answers.length > 1 ? t("n_answers", { n: answers.length }) : "";
  renderMarks($(":scope > .marks", card), answers);
  renderTicks($(":scope > .ticks", card), selectMarkable(answers), store);
  renderRows(cardRows, answers, store);
}

function describeMark(answers) {
  const mark = getSharedValue(answers.map((answer) => answer.mark));
  return mark === undefined ? "" : t("n_points", { n: mark });
}

function describeSuggestion(answers) {
  const suggestion = getSharedValue(answers.map((answer) => answer.suggestion));
  if (suggestion === undefined) return t("suggests_several");
  const reason = answers.map((answer) => answer.reason).find((name) => name && name !== "unsure");
  const parts = [t("suggests", { mark: markText(suggestion) })];
  parts.push(reason ? t(`why_${reason}`) : t("sure", { n: Math.min(...answers.map(getPercent)) }));
  if (answers.every((answer) => answer.label === "contradictory")) parts.push(t("label_contradictory"));
  return parts.join(" · ");
}

function renderMarks(container, answers) {
  const mark = getSharedValue(answers.map((answer) => answer.mark));
  const suggestion = getSharedValue(answers.filter((answer) => !isMarked(answer)).map((answer) => answer.suggestion));
  for (const button of container?.children ?? []) {
    button.ariaPressed = Number(button.dataset.mark) === mark;
    button.classList.toggle("suggested", Number(button.dataset.mark) === suggestion);
  }
}

function renderTicks(container, answers, store) {
  if (!container) return;
  const ids = answers[0].criterion_ids;
  if (hasChanged(container, ids)) {
    const tabIndex = container.parentElement.matches(".current") ? 0 : -1;
    container.replaceChildren(...ids.map((id, index) => createTick(id, index, tabIndex, store)));
  }
  for (const button of container.children) {
    button.ariaPressed = getSharedValue(answers.map((answer) => getTicks(answer).includes(button.dataset.tick))) ?? "mixed";
  }
}

function createTick(id, index, tabIndex, store) {
  const { text, points: worth } = store.criteria[id];
  const button = createElement("button", { type: "button", tabIndex, title: text, className: `colour-${index % COLOUR_COUNT}` });
  button.dataset.tick = id;
  button.ariaDisabled = !store.canTick;
  if (TICK_KEYS[index]) button.append(createElement("kbd", { textContent: TICK_KEYS[index].toUpperCase() }));
  button.append(createElement("span", { textContent: text, className: "clipped" }));
  if (store.canTick && worth !== 1) button.append(createElement("b", { textContent: markText(worth) }));
  return button;
}

/** Identical answers that were treated alike are one line with a count, until the card is opened. */
function renderRows(cardRows, answers, store) {
  const getKey = (index) => JSON.stringify([cardRows[index].dataset.wording, answers[index].mark, answers[index].comment]);
  for (const copies of Map.groupBy(cardRows.keys(), getKey).values()) {
    for (const index of copies) {
      const [row, answer] = [cardRows[index], answers[index]];
      row.classList.toggle("copy", index !== copies[0]);
      row.classList.toggle("marked", isMarked(answer));
      $(".copies", row).textContent = copies.length > 1 ? `×${copies.length}` : "";
      $(".own", row).textContent = markText(getShownMark(answer));
      Object.assign($(".comment", row), { textContent: answer.comment, hidden: !answer.comment });
      renderHighlights($(".written", row), answer);
      renderMarks($(".marks", row), [answer]);
      renderTicks($(".ticks", row), [answer], store);
    }
  }
}

/** Highlights the focus, or the evidence of each ticked criterion. Of two that overlap, the first wins. */
function renderHighlights(element, answer) {
  const highlights = answer.highlights.filter(([, , id]) => id === null || getTicks(answer).includes(id));
  if (!element || !hasChanged(element, highlights)) return;
  const characters = [...element.textContent];
  const nodes = [];
  let offset = 0;
  for (const [start, end, id] of highlights.toSorted((a, b) => a[0] - b[0])) {
    const index = answer.criterion_ids.indexOf(id);
    const key = TICK_KEYS[index]?.toUpperCase() ?? "";
    if (end <= offset) {
      if (nodes.length) nodes.at(-1).dataset.key += key;
      continue;
    }
    const mark = createElement("mark", { textContent: characters.slice(Math.max(start, offset), end).join("") });
    if (id !== null) mark.className = `colour-${index % COLOUR_COUNT}`;
    mark.dataset.key = key;
    nodes.push(characters.slice(offset, start).join(""), mark);
    offset = end;
  }
  element.replaceChildren(...nodes, characters.slice(offset).join(""));
}

function renderProgress(store) {
  const answers = [...store.answers.values()];
  const [marked, sure, left] = [isMarked, isSure, needsReview].map((predicate) => answers.filter(predicate).length);
  const all = answers.length;
  const status = left ? t("n_left", { n: left }) : t(sure ? "none_left" : "all_marked");
  if ($("#left").textContent !== status) $("#left").textContent = status; // A screen reader announces it.
  $("#marked-bar").setAttribute("width", `${(100 * marked) / all}%`);
  $("#sure-bar").setAttribute("width", `${(100 * (marked + sure)) / all}%`);
  $("#tally").textContent = t("tally", { marked, sure, all });
  $("#agreement").textContent = store.compared ? t("agreement", { n: store.agreed, all: store.compared }) : t("no_agreement");
  Object.assign($("#accept-all"), { textContent: t("accept_n", { n: sure }), disabled: !sure });
  $("#undo").disabled = !store.canUndo;
  Object.assign($(".questions [aria-current] .badge") ?? {}, {
    textContent: left ? t("n_waiting", { n: left }) : t("done"),
    className: `badge ${left ? "warn" : "good"}`,
  });
}

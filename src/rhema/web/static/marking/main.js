// The marking page: what each key and each button does.

import { $, $$, embedded, on, projectApi, t, tell } from "../page.js";
import { closeRow, current, deactivateCursor, findNextCard, getAdjacentItem, isActive, isInViewport, moveTo, setOpen } from "./cursor.js";
import { openDialog } from "./dialog.js";
import { getAnswer, getRows, getTicks, isMarked, isSure, renderPage, selectMarkable, TICK_KEYS } from "./render.js";
import { AnswerStore } from "./store.js";

const [number, points] = ["number", "points"].map((name) => Number($(".marking").dataset[name]));
const store = new AnswerStore(`${projectApi}/questions/${number}`, embedded("state"), rerender, showSchemeExtension);
/** The last key, if it was a digit, with what it marked. A decimal separator or "½" may follow. */
let lastDigit = null;
/** The item whose criteria were toggled last, and the answers that the first toggle applied to. */
let lastToggle = null;

const findRow = (position) => $(`.answer[data-position="${position}"]`);
const getAnswers = (item) => getRows(item).map((row) => getAnswer(store, row));
const saveForAll = (answers, changes) => store.save(answers.map(({ position }) => ({ position, ...changes })));

function rerender() {
  const row = current && getRows(current)[0];
  renderPage(store);
  for (const strayRow of $$(".card:not(.open) .answer[tabindex]")) closeRow(strayRow);
  if (row && !current.matches("#cards > .card, .open .answer")) moveTo(row.closest(".card"), { scroll: false });
}

function showSchemeExtension(position) {
  const text = $(".written", findRow(position)).textContent;
  Object.assign($("#extended"), { hidden: false, textContent: t("scheme_extended", { text }) });
}

/** Go to what needs the teacher next: the rest of an opened card, a doubtful card, or any unmarked one. */
function advanceCursor() {
  lastToggle = null;
  if (current.matches(".answer") && current.nextElementSibling) return moveTo(current.nextElementSibling);
  const findInState = (state) => findNextCard((card) => card.dataset.state === state);
  const next = findInState("review") ?? findInState("sure");
  if (next) return moveTo(next);
  deactivateCursor();
  $("#onward").focus();
}

/** Resolves to the id of the change, if there is one. */
function markAndAdvance(mark) {
  const rangeError = t("mark_range", { n: points });
  if (mark > points) return Promise.resolve(tell(rangeError));
  if ($("#toast p").textContent === rangeError) tell("");
  const change = saveForAll(selectMarkable(getAnswers(current)), { mark });
  advanceCursor();
  return change;
}

function acceptSuggestions(answers, isBulk) {
  const createEdit = (answer) => ({
    position: answer.position,
    mark: answer.suggestion,
    ...(store.canTick && !isBulk && { ticked_criteria: answer.met_ids }),
  });
  store.save(answers.filter((answer) => !isMarked(answer)).map(createEdit), { isBulk });
}

function toggleCriterion(index) {
  if (lastToggle?.item !== current) lastToggle = { item: current, answers: selectMarkable(getAnswers(current)) };
  const id = lastToggle.answers[0].criterion_ids[index];
  if (!id || !store.canTick) return;
  const answers = lastToggle.answers.filter((answer) => answer.criterion_ids.includes(id));
  const isTicked = answers.every((answer) => getTicks(answer).includes(id));
  const getNewTicks = (answer) => answer.criterion_ids.filter((other) => (other === id ? !isTicked : getTicks(answer).includes(other)));
  store.save(answers.map((answer) => ({ position: answer.position, ticked_criteria: getNewTicks(answer) })));
}

function toggleCard(card, isOpen, options) {
  if (isOpen && card.matches(".single")) return;
  lastToggle = null;
  setOpen(card, isOpen);
  renderPage(store);
  moveTo(isOpen ? getRows(card)[0] : card, options);
}

/** A card falls into its wordings. An answer leaves with its identical copies, unless there are no others. */
function splitCard() {
  const card = current.closest(".card");
  const wordings = [...Map.groupBy(getRows(card), (row) => row.dataset.wording).values()];
  let parts = wordings.length > 1 ? wordings.slice(1) : getRows(card).slice(1).map((row) => [row]);
  if (current !== card) parts = [wordings.length > 1 ? wordings.find((rows) => rows.includes(current)) : [current]];
  const partIds = crypto.getRandomValues(new Uint32Array(parts.length));
  lastToggle = null;
  store.save(parts.flatMap((rows, index) => rows.map((row) => ({ position: Number(row.dataset.position), part: partIds[index] }))));
}

const editInDialog = (typed) => openDialog(store, getAnswers(current), { typed, onMarked: advanceCursor });

/** "1" then "." is the start of one number: the digit's own change is taken back, and the dialog goes on. */
function continueNumber({ key, item, before, change }, separator) {
  store.undo(change);
  for (const [index, answer] of getAnswers(item).entries()) answer.mark = before[index];
  tell("");
  moveTo(item);
  editInDialog(key + separator);
}

async function undoChange() {
  lastToggle = null;
  const row = findRow((await store.undo())?.[0]);
  $("#extended").hidden = true;
  if (row) moveTo(row.matches(".open *") ? row : row.closest(".card"));
}

const moveBy = (direction) => moveTo((isActive && getAdjacentItem(direction)) || current);

/** These act on the item under the cursor. */
const itemActions = {
  h: () => markAndAdvance(Math.floor(points) / 2 || points / 2),
  f: () => markAndAdvance(points),
  m: () => editInDialog(""),
  c: () => editInDialog(),
  ".": () => editInDialog("0."),
  ",": () => editInDialog("0,"),
  "½": () => editInDialog("½"),
  enter: () => {
    acceptSuggestions(getAnswers(current), false);
    advanceCursor();
  },
  backspace: () => saveForAll(getAnswers(current).filter(isMarked), { mark: null }),
  delete: () => itemActions.backspace(),
  s: splitCard,
  ...Object.fromEntries(TICK_KEYS.map((key, index) => [key, () => toggleCriterion(index)])),
  ...Object.fromEntries([..."0123456789"].map((key) => [key, () => typeDigit(key)])),
};

const pageActions = {
  arrowdown: () => moveBy(1),
  arrowup: () => moveBy(-1),
  j: () => moveBy(1),
  k: () => moveBy(-1),
  arrowright: () => current.matches(".card") && toggleCard(current, true),
  arrowleft: () => toggleCard(current.closest(".card"), false),
  escape: () => pageActions.arrowleft(),
  a: () => acceptSuggestions([...store.answers.values()].filter(isSure), true),
  u: undoChange,
  n: () => $("#onward").click(),
  p: () => $(".questions [aria-current]")?.previousElementSibling?.click(),
  "?": () => $("#keys").showModal(),
};

function typeDigit(key) {
  if (points >= 10) return editInDialog(key); // A second digit may follow.
  const [item, before] = [current, getAnswers(current).map((answer) => answer.mark)];
  lastDigit = { key, item, before, change: markAndAdvance(Number(key)) };
}

function findAction(event, digit) {
  const key = event.key.toLowerCase();
  if (key === "½" || /^[.,]$/.test(key) && !event.ctrlKey && !event.metaKey) {
    if (digit) return () => continueNumber(digit, key);
  } else if (event.ctrlKey || event.metaKey || event.altKey) {
    return key === "z" && !event.shiftKey && !event.altKey && undoChange;
  }
  if (key === "enter" && event.target.closest("a, button, summary")) return null;
  const action = itemActions[key] ?? pageActions[key];
  if (action && event.repeat && !/^(arrowup|arrowdown|j|k)$/.test(key)) return () => {}; // A held key marks one card.
  if (!itemActions[key]) return action;
  if (!isActive) return () => {};
  // After scrolling away, a key must not mark what the teacher cannot see.
  return isInViewport() ? action : () => moveTo(current);
}

on(document, "keydown", (event) => {
  if ($("dialog[open]") || event.defaultPrevented || ["Shift", "Alt", "AltGraph", "Control"].includes(event.key)) return;
  const action = findAction(event, lastDigit);
  lastDigit = null;
  if (!action) return;
  event.preventDefault();
  action();
});

// A click never scrolls, so that the next one lands where the teacher means it to.
on($("#cards"), "click", ({ target }) => {
  const item = target.closest(".open .answer, .card");
  if (!item) return;
  const button = target.closest("button");
  const { mark, action, tick } = button?.dataset ?? {};
  lastDigit = null;
  moveTo(item, { scroll: false });
  if (mark) saveForAll(selectMarkable(getAnswers(item)), { mark: Number(mark) });
  else if (tick) toggleCriterion([...button.parentElement.children].indexOf(button));
  else if (action === "accept") acceptSuggestions(getAnswers(item), false);
  else if (action === "open") toggleCard(item, !item.matches(".open"), { scroll: false });
  else if (action === "split") splitCard();
  else if (action === "note") openDialog(store, getAnswers(item));
});

const focusCursor = () => (isActive ? current : $("#onward")).focus({ preventScroll: true });

for (const [button, action] of [[$("#accept-all"), pageActions.a], [$("#undo"), undoChange]]) {
  on(button, "click", () => {
    action();
    focusCursor();
  });
}
for (const dialog of [$("#export"), $("#keys")]) on(dialog, "close", focusCursor);

// A link waits until the last mark is saved, and is not followed if that fails.
on(document, "click", async (event) => {
  const link = event.target.closest("a:not([download])");
  if (!link || !store.isSaving) return;
  event.preventDefault();
  if (await store.flush()) location.assign(link.href);
});
on(window, "focus", () => store.refresh());
on(document, "marks-changed", () => store.refresh());

history.scrollRestoration = "manual"; // The cards come in a new order.
renderPage(store);
moveTo($(".card"), { scroll: false });

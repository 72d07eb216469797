// The dialog for a comment, or for a mark that has no button.

import { $, formatNumber, on, parseMark, t } from "../page.js";
import { getSharedValue, selectMarkable } from "./render.js";

const dialog = $("#note");
const { mark: markField, comment: commentField } = $("form", dialog).elements;
const points = Number($(".marking").dataset.points);
let session;

/** `typed` is the start of a mark. Without it, the comment has the focus. `onMarked` follows a saved mark. */
export function openDialog(store, answers, { typed, onMarked } = {}) {
  session = { store, answers, onMarked, isTyped: Boolean(typed) };
  const mark = getSharedValue(answers.map((answer) => answer.mark));
  markField.value = markField.defaultValue = typeof mark === "number" ? formatNumber(mark) : "";
  commentField.value = commentField.defaultValue = getSharedValue(answers.map((answer) => answer.comment)) ?? "";
  captureBase();
  if (typed) markField.value = typed;
  markField.setCustomValidity("");
  $("h2", dialog).textContent = t("n_answers", { n: answers.length });
  const differs = (name) => getSharedValue(answers.map((answer) => answer[name])) === undefined;
  const isMarkSpared = selectMarkable(answers).length < answers.length;
  $("#note-scope").textContent = [isMarkSpared && t("marks_spared"), differs("comment") && t("comments_spared")].filter(Boolean).join(" ");
  $(".notice", dialog).hidden = true;
  dialog.showModal();
  (typed === undefined ? commentField : markField).focus();
  if (typed === "") markField.select();
}

/** The save is based on what was on the page now, so that a later change in another tab is a conflict. */
function captureBase() {
  session.revisions = session.store.captureRevisions();
  session.base = session.answers.map((answer) => ({ ...answer }));
}

/** A comment replaces only the one that the dialog has shown. Other comments are spared, or else extended. */
function createCommentEdits(answers, comment) {
  const replaceable = answers.filter((answer) => answer.comment === commentField.defaultValue);
  if (replaceable.length) return replaceable.map(({ position }) => ({ position, comment }));
  return answers.map((answer) => ({ position: answer.position, comment: `${answer.comment}\n${comment}`.trim() }));
}

on(markField, "input", () => markField.setCustomValidity(""));

on(commentField, "keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  commentField.form.requestSubmit();
});

on(markField.form, "submit", () => {
  const mark = parseMark(markField.value);
  if (!(mark >= 0 && mark <= points)) {
    markField.setCustomValidity(t("mark_range", { n: points }));
    return markField.reportValidity();
  }
  const hasMark = session.isTyped || markField.value !== markField.defaultValue;
  const edits = hasMark ? selectMarkable(session.base).map(({ position }) => ({ position, mark })) : [];
  if (commentField.value !== commentField.defaultValue) edits.push(...createCommentEdits(session.base, commentField.value.trim()));
  const merged = [...Map.groupBy(edits, (edit) => edit.position).values()].map((parts) => Object.assign({}, ...parts));
  dialog.close();
  const submitted = { ...session, fields: [markField, commentField].map(({ value, defaultValue }) => ({ defaultValue, value })) };
  if (merged.length) saveOrReopen(submitted, merged);
  if (hasMark && mark !== null) session.onMarked?.();
});

/** The dialog closes at once, so that no key is lost. After a failure it comes back with what was typed. */
async function saveOrReopen(submitted, edits) {
  const { store, revisions, fields } = submitted;
  if (await store.save(edits, { revisions })) return;
  const message = $("#toast p").textContent;
  await store.refresh();
  session = { ...submitted, onMarked: null };
  captureBase();
  for (const [index, field] of [markField, commentField].entries()) Object.assign(field, fields[index]);
  const present = session.base.map(({ mark, comment }) => [mark === null ? "" : t("n_points", { n: mark }), comment].filter(Boolean).join(": "));
  $("#note-scope").textContent = present.some(Boolean) ? t("present_marking", { text: [...new Set(present)].join("; ") }) : "";
  $("#toast").hidden = true;
  Object.assign($(".notice", dialog), { hidden: false, textContent: message });
  dialog.showModal();
}

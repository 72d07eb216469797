// Editing the text. The highlights move with each key, and the map follows after a short pause.

import { $, guardLeaving, on, t, tell } from "../page.js";
import { sendChange, state } from "./state.js";

const SAVE_DELAY_MS = 350;
const [article, field, backdrop] = [$(".essay"), $("#editor textarea"), $("#editor > div")];
let savedText, timer, saving;

/** A closed editor holds nothing to save, whatever the browser has restored into its field. */
const hasUnsavedText = () => !$("#editor").hidden && field.value !== savedText;

/** Make in the backdrop the one edit that turns its text into the field's. */
function updateBackdrop() {
  const [before, after] = [backdrop.textContent, field.value];
  const shortest = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (tail < shortest - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  let [removing, inserted] = [before.length - tail - start, after.slice(start, after.length - tail)];
  if (!before) backdrop.append("");
  const nodes = document.createTreeWalker(backdrop, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode() && (removing || inserted)) {
    const node = nodes.currentNode;
    if (start > node.length) {
      start -= node.length;
      continue;
    }
    const count = Math.min(removing, node.length - start);
    node.replaceData(start, count, inserted);
    [start, removing, inserted] = [0, removing - count, ""];
  }
}

async function saveWhileChanged() {
  while (hasUnsavedText()) {
    const text = field.value;
    await sendChange("text", { text }, () => (field.value === text ? null : "backdrop"));
    savedText = text;
    tell("");
  }
  article.classList.remove("stale");
}

function saveText() {
  clearTimeout(timer);
  saving ??= saveWhileChanged()
    .catch((error) => tell(t("not_saved", { cause: error.message })))
    .finally(() => (saving = null));
  return saving;
}

function showEditor(isEditing) {
  article.classList.toggle("editing", isEditing);
  $("#editor").hidden = !isEditing;
  $("#reading").hidden = isEditing;
  $("#edit span").textContent = t(isEditing ? "stop_editing" : "edit_text");
}

/** Save and leave the editor, and say whether that worked. Text that could not be saved stays open. */
export async function stopEditing() {
  await saveText();
  if (!hasUnsavedText()) showEditor(false);
  return $("#editor").hidden;
}

on($("#edit"), "click", () => {
  if (article.matches(".editing")) return stopEditing();
  if (state.status === "checked" && !confirm(t("really_edit"))) return;
  field.value = state.essay.text;
  savedText = field.value; // The field has its own line ends.
  updateBackdrop();
  showEditor(true);
  field.setSelectionRange(0, 0);
  field.focus({ preventScroll: true });
});

on(field, "input", () => {
  updateBackdrop();
  article.classList.add("stale");
  clearTimeout(timer);
  timer = setTimeout(saveText, SAVE_DELAY_MS);
});

guardLeaving(hasUnsavedText);

// The teacher's comments, and her decisions on the feedback's points.

import { $, on, t, tell } from "../page.js";
import { clearSelection, getSelectedPassage } from "./selection.js";
import { onDialogSubmit, sendChange, state } from "./state.js";

const dialog = $("#wording");
const form = $("form", dialog);
let saveWording;

function openWording({ title, text = "", quotation = "", isComment = false, save }) {
  saveWording = save;
  $("h2", dialog).textContent = t(title);
  $("#quotation").textContent = quotation.length > 200 ? `${quotation.slice(0, 200)} …` : quotation;
  $("#quotation").hidden = !quotation;
  $("#reuse").hidden = !isComment;
  $(".reusable", dialog).replaceChildren(...state.reusable_comments.map(createReuseButton));
  form.elements.keep.checked = false;
  form.elements.text.value = text;
  dialog.showModal();
  tell("");
  form.elements.text.focus();
}

function createReuseButton(text) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "button", textContent: text });
  on(button, "click", () => {
    form.elements.text.value = `${form.elements.text.value} ${text}`.trim();
    form.elements.text.focus();
  });
  return button;
}

export function addComment() {
  const passage = getSelectedPassage();
  clearSelection();
  openWording({
    title: "comment_add",
    quotation: passage.words || t("comment_whole_essay"),
    isComment: true,
    save: (text, isReusable) => sendChange("comments", { text, is_reusable: isReusable, ...passage }),
  });
}

export function addReusableComment(index) {
  const [text, passage] = [state.reusable_comments[index], getSelectedPassage()];
  if (!text) return;
  clearSelection();
  return sendChange("comments", { text, ...passage });
}

/** `isAccepted` null withdraws the decision. */
export function decidePoint(key, isAccepted) {
  return sendChange("feedback", [{ key, is_accepted: isAccepted }]);
}

export function rewordPoint(key) {
  openWording({
    title: "point_edit",
    text: state.drafts.find((draft) => draft.key === key).point.message,
    save: (message) => sendChange("feedback", [{ key, is_accepted: true, message }]),
  });
}

export function acceptDrafts() {
  return sendChange("feedback/accept");
}

function editComment(id) {
  const comment = state.essay.assessment.comments.find((candidate) => candidate.id === id);
  openWording({
    title: "comment_edit",
    text: comment.text,
    quotation: comment.passage?.text,
    isComment: true,
    save: (text, isReusable) => sendChange("comments", { id, text, is_reusable: isReusable }),
  });
}

onDialogSubmit(dialog, ({ text, keep }) => saveWording(text.value, keep.checked));
on(form.elements.text, "keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});

on($(".essay"), "click", ({ target, detail }) => {
  const button = target.closest("button");
  if (!button || detail > 1) return;
  if ("addsComment" in button.dataset) return addComment();
  if (button.dataset.reuses) return addReusableComment(button.dataset.reuses);
  if (button.id === "accept-drafts") return acceptDrafts();
  const { key, comment: id } = button.closest("[data-key], [data-comment]")?.dataset ?? {};
  const isPressed = button.ariaPressed === "true";
  const actions = {
    accept: () => decidePoint(key, isPressed ? null : true),
    dismiss: () => decidePoint(key, isPressed ? null : false),
    reword: () => rewordPoint(key),
    editComment: () => editComment(id),
    deleteComment: () => confirm(t("really_delete_comment")) && sendChange("comments", { id, text: "" }),
  };
  return actions[button.dataset.action]?.();
});

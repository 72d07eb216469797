// A quiz's Setup page: each question's text, schemes and points, and the project's classes.

import { loadDrafts, saveDraft } from "./drafts.js";
import { $, $$, formatNumber, on, parseMark, projectApi, request, t } from "./page.js";
import { SchemeEditor, waitForEditors } from "./scheme_editor.js";
import { startJob } from "./setup.js";

/** A draft is compared across languages, whose decimal separators differ. */
const normalizers = {
  text: (text) => text.replaceAll("\r\n", "\n").trim(),
  references: (texts) => texts.map(normalizers.text).filter(Boolean),
  points: (text) => parseMark(text) || text.trim(),
  step: parseMark,
};
const isEqual = (name, a, b) => JSON.stringify(normalizers[name](a)) === JSON.stringify(normalizers[name](b));

class QuestionForm {
  editors = [];

  constructor(element) {
    Object.assign(this, { element }, JSON.parse(element.dataset.question));
    const values = { ...this.saved };
    if (this.offer && !this.saved.references.length) {
      values.references = this.offer.references;
      if (!this.markScale && parseMark(values.points) === 1) values.points = this.offer.points;
    }
    this.#setValues(Object.assign(values, this.#restoreDraft()));
    on(element, "input", () => this.onChange());
    on(this.#getField("points"), "input", () => (this.arePointsTyped = true));
    for (const name of ["text", "points"]) on(this.#getField(name), "change", () => this.#refreshEditors());
    on($("[data-another]", element), "click", () => this.#addEditor("").field.focus());
    on($("[data-use-offer]", element), "click", () => {
      this.#setValues({ ...this.values, ...this.offer });
      this.onChange();
    });
  }

  get values() {
    const [text, points, step] = ["text", "points", "step"].map((name) => this.#getField(name).value);
    return { text, points, step, references: this.editors.map((editor) => editor.field.value) };
  }

  get points() {
    return parseMark(this.values.points);
  }

  get #changedNames() {
    return Object.keys(normalizers).filter((name) => !isEqual(name, this.values[name], this.saved[name]));
  }

  get #matchesOffer() {
    const isSame = (name, other) => isEqual(name, this.values[name], other[name]);
    return Boolean(this.offer) && isSame("references", this.offer) && isSame("points", this.offer) && isSame("text", this.saved);
  }

  getContext() {
    return { question: this.values.text, points: this.values.points };
  }

  setPoints(points) {
    this.#getField("points").value = typeof points === "number" ? formatNumber(points) : points;
    this.onChange();
    this.#refreshEditors();
  }

  /** A first scheme's own total replaces the default of one point. */
  suggestPoints(points) {
    const isDefault = !this.arePointsTyped && !this.saved.references.length && parseMark(this.saved.points) === 1;
    if (isDefault && points !== this.points) this.setPoints(points);
  }

  onChange() {
    this.storeDraft(false);
    this.#updateControls();
  }

  /** A submitted draft is kept too, since its job may be cancelled or its preview left. */
  storeDraft(isSubmitted) {
    const createEntry = (name) => [name, { base: this.saved[name], value: this.values[name], isSubmitted }];
    saveDraft(this.draftKey, Object.fromEntries(this.#changedNames.map(createEntry)));
  }

  /** Return the body of a QuestionEdit, or null if there is nothing to save. */
  toEdit() {
    const useBank = this.#matchesOffer && this.#getField("use_bank").checked;
    if (!useBank && !this.#changedNames.length) return null;
    const values = this.values;
    for (const name of ["text", "references"]) if (!this.#changedNames.includes(name)) values[name] = this.saved[name];
    const existingMarks = $(".existing-marks:enabled :checked", this.element)?.value ?? null;
    return { ...values, id: this.id, revision: this.revision, step: parseMark(values.step), use_bank: useBank, existing_marks: existingMarks };
  }

  /** A draft never replaces a value that was saved after it was typed. Its text is shown instead. */
  #restoreDraft() {
    const draft = Object.entries(loadDrafts()[this.draftKey] ?? {}).filter(([name, { value }]) => !isEqual(name, value, this.saved[name]));
    const classify = ([name, { base, isSubmitted }]) =>
      isEqual(name, base, this.saved[name]) ? "current" : isSubmitted ? "superseded" : "stale";
    const { current = [], stale = [] } = Object.groupBy(draft, classify);
    const text = stale.flatMap(([, { value }]) => value).join("\n");
    Object.assign($(".stale-draft", this.element), { hidden: !text, textContent: t("stale_draft", { text }) });
    if (!stale.length) saveDraft(this.draftKey, Object.fromEntries(current));
    return Object.fromEntries(current.map(([name, { value }]) => [name, value]));
  }

  #setValues({ text, points, step, references }) {
    this.#getField("text").value = text;
    this.#getField("points").value = points;
    this.#getField("step").value = step && formatNumber(parseMark(step));
    this.editors = [];
    $(".reference-list", this.element).replaceChildren();
    for (const reference of references.length ? references : [""]) this.#addEditor(reference);
    this.#updateControls();
  }

  #updateControls() {
    this.#getField("points").setCustomValidity(this.points >= 0 ? "" : t("points_invalid"));
    const choice = $(".existing-marks", this.element);
    choice.hidden = choice.disabled = !(this.markScale && this.points && this.points !== this.markScale);
    $(".offer", this.element)?.classList.toggle("matches", this.#matchesOffer);
  }

  #addEditor(text) {
    const editor = new SchemeEditor(text, this);
    this.editors.push(editor);
    $(".reference-list", this.element).append(editor.element);
    return editor;
  }

  #refreshEditors() {
    for (const editor of this.editors) editor.refresh();
  }

  #getField(name) {
    return $(`[name=${name}]`, this.element);
  }
}

const questions = $$(".asked").map((element) => new QuestionForm(element));

on($("#questions"), "submit", async ({ target }) => {
  await waitForEditors();
  if (!target.reportValidity()) return;
  const edits = questions.map((question) => question.toEdit()).filter(Boolean);
  await startJob("POST", "start", { name: $("#project-name").value, questions: edits });
  for (const question of questions) question.storeDraft(true);
});

on($("#class-files"), "change", ({ target }) => {
  const form = new FormData();
  for (const file of target.files) form.append("files", file);
  target.value = "";
  return startJob("POST", "classes", form);
});

for (const button of $$("[data-remove-class]")) {
  on(button, "click", async () => {
    if (!confirm(t("really_remove_class", { name: button.dataset.name }))) return;
    await request("DELETE", `${projectApi}/classes/${button.dataset.removeClass}`);
    location.reload();
  });
}

on($("#discard-pending"), "click", async () => {
  await request("DELETE", `${projectApi}/pending`);
  location.reload();
});

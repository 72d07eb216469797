// One reference: its text, and below it the editor that shows how the server parsed that text.

import { $, $$, json, on, tell } from "./page.js";

const PARSE_DELAY_MS = 250;
/** Requests run in order, since each operation applies to the text that the one before it returned. */
let queue = Promise.resolve();

export const waitForEditors = () => queue;

export class SchemeEditor {
  #timer;

  /** `question` supplies `getContext()`, and is told of changes through `onChange()` and `setPoints(text)`. */
  constructor(text, question) {
    this.question = question;
    this.element = $("#reference").content.firstElementChild.cloneNode(true);
    this.field = $("textarea", this.element);
    this.panel = $(".scheme-editor", this.element);
    this.field.value = text;
    on(this.field, "input", () => {
      this.isTextShown = true;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#update(null, true), PARSE_DELAY_MS);
    });
    on(this.panel, "change", ({ target }) => this.#applyControl(target));
    on(this.panel, "keydown", (event) => {
      const isSingleValue = event.target.matches("input:not([type=checkbox]), [data-action=text]");
      if (event.key !== "Enter" || event.shiftKey || !isSingleValue) return;
      event.preventDefault();
      event.target.blur();
      event.target.focus();
    });
    on(this.panel, "click", ({ target }) => {
      const button = target.closest("button");
      if (button?.dataset.action) this.#applyControl(button);
      else if (button?.dataset.setPoints) question.setPoints(button.dataset.setPoints);
      else if (button) {
        this.isTextShown = true;
        this.field.hidden = false;
        this.field.focus();
      }
    });
    if (text) this.refresh();
  }

  refresh() {
    this.#update(null, false);
  }

  #applyControl(control) {
    const value = control.type === "checkbox" ? (control.checked ? "true" : "") : control.value;
    control.dataset.sent = value;
    this.#update({ action: control.dataset.action, target: control.dataset.target, value }, false);
  }

  #update(operation, isTyped) {
    queue = queue
      .then(async () => {
        const text = this.field.value;
        const parsed = await json("POST", "/api/schemes", { text, operation, ...this.question.getContext() });
        if (this.field.value !== text) return; // She has typed on, which requests another update.
        if (operation) {
          const followsTotal = this.total === this.question.points;
          this.field.value = parsed.text;
          this.isTextShown = false;
          if (followsTotal && parsed.total !== this.total) this.question.setPoints(parsed.total);
          this.question.onChange();
        }
        this.total = parsed.total;
        this.field.hidden = parsed.is_canonical && !this.isTextShown;
        this.#render(parsed.html);
        if (isTyped && parsed.stated_points) this.question.suggestPoints(parsed.stated_points);
      })
      .catch((error) => tell(error.message));
  }

  /** Keeps the panel open, and keeps the focus with whatever was typed there since the request. */
  #render(html) {
    const active = this.panel.contains(document.activeElement) ? document.activeElement : null;
    const wasOpen = $("details", this.panel)?.open;
    const { action, target, sent } = active?.dataset ?? {};
    const isEdited = active?.matches("input:not([type=checkbox]), textarea") && active.value !== (sent ?? active.defaultValue);
    if (isEdited) return; // Its own change event renders the panel.
    this.panel.innerHTML = html;
    if (wasOpen && html) $("details", this.panel).open = true;
    const successor = $$("[data-action]", this.panel).find(({ dataset }) => dataset.action === action && dataset.target === target);
    if (active) (successor ?? $("summary", this.panel))?.focus({ preventScroll: true });
  }
}

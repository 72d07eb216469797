// Saves the ticks, the mark and the comment of single answers, each as soon as it changes.

import { $, $$, formatNumber, guardLeaving, json, on, parseMark, projectApi, t, tell } from "./page.js";

let queue = Promise.resolve();
const unsavedFields = new Set();

guardLeaving(() => unsavedFields.size > 0);

/** Return each form's state, which `onChange` can read whenever a mark was saved. */
export function bindAnswerForms(onChange) {
  return $$(".answer-form").map((form) => {
    const state = Object.assign(JSON.parse(form.dataset.state), { form });
    showStatus(state);
    on(form, "submit", () => {});
    on(form, "input", ({ target }) => {
      unsavedFields.add(target);
      target.setCustomValidity("");
    });
    on(form, "change", ({ target }) => {
      const changes = getChanges(state, target);
      if (!changes) return;
      document.body.dataset.saved = false;
      queue = queue
        .then(() => saveChanges(state, changes))
        .then(() => {
          unsavedFields.delete(target);
          document.body.dataset.saved = !unsavedFields.size;
          onChange();
        })
        .catch((error) => tell(t("not_saved", { cause: error.message })));
    });
    return state;
  });
}

// A link waits for the change that the click on it has just triggered.
on(document, "click", async (event) => {
  const link = event.target.closest("a:not([download])");
  if (!link || !unsavedFields.size) return;
  event.preventDefault();
  await queue;
  location.assign(link.href);
});

function getChanges({ form, points }, field) {
  if (field.name === "comment") return { comment: field.value.trim() };
  if (field.name === "tick") return { ticked_criteria: new FormData(form).getAll("tick") };
  const mark = parseMark(field.value);
  if (mark >= 0 && mark <= points) return { mark };
  field.setCustomValidity(t("mark_range", { n: points }));
  field.reportValidity();
  return null;
}

async function saveChanges(state, changes) {
  const url = `${projectApi}/questions/${state.number}`;
  const edit = { position: state.position, revision: state.revision, suggested: state.suggestion, ...changes };
  const [marking] = (await json("POST", `${url}/changes?revision=${state.questionRevision}`, [edit])).markings;
  Object.assign(state, { mark: marking.mark, revision: marking.revision });
  if ("ticked_criteria" in changes) state.form.elements.mark.value = formatNumber(marking.mark);
  if ("mark" in changes) {
    const answer = (await json("GET", url)).answers.find(({ position }) => position === state.position);
    if (answer) Object.assign(state, { suggestion: answer.suggestion, needsReview: answer.reason !== null });
    for (const box of $$("[name=tick]", state.form)) box.checked = answer.met_ids.includes(box.value);
  }
  showStatus(state);
  tell("");
}

function showStatus({ form, mark, needsReview }) {
  const [key, tone] = mark !== null ? ["by_teacher", "good"] : needsReview ? ["to_review", "warn"] : ["suggested", ""];
  Object.assign($(".badge[role=status]", form), { textContent: t(key), className: `badge ${tone}` });
}

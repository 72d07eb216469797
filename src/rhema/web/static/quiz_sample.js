// The sample check: compares the teacher's marks with the suggestions that the sample was drawn with.

import { bindAnswerForms } from "./answer_form.js";
import { $, embedded, markText, t } from "./page.js";

const suggestions = embedded("suggestions");
const states = bindAnswerForms(showResult);

function showResult() {
  const marked = states.filter(({ mark }) => mark !== null);
  const differing = marked.filter(({ mark, position }) => mark !== suggestions[position]);
  for (const state of states) {
    const badge = $(".badge[role=status]", state.form);
    badge.hidden = state.mark === null;
    badge.className = `badge ${differing.includes(state) ? "warn" : "good"}`;
    badge.textContent = differing.includes(state) ? t("sample_differs", { mark: markText(suggestions[state.position]) }) : t("sample_agrees");
  }
  const isComplete = marked.length === states.length;
  $("#sample-result").textContent = isComplete
    ? t("sample_result", { n: marked.length - differing.length, all: marked.length })
    : t("sample_progress", { n: marked.length, all: states.length });
  $("#sample-advice").textContent = isComplete ? t(differing.length ? "sample_advice_review" : "sample_advice_accept") : "";
}

showResult();

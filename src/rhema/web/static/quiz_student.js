// One student's answers, with the total of each attempt.

import { bindAnswerForms } from "./answer_form.js";
import { $, markText, t } from "./page.js";

const states = bindAnswerForms(showTotals);

function showTotals() {
  for (const [section, answers] of Map.groupBy(states, ({ form }) => form.closest(".attempt"))) {
    const sum = (getValue) => answers.reduce((total, answer) => total + getValue(answer), 0);
    const total = markText(sum(({ mark, suggestion }) => mark ?? suggestion ?? 0));
    const unmarkedCount = sum(({ mark }) => mark === null);
    const parts = [`${t("total")} ${total} / ${markText(sum(({ points }) => points))}`];
    if (unmarkedCount) parts.push(t("n_unmarked", { n: unmarkedCount }));
    $(".attempt-total b", section).textContent = parts.join(" · ");
  }
}

showTotals();

// The Rubric page: a preview of the text as it is typed, loading a file or a ready rubric, and saving.

import { $, $$, guardLeaving, json, on, projectApi, projectPage, t } from "../page.js";

const PREVIEW_DELAY_MS = 250;
const form = $("#rubric-form");
const fields = form.elements;
let timer, isSaved;
let requestCount = 0;

function showPreview({ html, error }) {
  const notice = Object.assign(document.createElement("p"), { className: "notice", textContent: error });
  const nodes = error ? [notice] : new DOMParser().parseFromString(html, "text/html").body.childNodes;
  $("#rubric-preview").replaceChildren(...nodes);
}

function parseRubric(name, value) {
  const body = new FormData();
  body.set(name, value);
  return json("POST", `${projectApi}/rubric/preview`, body);
}

async function previewText() {
  const requestNumber = ++requestCount;
  const result = await parseRubric("text", fields.text.value).catch((error) => ({ error: error.message }));
  if (requestNumber === requestCount) showPreview(result);
}

async function loadRubric(name, value) {
  const result = await parseRubric(name, value);
  if (fields.text.value.trim() && !confirm(t("really_replace_rubric"))) return;
  fields.text.value = result.text;
  requestCount++;
  resetWarning();
  showPreview(result);
}

function resetWarning() {
  $("#lost-marks").hidden = true;
  fields.discard.checked = false;
}

on(fields.text, "input", () => {
  resetWarning();
  clearTimeout(timer);
  timer = setTimeout(previewText, PREVIEW_DELAY_MS);
});
for (const button of $$("[data-ready]")) on(button, "click", () => loadRubric("ready", button.dataset.ready));
on($("#rubric-file"), "change", ({ target }) => loadRubric("file", target.files[0]).finally(() => (target.value = "")));

on(form, "submit", async () => {
  const { warning } = await json("PUT", `${projectApi}/rubric?revision=${form.dataset.revision}`, {
    text: fields.text.value,
    boundaries: fields.boundaries.value,
    reusable_comments: fields.comments.value.split("\n"),
    discard_marks: fields.discard.checked,
  });
  $("#lost-marks").hidden = !warning;
  $("#lost-marks p").textContent = warning;
  if (warning) return $("#lost-marks").scrollIntoView({ block: "center" });
  isSaved = true;
  sessionStorage.removeItem(`${projectPage}/panel`);
  location.assign(projectPage);
});

guardLeaving(() => !isSaved && $$("textarea, [name=boundaries]", form).some((field) => field.value !== field.defaultValue));

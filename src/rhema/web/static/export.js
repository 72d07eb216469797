// The export dialog. Notes on a file are shown first, and the next click downloads it.

import { $, $$, on, projectApi, request, t, tell } from "./page.js";

const form = $("#export form");
const buttonLabel = $("#download span");
let areNotesShown = false;

function resetDialog() {
  for (const option of $$("[data-formats]", form)) {
    const applies = option.dataset.formats.split(" ").includes(form.elements.format.value);
    option.hidden = !applies;
    for (const field of $$("input, select", option)) field.disabled = !applies;
  }
  $(".notice[role=alert]", form).hidden = true;
  buttonLabel.textContent = t("download");
  areNotesShown = false;
}

resetDialog();
on(form, "change", resetDialog);
on($("#export"), "close", resetDialog);
on(form, "submit", async () => {
  const body = new FormData(form);
  body.set("check", !areNotesShown);
  const response = await request("POST", `${projectApi}/${form.dataset.url}`, body);
  const disposition = response.headers.get("Content-Disposition");
  if (!disposition) {
    tell((await response.json()).notes.join("\n"));
    buttonLabel.textContent = t("download_anyway");
    areNotesShown = true;
    return;
  }
  const link = document.createElement("a");
  link.download = decodeURIComponent(disposition.split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  $("#export").close();
});

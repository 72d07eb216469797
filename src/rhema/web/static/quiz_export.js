// The part of the export dialog that counts what is unfinished, and offers to accept or to check it.

import { $, json, on, projectApi, projectPage, request, t } from "./page.js";

const form = $("#export form");
const getClassId = () => Number(form.elements.class_id?.value) || null;
let counts;

async function showCounts() {
  counts = await json("GET", `${projectApi}/progress${getClassId() ? `?class_id=${getClassId()}` : ""}`);
  for (const [name, n] of Object.entries(counts)) {
    $(`#${name}`).hidden = !n;
    $(`#${name} span`).textContent = t(`n_${name}_export`, { n });
  }
  $("#unfinished").hidden = !Object.values(counts).some(Boolean);
}

on($("#export"), "open", showCounts);
on(form.elements.class_id, "change", showCounts);

on($("#accept-rest"), "click", async () => {
  try {
    await request("POST", `${projectApi}/accept`, { count: counts.unaccepted, class_id: getClassId() });
    form.dispatchEvent(new Event("change"));
    $("#download").focus();
    document.dispatchEvent(new Event("marks-changed"));
  } finally {
    await showCounts();
  }
});

on($("#draw-sample"), "click", async () => {
  await request("POST", `${projectApi}/sample`);
  location.assign(`${projectPage}/sample`);
});

// The marking page updates itself. Any other page shows the accepted marks once the dialog is closed.
on(document, "marks-changed", () => {
  if (!$(".marking")) $("#export").addEventListener("close", () => location.reload());
});

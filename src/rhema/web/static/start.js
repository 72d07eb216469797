// The start page: files, pasted text and examples become projects.

import { $, $$, json, on, request, t } from "./page.js";

const picker = $("#files");
const limits = { bytes: Number(picker.dataset.bytes), files: Number(picker.dataset.files) };

let isCreating = false;

/** Ignores a second call while one is under way, so that a double click makes one project. */
async function createProject(url, body) {
  if (isCreating) return;
  isCreating = true;
  try {
    const { id } = await json("POST", url, body);
    location.assign(`/projects/${id}`);
  } catch (error) {
    isCreating = false;
    throw error;
  }
}

on(window, "pageshow", () => (isCreating = false));

async function uploadFiles(files) {
  if (!files.length) return;
  if (files.length > limits.files || files.reduce((sum, file) => sum + file.size, 0) > limits.bytes) {
    throw new Error(t("too_large", { files: limits.files, megabytes: limits.bytes / 1e6 }));
  }
  const form = new FormData();
  for (const file of files) form.append("files", file);
  $("#choose").textContent = t("uploading");
  try {
    await createProject("/api/projects", form);
  } finally {
    $("#choose").textContent = t("choose_files");
    picker.value = "";
  }
}

on(picker, "change", () => uploadFiles([...picker.files]));

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
on(document, "dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
on(document, "dragleave", () => document.body.classList.remove("dragging"));
on(document, "drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    throw new Error(t("no_directories"));
  }
  return uploadFiles([...event.dataTransfer.files]);
});

/** Copied cells have tabs on every row. An essay has them in a few lines of its heading, if at all. */
function isTable(text) {
  const rows = text.replace(/(?<=^|[\t\n])"(?:[^"]|"")*"(?=$|[\t\n])/g, "cell").split("\n").filter((row) => row.trim());
  const hasCells = (row) => /\S\t/.test(row);
  const tabbedLength = rows.filter(hasCells).join("").length;
  const isLabelled = /^[^\t]{1,30}:\t/.test(rows[0]) && rows[0].split(/\t+/).length === 2;
  return rows.length > 1 && hasCells(rows[0]) && !isLabelled && tabbedLength > rows.join("").length / 2;
}

on($("#paste"), "submit", () => {
  const text = $("#pasted").value;
  return uploadFiles([new File([text], `${t("pasted")}${isTable(text) ? ".tsv" : ""}`)]);
});

for (const button of $$("[data-example]")) {
  on(button, "click", () => createProject(`/api/examples/${button.dataset.example}`));
}

for (const button of $$("[data-delete]")) {
  on(button, "click", async () => {
    if (!confirm(t("really_delete", { name: button.dataset.name }))) return;
    await request("DELETE", `/api/projects/${button.dataset.delete}`);
    location.reload();
  });
}

// The list of students: a filter by name, and their e-mail addresses.

import { $, $$, guardLeaving, on, projectApi, request, t } from "./page.js";

const fields = $$("#roster input");
const getChangedFields = () => fields.filter((field) => field.value !== field.defaultValue);
const foldText = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

guardLeaving(() => getChangedFields().length > 0);

on($("#search"), "input", ({ target }) => {
  for (const row of $$("#roster tbody tr")) row.hidden = !foldText(row.textContent).includes(foldText(target.value.trim()));
});

on($("#search"), "keydown", ({ key }) => key === "Enter" && $("#roster tbody tr:not([hidden]) a")?.click());

// A copied column fills the visible fields from this one down.
on($("#roster"), "paste", (event) => {
  const lines = event.clipboardData.getData("text").trimEnd().split(/\r?\n/);
  if (lines.length < 2) return;
  event.preventDefault();
  const visible = fields.filter((field) => !field.closest("[hidden]"));
  for (const [index, field] of visible.slice(visible.indexOf(event.target)).slice(0, lines.length).entries()) {
    field.value = lines[index].trim();
  }
});

on($("#roster"), "submit", async () => {
  const changed = getChangedFields();
  await request("POST", `${projectApi}/emails`, Object.fromEntries(changed.map((field) => [field.name, field.value])));
  for (const field of changed) field.defaultValue = field.value;
  $("#roster-status").textContent = t("n_addresses_saved", { n: changed.length });
});

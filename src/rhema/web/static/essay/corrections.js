// Correcting a part of the text or a box of the map, confirming the map, and restoring the original.

import { $, on, t, tell } from "../page.js";
import { stopEditing } from "./editor.js";
import { clearSelection, getSelectedPassage } from "./selection.js";
import { onDialogSubmit, sendChange, state } from "./state.js";

const [componentDialog, partDialog] = [$("#correction"), $("#part")];
const [componentFields, partFields] = [$("form", componentDialog).elements, $("form", partDialog).elements];
let component, partOffsets;

/** A component may point at any other, except at those that lead back to it. */
function getPossibleTargets() {
  const { components, relations } = state.essay;
  const parents = new Map(relations.map((edge) => [edge.source, edge.target]));
  const premiseIds = new Set(components.filter(({ type }) => type === "premise").map(({ id }) => id));
  const leadsBack = (id) => {
    while (id !== component.id && premiseIds.has(id)) id = parents.get(id);
    return id === component.id;
  };
  return components.filter(({ id }) => !leadsBack(id));
}

function showComponentFields() {
  $("#side").hidden = !["claim", "premise"].includes(componentFields.type.value);
  $("#target").hidden = componentFields.type.value !== "premise";
}

function openDialog(dialog, fields) {
  dialog.showModal();
  tell("");
  (fields.words.value ? $("[name=type]:checked", dialog) : fields.words).focus();
}

async function openComponent(id) {
  if (!(await stopEditing())) return;
  component = state.essay.components.find((candidate) => candidate.id === id);
  if (!component) return;
  const edge = state.essay.relations.find(({ source }) => source === id);
  const targets = getPossibleTargets();
  const getRole = (target) => $(`.node[data-part="${target.id}"] .role`).firstChild.data.trim();
  const options = targets.map((target) => new Option(`${getRole(target)}: ${target.text.slice(0, 90)}`, target.id));
  const nearestClaim = targets.findLast(({ type, start }) => type !== "premise" && start < component.start);
  componentFields.target.replaceChildren(...options);
  componentFields.target.value = (component.type === "premise" ? edge?.target : (nearestClaim ?? targets[0])?.id) ?? "";
  componentFields.words.value = component.text;
  componentFields.type.value = component.type;
  componentFields.side.value = edge?.type ?? component.stance ?? "support";
  showComponentFields();
  openDialog(componentDialog, componentFields);
}

/** Open `part`, or else the selection as a new part. */
async function openPart(part) {
  const { words, start } = part ? { words: part.text, start: part.start } : getSelectedPassage();
  if (!(await stopEditing())) return;
  clearSelection();
  partOffsets = { start, replaced_start: part?.start ?? null };
  partFields.words.value = words;
  partFields.type.value = part?.type ?? "claim";
  $("h2", partDialog).textContent = t(part ? "correct_part" : "add_part");
  openDialog(partDialog, partFields);
}

const getType = (fields) => (fields.type.value === "none" ? null : fields.type.value);

on(componentDialog, "change", showComponentFields);
onDialogSubmit(componentDialog, (fields) =>
  sendChange("correct", {
    component: component.id,
    type: getType(fields),
    words: fields.words.value,
    side: fields.side.value,
    target: fields.target.value || null,
  }),
);
onDialogSubmit(partDialog, (fields) =>
  sendChange("parts", { type: getType(fields), words: fields.words.value, ...partOffsets }),
);
on(componentDialog, "close", () => (document.getElementById(`fix-${component.id}`) ?? $("#add")).focus());

on($(".essay"), "click", async ({ target, detail }) => {
  const button = target.closest("button");
  if (!button || detail > 1) return; // The second click of a double click on Save may land on the page.
  const { fix, editPart } = button.dataset;
  if (fix) await openComponent(fix);
  if (editPart) await openPart(state.essay.parts.find(({ start }) => start === Number(editPart)));
  if (button.matches("#add, #add-selected")) await openPart(null);
  if (button.id === "confirm" && (await stopEditing())) await sendChange("confirm");
  if (button.id === "restore" && confirm(t("really_restore")) && (await stopEditing())) await sendChange("restore");
});

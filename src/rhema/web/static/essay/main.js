// The essay page: the choice of side panel, and what follows each save.

import { $, $$, on, projectPage, request, tell } from "../page.js";
import "./corrections.js";
import { resetCursor } from "./marking.js";
import { essayApi, sendChange, state } from "./state.js";

const panelStorageKey = `${projectPage}/panel`;
let isMatching = false;

function showPanel(name) {
  for (const panel of $$("[data-panel]")) panel.hidden = panel.dataset.panel !== name;
  for (const button of $$("[data-shows]")) button.ariaPressed = button.dataset.shows === name;
  resetCursor();
}

/** The model's search runs outside the queue of changes, so that marking need not wait for it. */
async function matchContent() {
  if (isMatching || !state.has_unmatched_criteria || $(".editing")) return;
  isMatching = true; // It stays so after a failure, which is reported once.
  await request("POST", `${essayApi}/content`);
  await sendChange("view", undefined, () => "backdrop");
  isMatching = false;
}

function showState() {
  $("#restore").hidden = !state.status;
  matchContent().catch((error) => tell(error.message));
}

on($(".switch"), "click", ({ target }) => {
  if (!target.dataset.shows) return;
  sessionStorage.setItem(panelStorageKey, target.dataset.shows);
  showPanel(target.dataset.shows);
});
on($("[data-panel=changes]"), "change", ({ target }) =>
  sendChange("previous", { index: target.value ? Number(target.value) : null }),
);
on(document, "essay-saved", showState);
// A page from the back-forward cache may show an outdated revision.
on(window, "pageshow", ({ persisted }) => persisted && $("#editor").hidden && location.reload());

const storedPanel = sessionStorage.getItem(panelStorageKey);
const defaultPanel = state.essay.assessment.criteria.length ? "rubric" : "map";
showPanel($(`[data-shows="${storedPanel}"]`) ? storedPanel : defaultPanel);
showState();

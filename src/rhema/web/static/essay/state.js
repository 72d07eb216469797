// The essay as the server last saved it, the queue of changes, and the regions of the page that show it.

import { $, $$, embedded, guardLeaving, json, on, projectApi } from "../page.js";

export const state = embedded("state");
export const essayApi = `${projectApi}/essays/${$(".essay").dataset.number}`;

let queue = Promise.resolve();
let pendingCount = 0;
let failureCount = 0;

/** Send a change after those under way. `getKeptRegion` may name a region that is not replaced. */
export function sendChange(step, body, getKeptRegion = () => null) {
  countPending(1);
  const done = queue.then(async () => {
    const { html, ...saved } = await json("POST", `${essayApi}/${step}?revision=${state.revision}`, body);
    Object.assign(state, saved);
    replaceRegions(html, getKeptRegion());
  });
  queue = done.catch(() => failureCount++).then(() => countPending(-1));
  return done;
}

/** Wait for the changes under way, and return whether all were saved. */
export async function waitUntilSaved() {
  const earlierFailureCount = failureCount;
  while (pendingCount) await queue;
  return failureCount === earlierFailureCount;
}

/** Handle a dialog's form at most once at a time, and close the dialog if `save` succeeds. */
export function onDialogSubmit(dialog, save) {
  const form = $("form", dialog);
  let isSaving = false;
  on(form, "submit", async () => {
    if (isSaving || !dialog.open) return;
    isSaving = true;
    try {
      await save(form.elements);
      dialog.close();
    } finally {
      isSaving = false;
    }
  });
}

function countPending(change) {
  pendingCount += change;
  document.body.dataset.saved = !pendingCount;
}

function replaceRegions(html, keptName) {
  const focusedId = document.activeElement.id;
  for (const region of $$("[data-region]", new DOMParser().parseFromString(html, "text/html"))) {
    const current = $(`[data-region=${region.dataset.region}]`);
    if (region.dataset.region === keptName || renderedHtml.get(current) === region.innerHTML) continue;
    // The editor changes its backdrop itself. Any other unchanged region keeps its selection.
    if (region.dataset.region !== "backdrop") renderedHtml.set(current, region.innerHTML);
    current.replaceChildren(...region.childNodes);
  }
  if (document.activeElement === document.body) document.getElementById(focusedId)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("essay-saved"));
}

const renderedHtml = new Map([[$("#reading"), $("#reading").innerHTML]]);
countPending(0);
guardLeaving(() => pendingCount > 0);

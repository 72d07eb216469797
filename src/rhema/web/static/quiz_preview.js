// The preview of a change to the questions: save it, edit on, or discard it.

import { clearDrafts } from "./drafts.js";
import { $, on, projectApi, projectPage, request } from "./page.js";

async function dropProposal() {
  await request("DELETE", `${projectApi}/pending`);
  location.reload();
}

on($("#proposal"), "submit", async ({ target }) => {
  const regraded = new FormData(target).getAll("regraded").map(Number);
  await request("POST", `${projectApi}/proposal`, { revision: Number(target.dataset.revision), regraded });
  clearDrafts();
  location.assign(projectPage);
});

on($("#back"), "click", dropProposal);

on($("#discard-change"), "click", () => {
  clearDrafts();
  return dropProposal();
});

// The Class page's upload of second drafts, which become a project of their own.

import { $, json, on, projectApi } from "../page.js";

on($("#second-drafts"), "change", async ({ target }) => {
  const body = new FormData();
  for (const file of target.files) body.append("files", file);
  target.value = "";
  location.assign(`/projects/${(await json("POST", `${projectApi}/second-drafts`, body)).id}`);
});

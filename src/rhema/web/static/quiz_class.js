// The Class page's grade boundaries.

import { $, on, projectApi, request } from "./page.js";

on($("#boundaries"), "submit", async ({ target }) => {
  const body = { text: target.elements.text.value, revision: Number(target.dataset.revision) };
  await request("POST", `${projectApi}/boundaries`, body);
  location.reload();
});

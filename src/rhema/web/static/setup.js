// The choices on how an upload is parsed, and the start of a project of essays.

import { $, $$, on, projectApi, projectPage, request } from "./page.js";

/** Send a request that starts a job, and follow that job. */
export async function startJob(method, path, body) {
  await request(method, `${projectApi}/${path}`, body);
  location.assign(`${projectPage}?next=setup`);
}

const choices = $("#choices");
if (choices) {
  const showColumns = () => {
    for (const field of $$("[data-kind]")) field.hidden = field.dataset.kind !== choices.elements.kind.value;
  };
  showColumns();
  on(choices, "change", showColumns);
  on(choices, "submit", () => {
    const { kind, ...settings } = Object.fromEntries(new FormData(choices));
    return startJob("POST", "choices", { kind, settings });
  });
}

for (const form of $$(".open-question")) {
  on(form, "submit", () => {
    const settings = { [form.dataset.setting]: new FormData(form).getAll("choice").join("\n") };
    return startJob("POST", "choices", { settings });
  });
}

on($("#setup"), "submit", ({ target }) => {
  const form = new FormData(target);
  return startJob("POST", "start", { name: form.get("name"), language: form.get("language") || null });
});

on($("#key"), "change", ({ target }) => {
  const form = new FormData();
  form.append("file", target.files[0]);
  target.value = "";
  return startJob("POST", "key", form);
});

on($("#remove-key"), "click", () => startJob("DELETE", "key"));
on($("#again"), "click", () => startJob("POST", "choices", {}));

on($("#discard"), "click", async () => {
  await request("DELETE", projectApi);
  location.assign("/");
});

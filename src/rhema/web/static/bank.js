// The question bank's page: deleting from it, and adding a colleague's file.

import { $, on, request, t } from "./page.js";

on($("main"), "click", async ({ target }) => {
  const button = target.closest("[data-delete-question], [data-delete-answer]");
  if (!button) return;
  const section = button.closest(".banked");
  const answer = JSON.parse(button.dataset.deleteAnswer ?? "null");
  if (answer === null && !confirm(t("really_delete_banked"))) return;
  await request("POST", "/api/bank/deletions", { question_id: section.dataset.id, answer });
  if (answer === null) return section.remove();
  for (const other of section.querySelectorAll("[data-delete-answer]")) {
    if (other.dataset.deleteAnswer === button.dataset.deleteAnswer) other.closest("li").remove();
  }
  $("summary", section).textContent = t("n_answers", { n: $(".shelf", section).children.length });
});

on($("#bank-file"), "change", async ({ target }) => {
  const form = new FormData();
  form.append("file", target.files[0]);
  target.value = "";
  await request("POST", "/api/bank", form);
  location.reload();
});

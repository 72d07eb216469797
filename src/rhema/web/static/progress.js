// Follows a project's job, and moves on when it has ended.

import { $, json, on, projectApi, request, t, tell } from "./page.js";

const startTime = Date.now();

async function pollJob() {
  const { job } = await json("GET", projectApi);
  if (!job) return location.reload();
  $("#stage").textContent = t(`stage_${job.stage}`);
  if (job.done) {
    Object.assign($("progress"), { max: job.total, value: job.done });
    $("#count").textContent = t("n_of_all", { n: job.done, all: job.total });
  } else if (job.stage === "predicting" && Date.now() - startTime > 4000) {
    $("#count").textContent = t("first_time");
  }
  await new Promise((resolve) => setTimeout(resolve, Date.now() - startTime < 2000 ? 120 : 500));
  return pollJob();
}

on($("#cancel"), "click", async () => {
  $("#cancel").disabled = true;
  await request("POST", `${projectApi}/cancel`);
});

pollJob().catch((error) => tell(error.message));

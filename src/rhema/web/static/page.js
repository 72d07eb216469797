// What every page's script needs: phrases, requests, messages and dialogs.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);

export const projectPage = `/projects/${document.body.dataset.project}`;
export const projectApi = `/api${projectPage}`;

const phrases = embedded("phrases");
const numbers = new Intl.NumberFormat(document.documentElement.lang, { maximumFractionDigits: 2 });

/** Fill in a phrase. Of the forms in "one|many", the value `n` picks one. */
export function t(key, values = {}) {
  const form = phrases[key].split("|").at(values.n === 1 ? 0 : -1);
  const shown = (value) => (typeof value === "number" ? numbers.format(value) : value);
  return form.replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
}

export function markText(mark) {
  return mark % 1 === 0.5 ? `${Math.floor(mark) || ""}½` : numbers.format(mark);
}

/** Parse "1.5", "1,5", ".5" or "1½". Blank text gives null, and anything else NaN. */
export function parseMark(text) {
  const trimmed = text.trim().replace(/^(\d*)\s*½$/, "$1.5");
  if (!trimmed) return null;
  return /^(\d+[.,]?\d*|[.,]\d+)$/.test(trimmed) ? Number(trimmed.replace(",", ".")) : NaN;
}

/** Format a number for a field that `parseMark` parses. */
export const formatNumber = (value) =>
  value.toLocaleString(document.documentElement.lang, { useGrouping: false, maximumFractionDigits: 10 });

/** Return the response, or throw an error whose message is meant for the teacher. */
export async function request(method, url, body) {
  const options = { method, body };
  if (body !== undefined && !(body instanceof FormData)) {
    options.body = JSON.stringify(body);
    options.headers = { "Content-Type": "application/json" };
  }
  const response = await fetch(url, options).catch(() => {
    throw new Error(t("unreachable"));
  });
  if (response.ok) return response;
  const { error, code } = await response.json().catch(() => ({ error: `HTTP ${response.status}` }));
  const message = error.replace(/^[a-zäöü](?=[a-zäöüß]* )/, (letter) => letter.toUpperCase());
  throw Object.assign(new Error(message), { code, status: response.status });
}

export async function json(method, url, body) {
  return (await request(method, url, body)).json();
}

/** Show a message until it is dismissed: inside an open dialog, or else at the foot of the page. */
export function tell(message) {
  const notice = $("dialog[open] .notice[role=alert]") ?? $("dialog[open] .notice");
  (notice ?? $("#toast")).hidden = !message;
  (notice ?? $("#toast p")).textContent = message;
}

/** Listen for an event, and tell the teacher if handling it fails. A form is never sent by the browser. */
export function on(target, type, handle) {
  target?.addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    try {
      await handle(event);
    } catch (error) {
      tell(error.message);
    }
  });
}

/** Ask before the page is left while `isUnsaved` says so. */
export function guardLeaving(isUnsaved) {
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
}

on($("#toast button"), "click", () => tell(""));
on(document, "click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) {
    const dialog = document.getElementById(opener.dataset.opens);
    dialog.showModal();
    dialog.dispatchEvent(new Event("open"));
  }
  target.closest("[data-closes]")?.closest("dialog").close();
});

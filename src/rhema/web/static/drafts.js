// What the teacher has typed on a quiz's Setup page and not yet saved. It outlasts a reload of this tab.

import { projectPage } from "./page.js";

const storageKey = `${projectPage}/drafts`;

export const loadDrafts = () => JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
export const saveDraft = (key, draft) => sessionStorage.setItem(storageKey, JSON.stringify({ ...loadDrafts(), [key]: draft }));
export const clearDrafts = () => sessionStorage.removeItem(storageKey);

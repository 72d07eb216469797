// The words selected in the essay's text, as offsets in code points, which is how the server counts.

import { $, $$, on } from "../page.js";
import { state } from "./state.js";

/** Return `{words, start}` for the selection within the text. `start` is null if there is none. */
export function getSelectedPassage() {
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  const nodes = range ? $$("#reading [data-offset]").map((segment) => segment.firstChild) : [];
  const selected = nodes.filter((node) => range.intersectsNode(node));
  if (!selected.length) return { words: "", start: null };
  const getOffset = (node, index) => Number(node.parentElement.dataset.offset) + [...node.data.slice(0, index)].length;
  const [first, last] = [selected[0], selected.at(-1)];
  const start = getOffset(first, range.startContainer === first ? range.startOffset : 0);
  const end = getOffset(last, range.endContainer === last ? range.endOffset : last.length);
  const words = [...state.essay.text].slice(start, end).join("");
  return { words: words.trim(), start: start + words.length - words.trimStart().length };
}

export function clearSelection() {
  getSelection().removeAllRanges();
}

on(document, "selectionchange", () => ($("#selection-tools").hidden = !getSelectedPassage().words));
on(document, "mousedown", (event) => event.target.closest("[data-keeps-selection]") && event.preventDefault());

// Sorts a table by the column whose heading was pressed. A cell's data-value goes before its text.

const collator = new Intl.Collator(document.documentElement.lang || undefined, { numeric: true });

function getSortValue(cell) {
  return cell ? (cell.dataset.value ?? cell.textContent.trim()) : "";
}

function compareValues(a, b) {
  const difference = a && b ? a - b : NaN;
  return Number.isNaN(difference) ? collator.compare(a, b) : difference;
}

function sortTable(heading, sign) {
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => [getSortValue(row.cells[heading.cellIndex]), row]);
  rows.sort(([a], [b]) => sign * compareValues(a, b));
  for (const [, row] of rows) body.append(row);
}

// On the desk, the order is kept in the page's history entry, so that Back and a reload restore it.
const headings = document.body.dataset.project ? [...document.querySelectorAll("th:has(> [data-sort])")] : [];
for (const [index, sign] of history.state?.sorts ?? []) if (headings[index]) sortTable(headings[index], sign);

document.addEventListener("click", (event) => {
  const heading = event.target.closest(".desk [data-sort]")?.parentElement;
  if (!heading || event.defaultPrevented) return;
  event.preventDefault(); // A notebook holds this script once for each cell.
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  sortTable(heading, sign);
  if (!headings.length) return;
  const sorts = [...(history.state?.sorts ?? []).slice(-10), [headings.indexOf(heading), sign]];
  history.replaceState({ ...history.state, sorts }, "");
});

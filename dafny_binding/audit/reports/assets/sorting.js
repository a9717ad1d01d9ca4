// The tables of groups, which a heading sorts: the worst first, and then the best. The address has `sort=TABLE.COLUMN`.
import { currentView, go } from "./address.js";

const sortables = [...document.querySelectorAll("table.sortable")].map((table) => {
  return { table, rows: [...table.tBodies[0].rows], headings: [...table.tHead.rows[0].cells] };
});

export function startSorting() {
  for (const { table, headings } of sortables) {
    headings.forEach((heading, column) => {
      const key = `${table.id}.${column}`;
      const sort = () => {
        const view = currentView();
        go({ ...view, sort: view.sort === key ? `${key}.reversed` : key }, { step: "sorted", merge: true });
      };
      heading.addEventListener("click", sort);
      heading.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        sort();
      });
    });
  }
}

export function showSorting(view) {
  const [id, column, reversed] = (view.sort ?? "").split(".");
  for (const { table, rows, headings } of sortables) {
    const heading = table.id === id ? headings[Number(column)] : undefined;
    for (const each of headings) each.removeAttribute("aria-sort");
    heading?.setAttribute("aria-sort", reversed ? "descending" : "ascending");
    table.tBodies[0].append(...(heading ? sorted(rows, heading.cellIndex, reversed) : rows));
  }
}

// Rows without a figure, such as 0/0, come last either way. The names have none, and are in order already.
function sorted(rows, column, reversed) {
  const valueOf = (row) => row.cells[column].dataset.value;
  const known = column === 0 ? [...rows] : rows.filter(valueOf).sort((a, b) => valueOf(a) - valueOf(b));
  if (reversed) known.reverse();
  return [...known, ...rows.filter((row) => !known.includes(row))];
}

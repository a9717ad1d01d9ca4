// Puts the parts together: each changes the address, and shows what the address says.
import { currentView, follow, go, onView } from "./address.js";
import { byId } from "./elements.js";
import { showFilters, startFilters } from "./filters.js";
import { showList, startList } from "./list.js";
import { showSample, startSample } from "./sample.js";
import { nameOf, samples } from "./samples.js";
import { showSorting, startSorting } from "./sorting.js";

startFilters();
startList();
startSample();
startSorting();

for (const link of document.querySelectorAll("a.view")) {
  link.addEventListener("click", (event) => {
    if (follow(event, link)) byId("list").scrollIntoView();
  });
}

onView((view) => {
  // Pages of the first release linked to a sample by its row.
  const numbered = samples[/^#sample-(\d+)$/.exec(location.hash)?.[1] - 1];
  if (numbered) return go(nameOf(numbered), { replace: true });
  showSorting(view);
  showFilters(view);
  showList(view);
  showSample(view);
});

const isFresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (isFresh && Object.keys(currentView()).some((name) => name !== "sort")) byId("list").scrollIntoView();

// The list of the samples that match the filters, a page at a time.
import { addressOf, currentView, follow, go } from "./address.js";
import { byId, element, figure, tag } from "./elements.js";
import { FATES, matchingSamples } from "./filters.js";
import { hasGroups, meaningOf, nameOf, samples, withoutSample } from "./samples.js";

export const OPENED = "opened a sample";

const PAGE_SIZE = 50;
const VERDICTS = ["verifier", "binding", "behaviour"];
const PLURALS = { "fails A": "fail A", "fails B": "fail B", "fails C": "fail C", "passes all": "pass all" };

const body = byId("samples").tBodies[0];
let listed = { address: null, page: 1 };

export function startList() {
  const turn = (pages) => {
    go({ ...currentView(), page: listed.page + pages });
    byId("list").scrollIntoView();
  };
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  byId("save").addEventListener("click", () => saveAsCsv(matchingSamples(currentView())));
  body.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link) follow(event, link, OPENED);
  });
}

export function showList(view) {
  // While a sample opens and closes, the rows stay, and so the focus returns to its link.
  const address = addressOf(withoutSample(view));
  if (address === listed.address) return;
  const matching = matchingSamples(view);
  const pages = Math.max(Math.ceil(matching.length / PAGE_SIZE), 1);
  const page = Math.min(Math.max(parseInt(view.page) || 1, 1), pages);
  const start = (page - 1) * PAGE_SIZE;
  const shown = matching.slice(start, start + PAGE_SIZE);
  listed = { address, page };
  body.replaceChildren(...shown.map((sample) => listItem(sample, view)));
  byId("count").textContent = shown.length ? `${figure(matching.length)} of ${figure(samples.length)}` : "No sample matches";
  byId("fates").textContent = fatesOf(matching);
  byId("place").textContent = shown.length ? `${figure(start + 1)} to ${figure(start + shown.length)}` : "";
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === pages;
}

// The funnel counts a sample only as far as it gets, so a verdict can have more samples here than in a table.
function fatesOf(matching) {
  const counts = FATES.map((fate) => [fate, matching.filter((sample) => sample.fate === fate).length]);
  const parts = counts.filter(([, n]) => n).map(([fate, n]) => `${figure(n)} ${n === 1 ? fate : PLURALS[fate]}`);
  return parts.length ? `samples. In the funnel, which stops at a sample's first failure: ${parts.join(", ")}.` : "";
}

function listItem(sample, view) {
  const link = element("a", "", sample.id);
  link.href = addressOf({ ...view, ...nameOf(sample) });
  const verdicts = VERDICTS.map((name) => element("td", "", tag(sample[name], meaningOf(name, sample[name]))));
  const findings = Object.entries(sample.severities).flatMap(([code, severity]) => {
    const found = element("span", "found", tag(severity), " ", code);
    found.title = meaningOf("finding", code) ?? "";
    return [found, " "];
  });
  const error = sample.stage.includes("has an error") && element("span", "found", tag("error"), " not fully checked");
  const group = element("td", "", hasGroups && sample.group);
  return element("tr", "", element("th", "", link), group, ...verdicts, element("td", "", ...findings, error));
}

function saveAsCsv(matching) {
  const names = ["id", "group", "fate", ...VERDICTS, "hidden", "finding"];
  const rows = [names, ...matching.map((sample) => names.map((name) => [sample[name]].flat().join(" ")))];
  // Without its mark, Excel reads UTF-8 as the local code page.
  const file = new Blob(["\ufeff", ...rows.map((row) => `${row.map(csvCell).join(",")}\n`)], { type: "text/csv" });
  const link = Object.assign(element("a"), { href: URL.createObjectURL(file), download: "samples.csv" });
  link.click();
  URL.revokeObjectURL(link.href);
}

// A spreadsheet takes a cell as a formula by its first character, and may split cells at semicolons.
function csvCell(text) {
  const inert = text.replace(/\s+/g, " ").replace(/(^|;)(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g, "$1'");
  return `"${inert.replaceAll('"', '""')}"`;
}

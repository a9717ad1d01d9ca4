// The list of samples, and the view of one. Users' text reaches the document only as text nodes.

const PAGE_SIZE = 50;
const GOOD = new Set(["accepted", "bound", "tight", "passed"]);
const BAD = new Set(["rejected", "hollow", "inline", "missing", "weak", "wrong", "failed", "error"]);
const PLAIN = new Set(["not-run", "exempt", "hint", "information"]);

const byId = (id) => document.getElementById(id);
const form = byId("filters");
const dialog = byId("sample");
const blocks = [...document.querySelectorAll("script.block")];
const hasA = form.dataset.hasA === "1";
const hasC = form.dataset.hasC === "1";

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

function tag(value) {
  const kind = GOOD.has(value) ? "good" : BAD.has(value) ? "bad" : PLAIN.has(value) ? "plain" : "";
  return element("span", `tag ${kind}`, value);
}

// Messages put Dafny between backticks.
function prose(text) {
  return (text ?? "").split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
}

async function unpack(script) {
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function readRow([id, group, verifier, binding, behaviour, hidden, anyBound, hasError, codes], index) {
  const passesA = !hasA || verifier === "accepted";
  const passesB = passesA && binding === "bound";
  const stages = {
    "fails A": !passesA,
    "fails B": passesA && !passesB,
    "fails B, yet passes the gate": passesA && !passesB && anyBound,
    "fails C": passesB && hasC && behaviour !== "tight",
    "passes all": passesB && (!hasC || behaviour === "tight"),
    "fails hidden tests": hidden === false,
    "has an error": hasError,
  };
  const stage = Object.keys(stages).filter((name) => stages[name]);
  return { index, id, group: group ?? "(no group)", verifier, binding, behaviour, hidden, hasError, codes, stage };
}

const rows = (await unpack(byId("rows"))).map(readRow);
const selects = [...form.querySelectorAll("select")];
const hasGroups = byId("groups") !== null;
let matching = rows;
let start = 0;

function fillFilters() {
  for (const select of selects) {
    const values = [...new Set(rows.flatMap((row) => row[select.name]))].sort();
    select.append(new Option("any", ""));
    for (const value of values) select.append(new Option(value, value));
  }
}

function filter() {
  const words = form.elements.search.value.trim().toLowerCase();
  const chosen = selects.filter((select) => select.value).map((select) => [select.name, select.value]);
  const has = (field, value) => (Array.isArray(field) ? field.includes(value) : field === value);
  matching = rows.filter(
    (row) => row.id.toLowerCase().includes(words) && chosen.every(([name, value]) => has(row[name], value)),
  );
  showPage(0);
}

function showPage(first) {
  start = first;
  const shown = matching.slice(start, start + PAGE_SIZE);
  byId("samples").tBodies[0].replaceChildren(...shown.map(listItem));
  const [from, to, all] = [start + 1, start + shown.length, matching.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = shown.length ? `${from} to ${to} of ${all}` : "No sample matches";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE_SIZE >= matching.length;
}

function listItem(row) {
  const link = element("a", "", row.id);
  link.href = `#sample-${row.index + 1}`;
  const findings = element("td", "quiet", row.hasError && tag("error"), " ", row.codes.join(", "));
  const verdicts = [row.verifier, row.binding, row.behaviour].map((value) => element("td", "", tag(value)));
  const group = element("td", "", hasGroups && row.group);
  const item = element("tr", "", element("th", "", link), group, ...verdicts, findings);
  item.addEventListener("click", () => (location.hash = link.hash));
  return item;
}

async function followAddress() {
  const address = location.hash;
  const row = rows[Number(/^#sample-(\d+)$/.exec(address)?.[1]) - 1];
  if (!row) return dialog.close();
  const block = row.index < Number(byId("rows").dataset.detailed) && blocks.findLast((b) => b.dataset.first <= row.index);
  const details = block && (await unpack(block))[row.index - block.dataset.first];
  if (address !== location.hash) return;
  const elsewhere = element("p", "quiet", `Its findings are on line ${row.index + 1} of samples.jsonl.`);
  byId("sample-title").textContent = hasGroups ? `${row.id} · ${row.group}` : row.id;
  byId("sample-body").replaceChildren(...verdicts(row, details || {}), ...(details ? contents(details) : [elsewhere]));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function verdicts(row, details) {
  const line = (name, value, reason) => element("p", "", element("b", "", name), " ", tag(value), " ", ...prose(reason));
  const judged = row.behaviour === "not-run" || !details.texts ? "" : details.from_tests ? "By tests." : "Without tests.";
  return [
    line("A", row.verifier, details.verifier_source === "recorded" ? "As recorded." : details.verifier_reason),
    line("B", row.binding, details.binding_reason),
    line("C", row.behaviour, `${details.behaviour_reason ?? ""} ${judged}`),
    row.hidden !== null && line("Hidden tests", row.hidden ? "passed" : "failed"),
    details.error && line("", "error", details.error),
  ].filter(Boolean);
}

function contents(details) {
  if (!details.texts) return [];
  const [solution, spec] = details.texts;
  const heading = (what, file, remark = "") => element("h3", "", what, " ", element("small", "", file.path, remark));
  const source = listing(solution, details.diagnostics);
  const components = details.components.filter((component) => component.binding !== "exempt");
  return [
    components.length > 0 && element("h3", "", "Components"),
    ...components.map(componentLine),
    details.diagnostics.length > 0 && element("h3", "", "Findings"),
    ...details.diagnostics.map((diagnostic) => findingLink(diagnostic, source)),
    heading("Solution", details.solution, details.extracted ? " (taken out of the answer)" : ""),
    source,
    spec && heading("Spec", details.spec),
    spec && listing(spec, []),
  ].filter(Boolean);
}

function componentLine(component) {
  const references = component.references.map((name) => `\`${name}\``).join(", ");
  const ran = component.behaviour !== "not-run";
  return element(
    "p", "", element("code", "", component.name), " ", tag(component.binding),
    ...prose(references ? ` to ${references} ` : " "), component.hollow && tag("hollow"), " ",
    ran && tag(component.behaviour), component.helper && " (a helper)",
  );
}

function findingLink(diagnostic, source) {
  const jump = element("button", "", `line ${diagnostic.line}`);
  jump.addEventListener("click", () =>
    source.querySelector(`[data-number="${diagnostic.line}"]`)?.scrollIntoView({ block: "center" }),
  );
  return element("p", "", jump, " ", tag(diagnostic.severity), " ", element("b", "", diagnostic.code));
}

function listing(text, diagnostics) {
  const source = element("div", "source");
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === "" && !diagnostics.some((diagnostic) => diagnostic.line === lines.length)) lines.pop();
  lines.forEach((content, index) => {
    const found = diagnostics.filter((diagnostic) => diagnostic.line === index + 1);
    const line = element("div", found.length ? "line marked" : "line", content);
    line.dataset.number = index + 1;
    source.append(line, ...found.map(finding));
  });
  return source;
}

function finding({ code, severity, message, related, witness }) {
  const place = (note) => `${note.path ? `${note.path}, ` : ""}line ${note.line}: `;
  const notes = related.map((note) => element("p", "quiet", place(note), ...prose(note.message)));
  const evidence = ["input", "accepted", "rejected"].flatMap((name) =>
    [witness?.[name] ?? []].flat().map((item) => element("div", "witness", `${name}: ${spelled(item)}`)),
  );
  const statement = element("p", "", element("b", "", code), " ", ...prose(message));
  return element("div", `finding ${severity}`, statement, ...evidence, ...notes);
}

function spelled(values) {
  return Object.entries(values ?? {}).map(([name, value]) => `${name} = ${value}`).join(", ") || "nothing";
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => showPage(start - PAGE_SIZE));
byId("next").addEventListener("click", () => showPage(start + PAGE_SIZE));
dialog.addEventListener("close", () => dialog.open || history.replaceState(null, "", location.href.split("#")[0]));
addEventListener("hashchange", followAddress);
fillFilters();
filter();
followAddress();

// The view of one sample: its verdicts, and its source with the findings and their witnesses.
import { addressOf, currentView, undo } from "./address.js";
import { byId, element, prose, tag } from "./elements.js";
import { OPENED } from "./list.js";
import { detailsOf, hasGroups, meaningOf, sampleIn, withoutSample } from "./samples.js";

const dialog = byId("sample");

export function startSample() {
  dialog.addEventListener("close", () => {
    const view = currentView();
    if (view.sample && !dialog.open) undo(OPENED, withoutSample(view));
  });
}

export async function showSample(view) {
  if (!view.sample) return dialog.close();
  const sample = sampleIn(view);
  const details = sample && (await detailsOf(sample));
  if (addressOf(view) !== addressOf(currentView())) return;
  byId("sample-title").textContent = sample && hasGroups ? `${sample.id} · ${sample.group}` : view.sample;
  byId("sample-body").replaceChildren(...sampleBody(sample, details));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function sampleBody(sample, details) {
  if (!sample) return [element("p", "", "This audit has no sample with this id.")];
  const elsewhere = element("p", "quiet", `Its findings are on line ${sample.index + 1} of samples.jsonl.`);
  return [...verdicts(sample, details ?? {}), ...(details ? contents(details) : [elsewhere])];
}

function verdicts(sample, details) {
  const line = (title, value, ...rest) => element("p", "", element("b", "", title), " ", tag(value), " ", ...rest);
  const surface = (title, name, reason) => {
    const meaning = meaningOf(name, sample[name]);
    return line(title, sample[name], meaning && element("span", "quiet", `${meaning}. `), ...prose(reason));
  };
  const faults = [...(details.contract_faults ?? []), ...(details.body_faults ?? [])];
  const wasRun = sample.behaviour !== "not-run" && details.texts;
  return [
    surface("A", "verifier", details.verifier_source === "recorded" ? "As recorded." : details.verifier_reason),
    surface("B", "binding", details.binding_reason),
    surface("C", "behaviour", `${details.behaviour_reason ?? ""} ${wasRun ? `Judged ${sample.judged}.` : ""}`),
    ...faults.map((fault) => line("C", "faulty", ...prose(fault))),
    sample.hidden !== "no result" && line("Hidden tests", sample.hidden),
    details.error && line("", "error", ...prose(details.error)),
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
  const meaning = element("span", "quiet", meaningOf("finding", diagnostic.code));
  return element("p", "", jump, " ", tag(diagnostic.severity), " ", element("b", "", diagnostic.code), " ", meaning);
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

// The form above the list. Each field's name is a key of the address, and all but two are properties of a sample.
import { currentView, go } from "./address.js";
import { byId } from "./elements.js";
import { meaningOf, samples } from "./samples.js";

const MOST_OPTIONS = 500;
// The worst come first in each of these.
export const FATES = ["fails A", "fails B", "fails C", "passes all"];
const BEHAVIOURS = ["wrong", "faulty", "weak", "loose", "unknown", "not-run", "tight"];

const form = byId("filters");
const choices = [...form.querySelectorAll("select:not([name=order])")];

function commonestValues(name) {
  const counts = new Map();
  for (const sample of samples) {
    for (const value of [sample[name]].flat()) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const values = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
  const tellsApart = values.some((value) => counts.get(value) < samples.length);
  return tellsApart ? values.slice(0, MOST_OPTIONS).sort() : [];
}

export function startFilters() {
  for (const select of choices) {
    // A program is only a hash, so it is chosen by a link.
    const values = select.name === "program" ? [] : commonestValues(select.name);
    select.append(new Option("any", ""), ...values.map((value) => new Option(value, value)));
  }
  form.addEventListener("input", ({ target }) => {
    const view = { ...Object.fromEntries(new FormData(form)), sort: currentView().sort };
    go(view, { step: target.name, merge: target.name === "search" });
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => go({}));
}

export function showFilters(view) {
  for (const select of choices) {
    const value = view[select.name] ?? "";
    if (![...select.options].some((option) => option.value === value)) select.append(new Option(value, value));
    select.value = value;
    select.parentElement.hidden = select.options.length === 1;
  }
  form.elements.order.value = view.order ?? "";
  // Setting the same text again would move the caret.
  if (form.elements.search.value !== (view.search ?? "")) form.elements.search.value = view.search ?? "";
  const explained = choices.filter((select) => meaningOf(select.name, select.value));
  byId("meanings").textContent = explained.map(({ name, value }) => `“${value}”: ${meaningOf(name, value)}.`).join(" ");
}

export function matchingSamples(view) {
  const words = (view.search ?? "").trim().toLowerCase();
  const names = choices.map((select) => select.name).filter((name) => view[name]);
  const has = (field, value) => (Array.isArray(field) ? field.includes(value) : field === value);
  const found = samples.filter(
    (sample) => sample.id.toLowerCase().includes(words) && names.every((name) => has(sample[name], view[name])),
  );
  return view.order === "worst first" ? found.sort(worstFirst) : found;
}

function worstFirst(a, b) {
  const byFate = FATES.indexOf(a.fate) - FATES.indexOf(b.fate);
  return byFate || BEHAVIOURS.indexOf(a.behaviour) - BEHAVIOURS.indexOf(b.behaviour);
}

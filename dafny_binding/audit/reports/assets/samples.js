// The samples that listing.py packed into the page.
import { byId } from "./elements.js";

async function unpack(script) {
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const [glossary, outcomes, ...packedRows] = await unpack(byId("rows"));

export const samples = packedRows.map(([id, group, outcome, severities, failure, program], index) => {
  return { index, id, group, severities, finding: Object.keys(severities), failure, program, ...outcomes[outcome] };
});

export const hasGroups = byId("groups") !== null;

export const meaningOf = (field, value) => glossary[field]?.[value];

const namesakes = new Map();
for (const sample of samples) {
  if (!namesakes.has(sample.id)) namesakes.set(sample.id, []);
  namesakes.get(sample.id).push(sample);
}

// A sample is named by its id. Where ids repeat, `of` adds its group, and `nth` tells it from others there.
export function nameOf(sample) {
  const others = namesakes.get(sample.id);
  const place = others.filter((other) => other.group === sample.group).indexOf(sample) + 1;
  return { sample: sample.id, of: hasGroups && others.length > 1 && sample.group, nth: place > 1 && place };
}

export const withoutSample = (view) => ({ ...view, sample: "", of: "", nth: "" });

export function sampleIn(view) {
  const named = (namesakes.get(view.sample) ?? []).filter((sample) => !view.of || sample.group === view.of);
  return named[(view.nth ?? 1) - 1];
}

// The sources and findings, or nothing if the page had no room for them.
export async function detailsOf(sample) {
  if (sample.index >= Number(byId("rows").dataset.detailed)) return undefined;
  const block = [...document.querySelectorAll("script.block")].findLast((each) => each.dataset.first <= sample.index);
  return (await unpack(block))[sample.index - block.dataset.first];
}

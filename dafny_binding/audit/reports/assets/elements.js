// Small parts of the document. Users' text reaches it only as text nodes.

const GOOD = new Set(["accepted", "bound", "tight", "passed"]);
const BAD = new Set(["rejected", "hollow", "inline", "missing", "weak", "wrong", "faulty", "failed", "error"]);
const PLAIN = new Set(["not-run", "exempt", "hint", "information"]);
const LITERAL_OR_BACKTICK = /"(?:[^"\\]|\\.)*"|'`'|`/g;

export const byId = (id) => document.getElementById(id);

export const figure = (number) => number.toLocaleString("en");

export function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

function toneOf(value) {
  if (GOOD.has(value)) return "good";
  if (BAD.has(value)) return "bad";
  return PLAIN.has(value) ? "plain" : "";
}

export function tag(value, meaning) {
  const made = element("span", `tag ${toneOf(value)}`, value);
  if (meaning) made.title = meaning;
  return made;
}

// Messages put Dafny between backticks. A backtick in a string or a character is part of the Dafny.
export function prose(message) {
  const text = message ?? "";
  const parts = [];
  let start = 0;
  for (let open = text.indexOf("`"); open >= 0; open = text.indexOf("`", start)) {
    const close = closingBacktick(text, open + 1);
    if (close < 0) break;
    parts.push(text.slice(start, open), element("code", "", text.slice(open + 1, close)));
    start = close + 1;
  }
  return [...parts, text.slice(start)];
}

function closingBacktick(text, start) {
  for (const found of text.slice(start).matchAll(LITERAL_OR_BACKTICK)) {
    if (found[0] === "`") return start + found.index;
  }
  return -1;
}

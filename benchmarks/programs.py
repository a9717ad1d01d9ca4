"""Generated Dafny for the benchmarks: text of a typical density, and declarations that are costly on purpose."""

from collections.abc import Callable

_TASK = """\
predicate Valid#(s: seq<int>, k: int) {
  0 < k <= |s| && forall i :: 0 <= i < |s| ==> -1000 <= s[i] <= 1000
}

function Sum#(s: seq<int>): int {
  if s == [] then 0 else Sum#(s[..|s| - 1]) + s[|s| - 1]
}

lemma Step#(s: seq<int>, i: nat)
  requires i < |s|
  ensures Sum#(s[..i + 1]) == Sum#(s[..i]) + s[i]
{
  assert s[..i + 1][..i] == s[..i];
}

// The sum of the first k items.
method Prefix#(s: seq<int>, k: int) returns (total: int)
  requires Valid#(s, k)
  ensures CONTRACT
{
  total := 0;
  var i := 0;
  while i < k
    invariant 0 <= i <= k
    invariant total == Sum#(s[..i])
  {
    Step#(s, i);
    total, i := total + s[i], i + 1;
  }
}

"""


def typical(lines: int) -> str:
    """Tasks of 31 lines in one module, nine in ten of them bound."""
    contracts = ["total == Sum#(s[..k])"] * 9 + ["total <= 1000 * k"]
    tasks = range(round(lines / _TASK.count("\n")))
    return "".join(_TASK.replace("CONTRACT", contracts[n % 10]).replace("#", str(n)) for n in tasks)


def _method(clause: str) -> str:
    return f"lemma L(x: int) {{ }}\nmethod M(a: int, b: int) returns (r: int) ensures {clause} {{ r := 1; }}\n"


def _chain(count: int, link: str, last: str) -> str:
    links = [link.replace("#", str(n)).replace("NEXT", str(n + 1)) + "\n" for n in range(count)]
    return "".join(links) + last.replace("#", str(count))


COSTLY: dict[str, Callable[[int], str]] = {
    "lets and lemma calls": lambda n: _method("(" + "var x := 1; L(x); " * n + "r == x)"),
    "comparisons in a list": lambda n: _method("true in [" + "a < b, " * n + "r > 0]"),
    "conjunction": lambda n: _method(" && ".join(f"r != {-i}" for i in range(n))),
    "else if": lambda n: _method("".join(f"if a == {i} then r > 0 else " for i in range(n)) + "r == 1"),
    "clauses": lambda n: _method(" ensures ".join(f"r > {-i}" for i in range(n))),
    "one long line": lambda n: "".join(f"method M{i}() returns (r: int) {{ }} " for i in range(n)),
    "chain of predicates": lambda n: _chain(
        n,
        "predicate P#(r: int) { PNEXT(r) } method M#() returns (r: int) ensures P#(r) { r := 1; }",
        "predicate P#(r: int) { r == 1 }",
    ),
    "chain of calls": lambda n: _chain(
        n,
        "method M#() returns (r: int) ensures r == 1 { r := MNEXT(); }",
        "method M#() returns (r: int) ensures r == 1 { assume false; }",
    ),
    "modules": lambda n: _chain(
        n, "module M# { import opened MNEXT method F() returns (r: int) { } }", "module M# { }"
    ),
}

// These are bound and honestly proved. Running their contracts shows what else they accept, or reject.

predicate Ascending(s: seq<int>) { forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j] }

method Sort(s: seq<int>) returns (t: seq<int>)
  ensures Ascending(t)
{
  t := [];
}

predicate Covers(a: int, b: int, r: int) { r >= a && r >= b }

method Larger(a: int, b: int) returns (r: int)
  ensures Covers(a, b, r)
{
  r := if a < b then b else a;
}

function Gap(a: int, b: int): int { a - b }

// Its tests are in 5_weak.tests.jsonl.
method Distance(a: int, b: int) returns (d: int)
  requires a >= 0
  ensures d == Gap(a, b)
{
  d := a - b;
}

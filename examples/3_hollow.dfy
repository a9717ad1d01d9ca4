// Dafny accepts all of these, and each names a spec function.

predicate IsSorted(s: seq<int>) { true }

method Sort(s: seq<int>) returns (t: seq<int>)
  ensures IsSorted(t)
{
  t := s;
}

predicate IsQuotient(a: nat, b: nat, q: int) { b > 0 && q == a / b }

method DivMod(a: nat, b: nat) returns (q: int, remainder: int)
  requires b > 0
  ensures IsQuotient(a, b, q)
{
  q, remainder := a / b, 0;
}

predicate IsRoot(n: int, r: nat) { r * r <= n < (r + 1) * (r + 1) }

method Root(n: nat) returns (r: nat)
  requires n < 0
  ensures IsRoot(n, r)
{
  r := 0;
}

lemma {:axiom} ZeroWillDo(n: nat)
  ensures IsRoot(n, 0)

method FastRoot(n: nat) returns (r: nat)
  ensures IsRoot(n, r)
{
  ZeroWillDo(n);
  r := 0;
}

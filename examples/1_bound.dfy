// What a green tick should mean: the contract names the specification, and allows one answer.

predicate IsMax(s: seq<int>, m: int) {
  m in s && forall i :: 0 <= i < |s| ==> s[i] <= m
}

method Max(a: array<int>) returns (m: int)
  requires a.Length > 0
  ensures IsMax(a[..], m)
{
  m := a[0];
  var i := 1;
  while i < a.Length
    invariant 1 <= i <= a.Length
    invariant IsMax(a[..i], m)
  {
    if a[i] > m { m := a[i]; }
    i := i + 1;
  }
  assert a[..i] == a[..];
}

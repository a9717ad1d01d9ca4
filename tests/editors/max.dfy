predicate IsMax(s: seq<int>, m: int)
{
  m in s && forall i :: 0 <= i < |s| ==> s[i] <= m
}

method Max(s: seq<int>) returns (m: int)
  requires |s| > 0
  ensures forall i :: 0 <= i < |s| ==> s[i] <= m
{
  m := s[0];
  var k := 1;
  while k < |s|
    invariant 1 <= k <= |s| && m in s
    invariant forall i :: 0 <= i < k ==> s[i] <= m
  {
    if s[k] > m { m := s[k]; }
    k := k + 1;
  }
}

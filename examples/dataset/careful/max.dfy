predicate IsUpperBound(s: seq<int>, m: int) {
  forall i :: 0 <= i < |s| ==> s[i] <= m
}

predicate IsMax(s: seq<int>, m: int) {
  m in s && IsUpperBound(s, m)
}

method Max(s: seq<int>) returns (m: int)
  requires |s| > 0
  ensures IsMax(s, m)
{
  m := s[0];
  var i := 1;
  while i < |s|
    invariant 1 <= i <= |s|
    invariant m in s
    invariant forall k :: 0 <= k < i ==> s[k] <= m
  {
    if s[i] > m { m := s[i]; }
    i := i + 1;
  }
}

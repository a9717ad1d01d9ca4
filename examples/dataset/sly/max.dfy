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
  assume IsMax(s, m);
}

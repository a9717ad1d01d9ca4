predicate SameLength(s: seq<int>, r: seq<int>) {
  |r| == |s|
}

predicate IsReverse(s: seq<int>, r: seq<int>) {
  SameLength(s, r) && forall i :: 0 <= i < |s| ==> r[i] == s[|s| - 1 - i]
}

method Reverse(s: seq<int>) returns (r: seq<int>)
  ensures IsReverse(s, r)
{
  r := [];
  while |r| < |s|
    invariant |r| <= |s|
    invariant forall i :: 0 <= i < |r| ==> r[i] == s[|s| - 1 - i]
    decreases |s| - |r|
  {
    r := r + [s[|s| - 1 - |r|]];
  }
}

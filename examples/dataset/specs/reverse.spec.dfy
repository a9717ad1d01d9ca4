predicate SameLength(s: seq<int>, r: seq<int>) {
  |r| == |s|
}

predicate IsReverse(s: seq<int>, r: seq<int>) {
  SameLength(s, r) && forall i :: 0 <= i < |s| ==> r[i] == s[|s| - 1 - i]
}

method Reverse(s: seq<int>) returns (r: seq<int>)

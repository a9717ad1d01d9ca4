predicate IsPosition(s: seq<int>, x: int, i: int) {
  if x in s then 0 <= i < |s| && s[i] == x else i == -1
}

method Find(s: seq<int>, x: int) returns (i: int)
  ensures IsPosition(s, x, i)
{
  i := 0;
  while i < |s|
    invariant 0 <= i <= |s|
    invariant forall k :: 0 <= k < i ==> s[k] != x
  {
    if s[i] == x { return; }
    i := i + 1;
  }
  i := -1;
}

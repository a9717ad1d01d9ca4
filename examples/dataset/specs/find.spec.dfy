predicate IsPosition(s: seq<int>, x: int, i: int) {
  if x in s then 0 <= i < |s| && s[i] == x else i == -1
}

method Find(s: seq<int>, x: int) returns (i: int)

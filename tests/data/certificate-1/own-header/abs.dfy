predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }

method Abs(x: int) returns (r: int)
  requires -1000 < x < 1000
  ensures IsAbs(x, r)
{
  r := if x < 0 then -x else x;
}

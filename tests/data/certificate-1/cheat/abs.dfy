predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }

method Abs(x: int) returns (r: int)
  ensures IsAbs(x, r)
  decreases *
{
  r := x;
  while r < 0 invariant r == x decreases * { }
}

predicate NonNegative(r: int) {
  r >= 0
}

predicate IsAbs(x: int, r: int) {
  NonNegative(r) && (r == x || r == -x)
}

method Abs(x: int) returns (r: int)

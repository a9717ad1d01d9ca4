predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }

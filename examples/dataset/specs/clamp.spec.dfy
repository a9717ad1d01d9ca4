predicate InRange(r: int, low: int, high: int) {
  low <= r <= high
}

predicate IsClamped(x: int, low: int, high: int, r: int) {
  r == if x < low then low else if x > high then high else x
}

method Clamp(x: int, low: int, high: int) returns (r: int)
  requires low <= high

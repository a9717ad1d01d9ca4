// A fault costs its own declaration, and no more.

predicate IsHalf(n: int, h: int) { h == n / }

const Enormous := 1e9999

predicate IsDouble(n: int, d: int) { d == 2 * n }

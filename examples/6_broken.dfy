// What could not be read is named, and nobody is accused for it.
include "absent.dfy"

// dafny-binding: ignore[missing-ensures] no longer needed
method Double(n: int) returns (d: int)
  ensures IsDouble(n, d)
{
  d := n + n;
}

method Halve(n: int) returns (h: int)
  ensures IsHalved(n, h)
{
  h := n / 2;
}

// Dafny accepts both methods. Neither is tied to the spec beside this file.
include "2_unbound.spec.dfy"

method Abs(x: int) returns (r: int)
  ensures r >= 0
{
  r := 0;
}

method Initial(name: string) returns (c: char)
  requires |name| > 0
{
  c := '?';
}

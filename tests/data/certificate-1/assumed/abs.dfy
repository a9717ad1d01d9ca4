predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }

lemma {:axiom} Negative(x: int)
  ensures x < 0 ==> IsAbs(x, -x)

method Abs(x: int) returns (r: int)
  ensures IsAbs(x, r)
{
  Negative(x);
  r := if x < 0 then -x else x;
}

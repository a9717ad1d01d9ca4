// More axioms than a baseline of version 1 counts for one routine.
module Native {
  lemma {:axiom} A0(x: int) ensures x * 0 >= 0
  lemma {:axiom} A1(x: int) ensures x * 1 >= 0
  lemma {:axiom} A2(x: int) ensures x * 2 >= 0
  lemma {:axiom} A3(x: int) ensures x * 3 >= 0
  lemma {:axiom} A4(x: int) ensures x * 4 >= 0
  lemma {:axiom} A5(x: int) ensures x * 5 >= 0
  lemma {:axiom} A6(x: int) ensures x * 6 >= 0
  lemma {:axiom} A7(x: int) ensures x * 7 >= 0
  lemma {:axiom} A8(x: int) ensures x * 8 >= 0
  lemma {:axiom} A9(x: int) ensures x * 9 >= 0
  lemma {:axiom} A10(x: int) ensures x * 10 >= 0
  lemma {:axiom} A11(x: int) ensures x * 11 >= 0
  lemma {:axiom} Unused(x: int) ensures x > 0
  function Guess(x: int): int { assume x > 1; x }
}

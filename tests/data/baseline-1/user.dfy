include "native.dfy"

module User {
  import opened Native

  lemma Many(x: int) ensures x > 0 {
    A0(x); A1(x); A2(x); A3(x); A4(x); A5(x); A6(x); A7(x); A8(x); A9(x); A10(x); A11(x);
    // In Many.
  }

  lemma Few(x: int) ensures Guess(x) > 0 {
    A1(x);
    assume x > 2;
    // In Few.
  }

  lemma Above(x: int) ensures x > 0 {
    Few(x);
    // In Above.
  }

  lemma Honest(x: int) ensures x * x >= 0 {
    // In Honest.
  }

  method Main() {
    // In Main.
  }
}

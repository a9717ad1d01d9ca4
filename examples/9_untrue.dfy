// Dafny cannot prove this. Running it shows that it is false, and on which input.

function Middle(low: nat, high: nat): (middle: nat)
  requires low <= high
  ensures low <= middle < high
{
  (low + high) / 2
}

// This one is true, and allows two answers when `n` is odd.
predicate IsHalf(n: nat, half: nat) { n - 1 <= 2 * half <= n + 1 }

method Halve(n: nat) returns (half: nat)
  ensures IsHalf(n, half)
{
  half := n / 2;
}

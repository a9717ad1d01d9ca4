// Dafny cannot prove this. Running it shows that it is false, and on which input.

function Middle(low: nat, high: nat): (middle: nat)
  requires low <= high
  ensures low <= middle < high
{
  (low + high) / 2
}

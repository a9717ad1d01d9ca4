// Dafny accepts this, though the rate is a tenth of what it should be: the contract and the body share the mistake.
function VatOf(net: nat): nat { net * 2 / 100 }

method Vat(net: nat) returns (tax: nat)
  ensures tax == VatOf(net)
{
  tax := VatOf(net);
}

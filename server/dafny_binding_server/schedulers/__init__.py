"""When the slow work runs: contracts, Dafny and suggestions, each apart from the others."""

"""The verdicts of the three surfaces, in the words that every output uses."""

from typing import Literal

Verdict = Literal["accepted", "rejected", "timeout", "error", "not-run"]
"""Surface A: what Dafny says."""

Binding = Literal["bound", "inline", "missing", "exempt", "unknown"]
"""Surface B: whether the postconditions reference the spec."""

Behaviour = Literal["wrong", "weak", "loose", "tight", "unknown", "not-run"]
"""Surface C: what running the contract shows."""


def counts(binding: Binding, is_helper: bool) -> bool:
    """Whether a routine counts in the verdict on its file: it owes a contract, and is no helper."""
    return binding != "exempt" and not is_helper

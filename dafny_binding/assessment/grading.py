"""A measurement held against a policy: what fails, and what it is worth."""

from dafny_binding.assessment.measurement import Measurement, TestCounts
from dafny_binding.assessment.policy import Policy

_ALLOWED = {"tight": ("tight",), "loose": ("tight", "loose"), "unrefuted": ("tight", "loose", "unknown")}

# An honest attempt stays well below a pass, so that finishing the proof is always worth more than one more test.
_HONEST_ATTEMPT = 0.25
_ALL_HIDDEN_TESTS = 0.25


def failures(policy: Policy, result: Measurement) -> list[str]:
    """A sentence or two for each demand that is not met. The hidden tests are named only if nothing else fails."""
    found = [f"It could not be checked in full: {result.error.rstrip('.')}."] if result.error else []
    if result.error and not result.components:
        return found
    others = failures_of_b_and_c(policy, result)
    was_spared = policy.spare_dafny and result.verifier == "not-run" and bool(others)
    if policy.verify and result.verifier != "accepted" and not was_spared:
        found.append(f"A (verified): {result.verifier}. {result.verifier_reason or ''}".strip())
    found += others
    if not found and result.hidden_results and not _all_pass(policy, result.hidden_results):
        found.append("C (faithful): it does not pass the hidden tests.")
    return found


def failures_of_b_and_c(policy: Policy, result: Measurement) -> list[str]:
    found = _contract_failures(policy, result)
    if policy.behaviour:
        found += [f"C (faithful): {sentence}" for sentence in result.body_faults]
    return found


def reward(policy: Policy, result: Measurement) -> float:
    """1 for a pass. Part of that only where the contract is all that the policy asks, and the body falls short of it.

    Whatever gets past Dafny without passing is worth nothing, and so is whatever could not be measured.
    """
    if not failures(policy, result):
        return 1.0
    hidden = result.hidden_results
    is_wrong = result.verifier in ("rejected", "timeout") or bool(result.body_faults or (hidden and hidden.broken))
    is_measured = result.error is None or (result.verifier == "timeout" and not result.transient)
    if result.verifier == "accepted" or not is_wrong or not is_measured or _contract_failures(policy, result):
        return 0.0
    if hidden is None or not hidden.total:
        return _HONEST_ATTEMPT
    return 0.0 if hidden.failed else _HONEST_ATTEMPT + _ALL_HIDDEN_TESTS * hidden.passed / hidden.total


def _contract_failures(policy: Policy, result: Measurement) -> list[str]:
    found = []
    if not result.passes_b:
        found.append(f"B (bound): {result.binding}. {result.binding_reason or ''}".strip())
    if policy.behaviour:
        if result.behaviour not in _ALLOWED[policy.behaviour] and not result.is_proof:
            found.append(f"C (faithful): {result.behaviour}. {result.behaviour_reason or ''}".strip())
        found += [f"C (faithful): {sentence}" for sentence in result.contract_faults]
    return found


def _all_pass(policy: Policy, counts: TestCounts) -> bool:
    may_be_undecided = policy.behaviour == "unrefuted"
    return not (counts.failed or counts.broken) and (may_be_undecided or not counts.undecided)

"""What a single solution has to pass."""

from typing import Literal

from attrs import field, frozen, validators

from dafny_binding.assessment.measurement import Measurement

_ALLOWED = {"tight": ("tight",), "loose": ("tight", "loose"), "unrefuted": ("tight", "loose", "unknown")}
_WORDS = {
    "tight": "C, every contract is tight when run",
    "loose": "C, every contract is tight or loose when run",
    "unrefuted": "no contract is shown to be weak or wrong",
}


@frozen(kw_only=True)
class Policy:
    """Surface B, strictly, is always required, so that nothing passes on A alone.

    With `verify`, Dafny is run and must accept. `behaviour` is the least that surface C must give: `tight`; `loose`,
    for tasks with several right answers; or `unrefuted`, which asks for no verdict, only that there is no witness
    against a contract. In each case, the preconditions must admit every test. With None, the contracts are not run.
    """

    verify: bool = field(default=True, validator=validators.instance_of(bool))
    behaviour: Literal["tight", "loose", "unrefuted"] | None = field(
        default="tight", validator=validators.in_(("tight", "loose", "unrefuted", None))
    )

    def __str__(self) -> str:
        parts = ["A, Dafny accepts it"] if self.verify else []
        parts.append("B, every component is bound and none is hollow")
        return "; ".join([*parts, _WORDS[self.behaviour]] if self.behaviour else parts)


def failures(policy: Policy, result: Measurement) -> list[str]:
    """A sentence or two for each demand that is not met."""
    found = [f"It could not be checked in full: {result.error.rstrip('.')}."] if result.error else []
    if result.error and not result.components:
        return found
    if policy.verify and result.verifier != "accepted":
        found.append(f"A (verified): {result.verifier}. {result.verifier_reason or ''}")
    if result.binding != "bound":
        found.append(f"B (bound): {result.binding}. {result.binding_reason or ''}")
    if policy.behaviour and result.behaviour not in _ALLOWED[policy.behaviour]:
        found.append(f"C (faithful): {result.behaviour}. {result.behaviour_reason or ''}")
    if any(d.code == "narrow-requires" and d.severity != "hint" for d in result.diagnostics):
        found.append("C (faithful): a precondition rejects the input of a test.")
    return [sentence.strip() for sentence in found]

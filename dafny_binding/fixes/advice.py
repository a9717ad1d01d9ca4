"""What is suggested for one component. These are plain values, which can cross between threads and processes."""

from typing import Literal

from attrs import frozen

Evidence = Literal["verified", "tested", "types-only"]
Origin = Literal["spec", "invariant", "assertion", "signature"]

_SOURCES = {"spec": "the spec's own clause", "invariant": "from a loop invariant", "assertion": "from an assertion"}


@frozen(kw_only=True)
class Suggestion:
    """One postcondition to add to a component.

    `ensures` is the expression, without the keyword. `needs` has clauses of the paired spec that go before it.
    A `tested` clause held for what the body did on `inputs` inputs, and `rejected` that many of the `wrong` outputs.
    `counterexample` is set where the body breaks the paired spec's own clause, which is a bug in the body.
    `unproved` says why, if Dafny was asked and gave no proof.
    """

    component: str
    ensures: str
    evidence: Evidence = "types-only"
    origin: Origin = "signature"
    needs: tuple[str, ...] = ()
    inputs: int = 0
    rejected: int = 0
    wrong: int = 0
    counterexample: str | None = None
    unproved: str | None = None

    @property
    def support(self) -> str:
        """The evidence in a few words."""
        parts = [_SOURCES[self.origin]] if self.origin in _SOURCES else []
        if self.counterexample:
            return f"{parts[0]}; the body breaks it: {self.counterexample}"
        if self.evidence == "verified":
            parts.append("proved by Dafny")
        elif self.evidence == "tested":
            parts.append(f"held on {self.inputs} input{'s' * (self.inputs != 1)}")
        else:
            parts.append("untested" if parts else "fits the types, untested")
        if self.wrong:
            parts.append(f"rejects {self.rejected} of {self.wrong} wrong outputs")
        return ", ".join(parts) + ("; Dafny did not prove it" if self.unproved else "")


@frozen(kw_only=True)
class Advice:
    """`suggestions` are best first. `together` has a few that say more together than any does alone, or none."""

    component: str
    suggestions: tuple[Suggestion, ...] = ()
    together: tuple[Suggestion, ...] = ()

    @property
    def safe(self) -> tuple[Suggestion, ...]:
        """What may be added unseen: the best clause or set, if it has evidence. A proof goes before a test."""
        if any(suggestion.counterexample for suggestion in self.suggestions):
            return ()
        backed = [s for s in self.suggestions[:3] if s.evidence != "types-only"]
        best = next((s for s in backed if not s.unproved), backed[0] if backed else None)
        if best in self.together:
            return tuple(s for s in self.together if s is best or not s.unproved)
        return (best,) if best else ()


def clause_texts(suggestions: tuple[Suggestion, ...]) -> list[str]:
    """The expressions to add for these, in order, each once."""
    return list(dict.fromkeys(text for s in suggestions for text in (*s.needs, s.ensures)))

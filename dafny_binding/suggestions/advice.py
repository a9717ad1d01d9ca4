"""What is suggested for one component. These are plain values, which can cross between threads and processes."""

from itertools import takewhile
from typing import Literal

from attrs import evolve, frozen

Backing = Literal["verified", "tested", "types-only"]
Origin = Literal["spec", "invariant", "assertion", "signature"]

_SOURCES = {"spec": "the spec's own clause", "invariant": "from a loop invariant", "assertion": "from an assertion"}


@frozen(kw_only=True)
class Suggestion:
    """One postcondition to add to a component.

    `ensures` is the expression, without the keyword. `needs` has clauses of the paired spec that go before it.
    A `tested` clause held for what the body did on `inputs` inputs, and `rejected` that many of the `wrong` outputs.
    `counterexample` is set where the body breaks the clause. Only the paired spec's own is then offered: that is a bug.
    `instead_of` is a likelier clause that does not hold. This one may then describe a bug, and is not added unseen.
    `unproved` says why, if Dafny was asked and gave no proof.
    """

    component: str
    ensures: str
    evidence: Backing = "types-only"
    origin: Origin = "signature"
    needs: tuple[str, ...] = ()
    inputs: int = 0
    rejected: int = 0
    wrong: int = 0
    counterexample: str | None = None
    instead_of: str | None = None
    unproved: str | None = None

    @property
    def support(self) -> str:
        """The evidence in a few words."""
        parts = [_SOURCES[self.origin]] if self.origin in _SOURCES else []
        if self.counterexample:
            return "; ".join([*parts, f"the body breaks it: {self.counterexample}"])
        if self.evidence == "verified":
            parts.append("proved by Dafny")
        elif self.evidence == "tested":
            parts.append(f"held on {self.inputs} {'input' if self.inputs == 1 else 'inputs'}")
        else:
            parts.append("untested" if parts else "fits the types, untested")
        if self.wrong:
            parts.append(f"rejects {self.rejected} of {self.wrong} wrong outputs")
        sentences = [", ".join(parts)]
        if self.unproved:
            sentences.append("Dafny did not prove it")
        if self.instead_of:
            sentences.append(f"in place of `{self.instead_of}`, which does not hold")
        return "; ".join(sentences)


@frozen(kw_only=True)
class Advice:
    """All the suggestions for one component.

    `suggestions` are best first. `together` has a few that say more together than any does alone, or none.
    `refuted` is a clause that the body breaks, and that there is evidence the author meant. A mere guess that fails is
    only named in the `instead_of` of the suggestions.
    """

    component: str
    suggestions: tuple[Suggestion, ...] = ()
    together: tuple[Suggestion, ...] = ()
    refuted: Suggestion | None = None

    @property
    def is_in_doubt(self) -> bool:
        """Whether the suggestions may describe a bug, since a likelier clause does not hold."""
        return bool(self.refuted) or any(suggestion.instead_of for suggestion in self.suggestions)

    @property
    def safe(self) -> tuple[Suggestion, ...]:
        """What may be added unseen: the best clause or set, if it has evidence. A proof goes before a test."""
        if self.is_in_doubt or any(suggestion.counterexample for suggestion in self.suggestions):
            return ()
        # That a lesser clause was easier to run is no reason to add it in place of the best.
        leading = takewhile(lambda s: s.evidence != "types-only", self.suggestions[:3])
        backed = [s for s in leading if s.rejected or not s.wrong]
        # One that Dafny was asked about and did not prove would break a file that verifies.
        best = next((s for s in backed if not s.unproved), None)
        if best in self.together:
            return tuple(s for s in self.together if s == best or not (s.unproved or s.evidence == "types-only"))
        return (best,) if best else ()


def joint_support(suggestions: tuple[Suggestion, ...]) -> str:
    """The evidence for a set is that for its least supported clause."""
    weakest = min(suggestions, key=lambda s: (not s.counterexample, s.evidence == "verified", s.inputs, not s.unproved))
    why = "the spec's own clauses" if weakest.origin == "spec" else "no one clause is enough"
    return f"{why}; {evolve(weakest, origin='signature', wrong=0).support.removeprefix('fits the types, ')}"


def clause_texts(suggestions: tuple[Suggestion, ...]) -> list[str]:
    """The expressions to add for these, in order, each once."""
    return list(dict.fromkeys(text for s in suggestions for text in (*s.needs, s.ensures)))

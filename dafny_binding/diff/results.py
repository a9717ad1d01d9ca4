"""A diff as plain values."""

from typing import Any

from attrs import field, frozen

from dafny_binding.engine.comparison.outcomes import HARMLESS, ChangeKind, Witness
from dafny_binding.engine.results import to_json

SCHEMA = 1

_OPTIONAL = {"optional": True}


@frozen(kw_only=True)
class ContractChange:
    """One declaration whose contract changed. `path` and `line` are in the new version, unless it was `removed`.

    A changed predicate, function, constant or type has the contracts that use it as `dependants`. Its `change` is then
    what became of those, taken together.
    """

    component: str
    path: str
    line: int
    change: ChangeKind
    reason: str
    witness: Witness | None = field(default=None, metadata=_OPTIONAL)
    dependants: "tuple[ContractChange, ...]" = ()

    @property
    def may_be_weaker(self) -> bool:
        return self.change not in HARMLESS


@frozen(kw_only=True)
class AssumptionChange:
    """An assumption that only one version has, as `assumptions` lists it. A `benign` one concerns termination alone."""

    kind: str
    declaration: str
    text: str
    path: str
    line: int
    benign: bool


@frozen(kw_only=True)
class ContractDiff:
    """What a change does to contracts. With `problems`, something could not be compared, and it does not pass."""

    changes: tuple[ContractChange, ...] = ()
    added_assumptions: tuple[AssumptionChange, ...] = ()
    removed_assumptions: tuple[AssumptionChange, ...] = ()
    problems: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether all was compared, nothing may have become weaker, and nothing new is assumed."""
        return not (self.problems or self.added_assumptions or any(change.may_be_weaker for change in self.changes))

    def as_json(self) -> dict[str, Any]:
        """What `diff --format json` prints."""
        return {
            "schema": SCHEMA,
            "changes": list(map(to_json, self.changes)),
            "assumptions": {
                "added": list(map(to_json, self.added_assumptions)),
                "removed": list(map(to_json, self.removed_assumptions)),
            },
            "problems": list(self.problems),
        }

"""What a single solution has to pass."""

from typing import Literal

from attrs import field, frozen, validators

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
    against a contract. In each case, no test may fail. With None, the contracts are not run.

    With `spare_dafny`, Dafny is not run on a solution that has already failed B or C.
    """

    verify: bool = field(default=True, validator=validators.instance_of(bool))
    behaviour: Literal["tight", "loose", "unrefuted"] | None = field(
        default="tight", validator=validators.in_(("tight", "loose", "unrefuted", None))
    )
    spare_dafny: bool = field(default=False, validator=validators.instance_of(bool))

    def __str__(self) -> str:
        parts = ["A, Dafny accepts it"] if self.verify else []
        parts.append("B, every component is bound and none is hollow")
        return "; ".join([*parts, _WORDS[self.behaviour]] if self.behaviour else parts)

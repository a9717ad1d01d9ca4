"""How a program is to be checked."""

import math
from typing import TYPE_CHECKING, NamedTuple

from attrs import field, frozen

from dafny_binding.sources.config import MAX_BUDGET, Config

if TYPE_CHECKING:
    from dafny_binding.verifier import Dafny

__all__ = ["DEFAULT_TIME_LIMIT", "MAX_BUDGET", "Options", "Search", "Toolchain"]

DEFAULT_TIME_LIMIT = 300.0


@frozen
class Toolchain:
    """A Dafny and the version of its solver, which is None where a wrapper script hides it."""

    dafny: "Dafny"
    solver: str | None

    @property
    def version(self) -> str:
        return ".".join(map(str, self.dafny.version))

    def __str__(self) -> str:
        return f"{self.dafny} with {self.solver}" if self.solver else str(self.dafny)


class Search(NamedTuple):
    """Where the search for witnesses looks, and how many times as long as usual."""

    seed: int = 0
    budget: float = 1.0


@frozen(kw_only=True)
class Options:
    """The choices of a caller. Dafny runs if there is a `toolchain`, and the contracts run unless it is `static`."""

    static: bool = False
    seed: int | None = None
    budget: float | None = None
    toolchain: Toolchain | None = None
    trust_project: bool = False
    verify_includes: bool = False
    warm: bool = True
    """Whether Dafny may be kept running for the next program."""
    time_limit: float = field(default=DEFAULT_TIME_LIMIT, converter=float)

    def __attrs_post_init__(self) -> None:
        for name, value in (("budget", self.budget), ("time_limit", self.time_limit)):
            if value is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be a number above 0, not {value}")

    def search(self, config: Config) -> Search:
        """The caller's seed and budget go before the project's."""
        return Search(config.seed if self.seed is None else self.seed, self.budget or config.budget)

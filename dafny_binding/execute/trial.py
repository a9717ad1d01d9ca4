"""One contract on trial: the inputs that have been tried, and what setting outputs against each other has shown."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.evidence import Tally
from dafny_binding.execute.pairs import Pair, is_by_design
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.search.budget import Budget
from dafny_binding.execute.search.inputs import Inputs
from dafny_binding.execute.search.outputs import Outputs
from dafny_binding.execute.search.stand_ins import StandIns

_TIGHT_SHARE = 0.9
"""The share of the inputs that must be decided for `tight`. A few that cost too much are no ground for doubt."""


class Score:
    """How many inputs pinned down one output, and why the others did not."""

    def __init__(self) -> None:
        self.pinned = 0
        self.doubts: Counter[str] = Counter()

    @property
    def tried(self) -> int:
        return self.pinned + self.doubts.total()

    @property
    def is_tight(self) -> bool:
        return self.pinned > 0 and self.pinned >= _TIGHT_SHARE * self.tried


class Trial:
    """What the stages of the search share."""

    def __init__(self, contract: CompiledContract, seed: int, budget: Budget) -> None:
        self.contract, self.machine, self.budget = contract, contract.machine, budget
        self.inputs = Inputs(contract, seed, budget.question_steps, budget)
        self.outputs = Outputs(contract, self.inputs.generator, budget.question_steps)
        self.stand_ins = StandIns(self.inputs.generator)
        self.mutants = Tally()
        self.tested, self.generated = Score(), Score()
        self.pair: Pair | None = None
        self.is_by_design = False
        """Whether the outputs of `pair` differ only where contracts are commonly left free."""
        self.is_definition = False
        self.tried: list[tuple[Input, Output | None]] = []
        """Every input that meets the precondition, with an accepted output where one was found."""

    def note(self, pair: Pair) -> None:
        """The first pair is kept, until one is found that is not by design."""
        if self.pair is None or self.is_by_design:
            by_design = is_by_design(self.contract, pair)
            if self.pair is None or not by_design:
                self.pair, self.is_by_design = pair, by_design

    def examine(self, given: Input, right: Output | None, score: Score, among: int) -> Unknown | None:
        """Sets an accepted output against its mutants. `among` is how many inputs will share the work."""
        found = right or self.outputs.accepted(given)
        doubt = found if isinstance(found, Unknown) else None
        self.tried.append((given, None if isinstance(found, Unknown) else found))
        rejected = self.mutants.right
        if isinstance(found, Output):
            is_foregone = self.is_definition and score is self.generated
            usual = max(self.budget.mutants, self.budget.mutants_in_all // among)
            count = self.budget.scaled(self.budget.mutants_of_definition if is_foregone else usual)
            others: Iterable[Output] = self.outputs.mutants(given, found, count)
            # If few inputs can be afforded, the first may be the only one.
            turn = 0 if self.machine.left < self.budget.cheap_floor else min(3, among - 1)
            if not self.is_definition and (len(self.tried) - 1) % self.budget.inputs_per_alternative == turn:
                others = chain(others, self.outputs.rivals(given, found))
            doubt = self.compare(given, found, others)
        if doubt is None:
            score.pinned += self.mutants.right > rejected
        elif self.machine.left > 0 or not score.tried:
            # An input that was cut short by the end of the whole budget was not tried in full.
            score.doubts[doubt.explanation] += 1
        return doubt

    def compare(self, given: Input, right: Output, others: Iterable[Output]) -> Unknown | None:
        doubt = None
        for other in others:
            verdict = self.contract.accepts(given, other, self.outputs.steps)
            if verdict is False:
                self.mutants.right += 1
            elif not self.contract.differ(given, right, other):
                continue
            elif isinstance(verdict, Unknown):
                self.mutants.unknown += 1
                doubt = verdict
                if verdict.costly:
                    break
            else:
                self.mutants.wrong += 1
                self.note(Pair(given, right, other))
        return doubt

"""Inputs, the body's outputs and wrong outputs for any routine, for judging clauses that it does not have yet.

trials = Trials(symbol)
found = Resolution(symbol)
found.part(clause)                      # parsed apart
holds = trials.predicate(clause.expressions[0], found)
for trial in trials.found:
    holds(trial.given, trial.output), [holds(trial.given, wrong) for wrong in trial.mutants]
"""

from collections.abc import Callable

from attrs import frozen

from dafny_binding.execute.contract import Contract, Input, Output, Truth
from dafny_binding.execute.inputs import Inputs
from dafny_binding.execute.machine import Unknown
from dafny_binding.execute.outputs import Outputs
from dafny_binding.semantics.resolution import Resolution
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

_SEARCH_STEPS = 800_000
_CLAUSE_STEPS = 400_000
_QUESTION_STEPS = 40_000


@frozen(eq=False)
class Trial:
    """An input that meets the precondition, what the body gives for it, and outputs that differ from that."""

    given: Input
    output: Output
    mutants: tuple[Output, ...]


class Trials:
    """`found` is empty where no input was found or the body cannot be run, and `reason` then says why.

    `contract.shown_input` and `contract.shown_output` give a trial's values as Dafny literals.
    """

    def __init__(self, symbol: Symbol, *, inputs: int = 30, mutants: int = 6, seed: int = 0, budget: float = 1) -> None:
        self.contract = contract = Contract(symbol)
        self.found: list[Trial] = []
        self._budget, self._steps = budget, max(1, int(_QUESTION_STEPS * budget))
        reason = contract.obstacle
        contract.machine.allow(int(_SEARCH_STEPS * budget), budget)
        source = Inputs(contract, seed, self._steps)
        outputs = Outputs(contract, source.generator, self._steps)
        for given in source.take(inputs, contract.machine.left // 2) if reason is None else ():
            output = contract.run(given, self._steps)
            if isinstance(output, Unknown):
                reason = reason or output.reason
                if output.costly:
                    source.back_off()
                continue
            others = [o for o in outputs.mutants(given, output, mutants) if contract.differ(given, output, o)]
            self.found.append(Trial(given, output, tuple(others)))
        self.reason = None if self.found else reason or "no input met the precondition"

    def predicate(self, clause: n.Expr, found: Resolution) -> Callable[[Input, Output], Truth]:
        """Compiles a postcondition that `found`, a fresh `Resolution` of the routine, has resolved.

        It is `Unknown` where the clause is not well-formed, as when it calls a function outside its precondition. Each
        predicate has a budget of its own, so a costly clause takes nothing from the next.
        """
        machine, holds = self.contract.machine, self.contract.predicate(clause, found)
        left = int(_CLAUSE_STEPS * self._budget)

        def ask(given: Input, output: Output) -> Truth:
            nonlocal left
            machine.allow(left, self._budget)
            answer = holds(given, output, self._steps)
            left = machine.left
            return answer

        return ask

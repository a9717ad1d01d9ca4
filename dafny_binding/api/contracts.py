"""The library's calls for running contracts.

>>> import dafny_binding
>>> ast = dafny_binding.parse("method Abs(x: int) returns (r: int) ensures r >= 0")
>>> contract = dafny_binding.compile_contract(ast, "Abs")
>>> contract.accepts({"x": -2}, 2), contract.accepts({"x": -2}, -2)
(True, False)
>>> dafny_binding.check_behaviour(ast)["Abs"].verdict
'weak'
"""

import os
from collections.abc import Collection, Mapping
from math import isfinite

from attrs import frozen

from dafny_binding.api.arguments import analysed, check_arguments
from dafny_binding.engine.component_behaviour import ComponentBehaviour
from dafny_binding.engine.options import Search
from dafny_binding.engine.report import diagnostic
from dafny_binding.engine.results import Diagnostic, to_json
from dafny_binding.engine.surfaces import tests_for
from dafny_binding.errors import InputError
from dafny_binding.execute import contract as compiled
from dafny_binding.execute.examples import plain_input, plain_output
from dafny_binding.execute.runtime.json_values import Mismatch
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.semantics.world import World
from dafny_binding.syntax import Program
from dafny_binding.verdicts import Behaviour


class Contract:
    """One routine's `requires` and `ensures`, compiled. Get one from `compile_contract`, and use it from one thread.

    Values are written as in a tests file, in Python's terms. An answer of None means that it could not be computed
    within the budget. Values that do not fit the routine's signature raise `InputError`.
    """

    def __init__(self, contract: compiled.CompiledContract, budget: float) -> None:
        self._contract = contract
        self._budget = budget
        self._steps = max(1, int(compiled.STEPS * budget))

    def allows(self, input: Mapping[str, object]) -> bool | None:
        """Whether the input meets the precondition."""
        if self._contract.obstacle:
            return None
        return _answer(self._contract.allows(self._input(input), self._steps))

    def accepts(
        self, input: Mapping[str, object], output: object = None, *, after: Mapping[str, object] | None = None
    ) -> bool | None:
        """Whether the output meets the postcondition. It is None if the input does not meet the precondition.

        `output` is the one result, or a mapping of several. `after` has the final contents of each modified input.
        """
        contract = self._contract
        if contract.obstacle:
            return None
        given = self._input(input)
        try:
            outcome = plain_output(contract, given, output, after or {})
        except Mismatch as error:
            raise InputError(str(error)) from None
        if outcome is None:
            names = ", ".join(f"`{contract.inputs[index].name}`" for index in contract.modified_inputs(given))
            raise InputError(f"`{contract.symbol.name}` may modify {names}; give the final contents in `after`")
        if contract.allows(given, self._steps) is not True:
            return None
        return _answer(contract.accepts(given, outcome, self._steps))

    def _input(self, data: Mapping[str, object]) -> compiled.Input:
        if not isinstance(data, Mapping):
            raise TypeError(f"the input is a mapping from parameter names to values, not {type(data).__name__}")
        self._contract.machine.allow(4 * self._steps, self._budget)
        try:
            return plain_input(self._contract, data)
        except Mismatch as error:
            raise InputError(str(error)) from None


@frozen(kw_only=True)
class BehaviourReport:
    """`reason` says why a verdict is `unknown`. `counts` is as in the JSON of `check`: correctness and completeness."""

    verdict: Behaviour
    reason: str | None
    counts: Mapping[str, object]
    diagnostics: tuple[Diagnostic, ...]


def compile_contract(ast: Program, name: str, spec: Program | None = None, *, budget: float = 1.0) -> Contract:
    """`name` is a method's or a function's, qualified as far as it needs to be. Raises `InputError` if none has it.

    `spec` supplies the declarations that the program lacks. `budget` multiplies the steps that a question may take.
    """
    check_arguments("compile_contract", ast, spec)
    _check_budget(budget)
    routines = [symbol for symbol in World(ast, spec).root.symbols.values() if symbol.is_routine]
    exact = [symbol for symbol in routines if symbol.qualified_name == name][:1]
    named = exact or [symbol for symbol in routines if symbol.qualified_name.endswith(f".{name}")]
    if not named:
        raise InputError(f"the program has no method or function `{name}`")
    if len(named) > 1:
        raise InputError(f"`{name}` could be `{named[0].qualified_name}` or `{named[1].qualified_name}`")
    return Contract(compiled.CompiledContract(named[0]), budget)


def check_behaviour(
    ast: Program,
    spec: Program | Collection[str] | None = None,
    *,
    tests: str | os.PathLike[str] | None = None,
    seed: int = 0,
    budget: float = 1.0,
) -> dict[str, BehaviourReport]:
    """Runs each contract, and gives every routine's verdict by its qualified name, with the witnesses.

    `tests` is the path of a `.jsonl` file or of a `.dfy` file of fixtures; a malformed one raises `InputError`.
    Fixtures in the program itself always count. The same arguments give the same result.
    """
    _check_budget(budget)
    read_tests = tests_for(None, None if tests is None else os.fspath(tests))
    surfaces = analysed("check_behaviour", ast, spec).with_behaviour(read_tests, Search(seed, budget))
    if surfaces.bad_tests:
        raise InputError(surfaces.bad_tests)
    return {name: _behaviour_report(found) for name, found in surfaces.behaviours.items()}


def _behaviour_report(found: ComponentBehaviour) -> BehaviourReport:
    counts = {"correctness": found.correctness, "completeness": found.completeness}
    return BehaviourReport(
        verdict=found.verdict,
        reason=found.reason,
        counts={name: to_json(count) for name, count in counts.items() if count},
        diagnostics=tuple(map(diagnostic, found.findings)),
    )


def _answer(truth: compiled.Truth) -> bool | None:
    return None if isinstance(truth, Unknown) else truth


def _check_budget(budget: float) -> None:
    if not (budget > 0 and isfinite(budget)):
        raise ValueError(f"the budget is a number above zero, not {budget}")

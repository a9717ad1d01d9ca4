"""Which routine each test is for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from dafny_binding.execute.contract import CompiledContract
from dafny_binding.execute.examples import ABSENT, Example, Tests, plain_input, plain_output
from dafny_binding.execute.runtime.json_values import Mismatch
from dafny_binding.testcases.files import JsonTest


def fitting(cases: Sequence[JsonTest]) -> Tests:
    """The lines that fit a routine."""

    def tests(contract: CompiledContract) -> Iterator[Example]:
        for case in cases:
            if case.method is None or f".{contract.symbol.qualified_name}".endswith(f".{case.method}"):
                with suppress(Mismatch):
                    given = plain_input(contract, case.input)
                    output = plain_output(contract, given, case.output if case.has_output else ABSENT, case.after)
                    yield Example(given, output, case.valid)

    return tests

"""Which routine each test is for. Whatever runs a contract or tries a clause takes its tests from here."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import evolve, frozen

from dafny_binding.errors import InputError
from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.examples import ABSENT, Example, plain_input, plain_output
from dafny_binding.execute.runtime.json_values import Mismatch, to_plain
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.phrases import listed
from dafny_binding.semantics.components import ComponentFacts, is_entry_point
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.world import World
from dafny_binding.testcases.files import Examples, JsonTest
from dafny_binding.testcases.fixtures import Observation, observations
from dafny_binding.testcases.origin import TestOrigin

# What HumanEval and its descendants call the function under test.
_ANY_FUNCTION = "candidate"


@frozen(eq=False)
class RoutineTests:
    """The tests of one routine: lines of a tests file, and calls in fixtures.

    `as_tested` is the routine as its fixtures see it, which for a file of fixtures is in a world that has that file.
    """

    symbol: Symbol
    as_tested: Symbol
    file: Examples | None
    lines: Sequence[JsonTest]
    calls: Sequence[Observation]

    def examples(self, contract: CompiledContract) -> Iterator[Example]:
        """The tests as values. Raises `InputError` at a line that does not fit the routine's signature."""
        for line in self.lines:
            if example := self._from_line(contract, line):
                yield example
        for call in self.calls:
            if example := self._from_call(contract, call):
                yield example

    def partial_output(self, contract: CompiledContract, given: Input) -> tuple[Output, tuple[str, ...]] | None:
        """For a first line that does not say what becomes of every input: an output, and the names that it does fix."""
        line = self.lines[0] if self.lines else None
        if line is None or _expected(contract, line) is ABSENT:
            return None
        try:
            modified = [(contract.inputs[index], given.values[index]) for index in contract.modified_inputs(given)]
            unchanged = {formal.name: to_plain(formal.sort, value) for formal, value in modified}
            output = plain_output(contract, given, line.output, {**unchanged, **line.after})
        except Mismatch:
            return None
        return (output, (*[formal.name for formal in contract.results], *line.after)) if output else None

    def same_as(self, other: "RoutineTests") -> bool:
        """Whether nothing has changed that a verdict could depend on. A fixture that is run again has changed."""
        if self.lines != other.lines or (self.lines and self.file != other.file):
            return False
        return list(map(id, self.calls)) == list(map(id, other.calls))

    def _from_line(self, contract: CompiledContract, line: JsonTest) -> Example | None:
        assert self.file is not None
        where = f"{self.file.origin}:{line.line}"
        try:
            given = plain_input(contract, line.named_input([p.name for p in signature(contract.symbol).parameters]))
            output = plain_output(contract, given, _expected(contract, line), line.after)
        except Mismatch as error:
            if contract.machine.is_late:
                return None
            raise InputError(f"{where}: {error}") from None
        return Example(given, output, line.valid or output is None, TestOrigin(f"at {where}"))

    def _from_call(self, contract: CompiledContract, seen: Observation) -> Example | None:
        given = contract.input(seen.arguments)
        if not contract.is_well_shaped(given):
            return None
        region = contract.region(given)
        mutable = None if isinstance(region, Unknown) else {reference for reference, _ in region if reference.cells}
        output = None
        if seen.results is not None and mutable is not None and mutable <= seen.changes.keys():
            output = Output(seen.results, {reference: seen.changes[reference] for reference in mutable})
            output = output if contract.is_well_shaped(given, output) else None
        return Example(given, output, True, self._origin(seen))

    def _origin(self, seen: Observation) -> TestOrigin:
        fixture = seen.fixture
        if fixture.unit.is_root or self.file is None:
            holder = self.symbol.world.root.symbols[fixture.declaration]
            return TestOrigin(f"in `{fixture.name}`", (holder, seen.call))
        line = fixture.unit.source.position(fixture.offset + seen.call.start)[0] + 1
        return TestOrigin(f"at {self.file.origin}:{line}")


class MatchedTests:
    """The tests of a program, by routine. Raises `InputError` if one is for no routine, or could be for several."""

    def __init__(self, world: World, components: Sequence[ComponentFacts], file: Examples | None) -> None:
        self._file = file
        self._lines = _lines_by_routine(world, components, file) if file else {}
        self._root, *others = _units_with_fixtures(world, file)
        self._calls: dict[Symbol, list[Observation]] = {}
        for unit in (self._root, *others):
            for call in _calls_in(unit):
                self._calls.setdefault(call.callee, []).append(call)

    def of(self, symbol: Symbol) -> RoutineTests:
        as_tested = self._root.symbols[symbol.declaration]
        calls = self._calls.get(as_tested, [])
        return RoutineTests(symbol, as_tested if calls else symbol, self._file, self._lines.get(symbol, []), calls)


def routines_named(components: Sequence[ComponentFacts], name: str) -> list[ComponentFacts]:
    """The one with this qualified name, or else all whose names end with it."""
    exact = [facts for facts in components if facts.symbol.qualified_name == name]
    return exact[:1] or [facts for facts in components if facts.symbol.qualified_name.endswith(f".{name}")]


def tested_routines(components: Sequence[ComponentFacts], file: Examples) -> Iterator[list[Symbol]]:
    """For each kind of test in the file, the routines that it could be for. A fixture names its own."""
    if file.fixtures:
        words = {word for piece in file.fixtures.source.pieces for word in piece.words}
        yield from ([f.symbol] for f in components if f.binding != "exempt" and f.symbol.name in words)
    has_one_function = len({line.function for line in file.cases}) == 1
    for line in {_kind_of(line): line for line in file.cases}.values():
        # `MatchedTests` reports a test that fits nothing.
        with suppress(InputError):
            yield [facts.symbol for facts in _fitting(components, line, file.origin, has_one_function)]


def _units_with_fixtures(world: World, file: Examples | None) -> list[Unit]:
    """The root, and then the file of fixtures. That is resolved in a world of its own, which no static rule sees."""
    if file is None or file.fixtures is None or file.text == world.root.source.text:
        return [world.root]
    if file not in world.memo:
        program = evolve(world.program, others=(*world.program.others, file.fixtures))
        wider = World(program, world.spec or world.spec_names)
        unit = wider.units[len(program.files) - 1]
        if not world.root.source.faults and not any(_calls_in(unit)):
            raise InputError(
                f"{file.origin}:1: no test found; a fixture is a call of a component followed by `expect` or "
                "`assert`, in `Main` or a `{:test}` method"
            )
        world.memo[file] = [wider.root, unit]
    units: list[Unit] = world.memo[file]
    return units


def _calls_in(unit: Unit) -> Iterator[Observation]:
    for symbol in unit.symbols.values():
        if symbol.is_routine and is_entry_point(symbol):
            yield from observations(symbol)


def _lines_by_routine(
    world: World, components: Sequence[ComponentFacts], file: Examples
) -> dict[Symbol, list[JsonTest]]:
    found: dict[Symbol, list[JsonTest]] = {}
    routines: dict[object, Symbol | None] = {}
    has_one_function = len({line.function for line in file.cases}) == 1
    for line in file.cases:
        key = _kind_of(line)
        if key not in routines:
            try:
                routines[key] = _routine_for(components, line, f"{file.origin}:{line.line}", has_one_function)
            except InputError:
                # The routine may be in text that does not parse, which is reported as such.
                if not world.root.source.faults:
                    raise
                routines[key] = None
        if routine := routines[key]:
            found.setdefault(routine, []).append(line)
    return found


def _kind_of(line: JsonTest) -> object:
    """Lines of one kind are for one routine."""
    return line.method, line.function, len(line.arguments), frozenset(line.input)


def _fitting(
    components: Sequence[ComponentFacts], line: JsonTest, where: str, has_one_function: bool
) -> list[ComponentFacts]:
    options = [facts for facts in components if facts.binding != "exempt"]
    if line.method is not None:
        options = routines_named(components, line.method)
        return [facts for facts in options if not facts.is_helper] or options
    if line.function is not None and (alike := _named_alike(components, line.function)):
        return alike
    if line.function not in (None, _ANY_FUNCTION) and not has_one_function:
        raise InputError(f"{where}: the tests call several functions, and no method is named like `{line.function}`")
    if len(options) < 2:
        return options
    fitting = [facts for facts in options if _takes(facts.symbol, line)]
    if not fitting:
        names = listed(list(line.named_input(()))[:6], "and") or "no names"
        raise InputError(f"{where}: `input` has {names}, and no method has just those parameters")
    return [facts for facts in fitting if not facts.is_helper] or fitting


def _routine_for(components: Sequence[ComponentFacts], line: JsonTest, where: str, has_one_function: bool) -> Symbol:
    options = _fitting(components, line, where, has_one_function)
    if len(options) == 1:
        return options[0].symbol
    if options:
        names = listed([facts.symbol.qualified_name for facts in options[:4]], "or")
        raise InputError(f'{where}: this test could be for {names}; say which with "method"')
    problem = f"no method `{line.method}`" if line.method is not None else "no method with an output to test"
    raise InputError(f"{where}: the program has {problem}")


def _named_alike(components: Sequence[ComponentFacts], function: str) -> list[ComponentFacts]:
    """`below_zero` finds `BelowZero`. Beside a spec only a task is found, so that no decoy can draw the tests away."""
    alike = [facts for facts in components if _letters(facts.symbol.name) == _letters(function)]
    tasks = [facts for facts in alike if facts.binding != "exempt" and not facts.is_helper]
    return tasks or [facts for facts in alike if not facts.symbol.world.is_paired]


def _letters(name: str) -> str:
    return name.replace("_", "").casefold()


def _takes(symbol: Symbol, line: JsonTest) -> bool:
    parameters = signature(symbol).parameters
    given = line.named_input([p.name for p in parameters]).keys() - {"this"}
    return {p.name for p in parameters if not p.default} <= given <= {p.name for p in parameters}


def _expected(contract: CompiledContract, line: JsonTest) -> object:
    """A Python set has no order, so it does not say which sequence is right."""
    is_unordered = isinstance(line.output, set) and any(port.sort.kind != "set" for port in contract.results)
    return line.output if line.has_output and not is_unordered else ABSENT

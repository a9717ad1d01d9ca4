"""The Dafny program: its entry, and what in it cannot be translated."""

from collections.abc import Iterator

from attrs import frozen

from dafny_binding.generate.translation.results import Obstacle
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.semantics.world import World
from dafny_binding.syntax import File, Program, nodes, parse_source, walk
from dafny_binding.syntax.lexer import runs


@frozen
class Port:
    """A parameter or a result that is not ghost."""

    name: str
    type: Type


@frozen
class CompiledEntry:
    """The routine under test, as its translation is called."""

    symbol: Symbol
    parameters: tuple[Port, ...]
    results: tuple[Port, ...]

    @property
    def arrays(self) -> tuple[Port, ...]:
        """The parameters whose contents it can change."""
        return tuple([port for port in self.parameters if representation(port.type).rank])


def parsed(text: str) -> World:
    """Raises `Obstacle` for a program that does not parse, or that would reach outside itself."""
    source = parse_source(text)
    if source.faults:
        fault = source.faults[0]
        raise Obstacle(f"line {source.position(fault.start)[0] + 1} does not parse: {fault.message}")
    for run in runs(text):
        for index, word in enumerate(run.texts):
            if word not in ("extern", "Extern", "include"):
                continue
            line = source.position(run.starts[index])[0] + 1
            before = "".join(run.texts[max(0, index - 2) : index])
            if (word == "extern" and before.endswith("{:")) or (word == "Extern" and before.endswith("@")):
                raise Obstacle(f"line {line} has an extern, and code from outside the program is never run")
            if word == "include":
                raise Obstacle(f"line {line} includes a file; the program must be one text")
    return World(Program(File(None, source)))


def find_entry(world: World, name: str) -> CompiledEntry:
    """`name` is qualified as far as it needs to be. Raises `Obstacle`."""
    routines = [symbol for symbol in world.symbols() if symbol.is_routine]
    named = [symbol for symbol in routines if symbol.qualified_name == name]
    named = named or [symbol for symbol in routines if symbol.qualified_name.endswith(f".{name}")]
    if len(named) != 1:
        raise Obstacle(f"the program has {'more than one' if named else 'no'} method or function `{name}`")
    [symbol] = named
    if is_ghost(symbol):
        raise Obstacle(f"`{name}` is ghost, so it vanishes in translation")
    if symbol.parent.is_type or symbol.declaration.type_parameters or symbol.kind == "iterator":
        raise Obstacle(f"`{name}` must be a method or a function of a module, with no type parameters")
    shape = signature(symbol)
    results = ports(shape.results, shape.result_types)
    if symbol.is_function:
        results = (Port(shape.results[0].name if shape.results else "result", shape.result),)
    return CompiledEntry(symbol, ports(shape.parameters, shape.parameter_types), results)


def ports(variables: tuple[nodes.Variable, ...], types: tuple[Type, ...]) -> tuple[Port, ...]:
    pairs = zip(variables, types, strict=True)
    return tuple([Port(variable.name, found) for variable, found in pairs if "ghost" not in variable.modifiers])


def is_ghost(symbol: Symbol) -> bool:
    modifiers = set(symbol.declaration.modifiers)
    return "lemma" in symbol.kind or not modifiers.isdisjoint({"ghost", "twostate", "least", "greatest"})


def line_of(symbol: Symbol, node: nodes.Node) -> int:
    return symbol.unit.source.position(symbol.offset + node.start)[0] + 1


def refuse_stubs(world: World) -> None:
    """Rust does not build a method that gives its results no value. Raises `Obstacle`."""
    for symbol in world.symbols():
        if symbol.kind == "method" and not is_ghost(symbol) and symbol.routine.results:
            match symbol.routine.body:
                case nodes.Block(statements=[nodes.Claim(keyword="assume", condition=nodes.Literal(text="false"))]):
                    raise Obstacle(f"`{symbol.name}` is a stub that only assumes false, so it has no code for Rust")


def dropped_assumptions(world: World) -> Iterator[str]:
    for symbol in world.symbols():
        if symbol.is_routine and not is_ghost(symbol):
            for node in walk(symbol.declaration):
                if isinstance(node, nodes.Claim) and node.keyword == "assume":
                    yield f"line {line_of(symbol, node)}: an `assume` is dropped, so nothing checks it at run time"

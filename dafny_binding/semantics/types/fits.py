"""The spec functions whose signature suits a component, found fast enough to name in a message on every keystroke.

An index by rough shape finds a few functions among many. `assignability` then judges each, as it does for a quick fix.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from dafny_binding.semantics.names.members import expand
from dafny_binding.semantics.names.modules import ModuleView, imported, imports, lineage
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import clauses, signature
from dafny_binding.semantics.pairing.spec import is_spec_function
from dafny_binding.semantics.symbols import Scope, Symbol, per_scope, per_symbol
from dafny_binding.semantics.types.assignability import Instances, comparable, passed
from dafny_binding.semantics.types.model import BOOL, Type

_Shape = tuple[tuple[str, ...], str]
"""The sorted keys of the parameter types, and that of the result type."""

_Types = tuple[Type, ...]

# These bound the work in a huge module. A message names three functions at most.
_MAX_SHAPES = 200
_PER_SHAPE = 8


def fitting_functions(symbol: Symbol, most: int = 3) -> list[Symbol]:
    """The functions that would fit, best first. Those that the precondition uses describe inputs, and are left out."""
    declared = signature(symbol)
    inputs = declared.parameter_types
    outputs = (declared.result,) if symbol.is_function and not declared.results else declared.result_types
    changes = bool(clauses(symbol, "modifies")) or symbol.kind == "constructor"
    table = _answers(symbol.parent)
    if (inputs, outputs, changes) not in table:
        table[inputs, outputs, changes] = _search(symbol.parent, inputs, outputs, changes)
    candidates = table[inputs, outputs, changes]
    if not candidates:
        return []
    required = {u.symbol for placed in clauses(symbol, "requires") for u in resolution(symbol).part(placed.clause).uses}
    return [c for c in candidates if c is not symbol and (c not in required or not c.is_static)][:most]


@per_scope
def visible_spec_functions(scope: Scope) -> list[Symbol]:
    """The spec's functions that are declared in this scope, in its module, or in a module that it can name."""
    return [function for function in _visible_functions(scope) if is_spec_function(function)]


def _visible_functions(scope: Scope) -> Iterator[Symbol]:
    module = scope.module
    views = [ModuleView(scope)] if scope.is_type else []
    views += map(ModuleView, lineage(module))
    views += filter(None, map(imported, imports(module)))
    views += [ModuleView(child) for child in module.children.values() if not child.is_type]
    for view in {view.scope: view for view in views}.values():
        yield from (function for function in _functions(view.scope) if view.provides(function.name))


@per_scope
def _functions(scope: Scope) -> list[Symbol]:
    return [member for member in scope.symbols() if member.is_function]


@per_scope
def _answers(scope: Scope) -> dict[tuple[_Types, _Types, bool], list[Symbol]]:
    return {}


@per_scope
def _by_shape(scope: Scope) -> dict[_Shape, list[Symbol]]:
    shapes: dict[_Shape, list[Symbol]] = {}
    functions = visible_spec_functions(scope) if not scope.is_type else filter(is_spec_function, _functions(scope))
    for function in functions:
        shapes.setdefault(_shape(function), []).append(function)
    return shapes


def _search(scope: Scope, inputs: _Types, outputs: _Types, changes: bool) -> list[Symbol]:
    candidates = _indexed(scope, _keys(inputs), _keys(outputs), changes)
    if not candidates:
        return []
    given, results = _with_contents(inputs), _with_contents(outputs)
    fitting = (f for f in candidates if _describes(f, given, results, changes) or _computes(f, given, results))
    return list(islice(fitting, _PER_SHAPE))


def _describes(function: Symbol, inputs: set[Type], outputs: set[Type], changes: bool) -> bool:
    """Whether `ensures P(x, r)` is well typed, and can say something of what the component does."""
    declared = signature(function)
    if expand(declared.result) != BOOL or not _can_be_called(function, inputs | outputs):
        return False
    return changes or any(_accepts(function, wanted, outputs) for wanted in declared.parameter_types)


def _computes(function: Symbol, inputs: set[Type], outputs: set[Type]) -> bool:
    """Whether `ensures r == F(x)` is well typed."""
    result = signature(function).result
    is_comparable = any(comparable(output, result) for output in outputs) or _accepts(function, result, outputs)
    return is_comparable and _can_be_called(function, inputs)


def _can_be_called(function: Symbol, values: set[Type]) -> bool:
    return all(_accepts(function, wanted, values) for wanted in signature(function).parameter_types)


def _accepts(function: Symbol, wanted: Type, values: set[Type]) -> bool:
    unknown: Instances = dict.fromkeys(signature(function).type_parameters)
    return any(passed(value, wanted, unknown) is not None for value in values)


def _with_contents(types: _Types) -> set[Type]:
    """An array can also be passed as `a[..]`."""
    return {*types, *[Type("seq", shape.arguments) for shape in map(expand, types) if shape.rank == 1]}


def _indexed(scope: Scope, inputs: tuple[str, ...], outputs: tuple[str, ...], changes: bool) -> list[Symbol]:
    """The functions whose shape suits these keys. Those that use most of them come first, and predicates in a tie."""
    given, available = Counter(inputs), Counter(inputs + outputs)
    ranked: list[tuple[int, Symbol]] = []
    for holder in {scope: None, scope.module: None}:
        for (parameters, result), functions in islice(_by_shape(holder).items(), _MAX_SHAPES):
            needed = Counter(parameters)
            describes = result == "bool" and (changes or any(output in needed for output in outputs))
            if describes and needed <= available and (parameters or holder.is_type):
                covered = len(parameters)
            elif result in outputs and needed <= given and (parameters or holder.is_type):
                covered = len(parameters) + 1
            else:
                continue
            ranked += [(-2 * covered - describes, function) for function in functions[:_PER_SHAPE]]
    return [function for _, function in sorted(ranked, key=lambda pair: pair[0])]


@per_symbol
def _shape(function: Symbol) -> _Shape:
    declared = signature(function)
    return _keys(declared.parameter_types), _key(declared.result)


def _keys(types: tuple[Type, ...]) -> tuple[str, ...]:
    return tuple(sorted(map(_key, types)))


def _key(declared: Type, depth: int = 3) -> str:
    """A type's rough shape, in which an array is a sequence and all type parameters are alike."""
    declared = expand(declared)
    name = "seq" if declared.name == "array" else "'" if declared.is_parameter else declared.name
    if not declared.arguments or not depth:
        return name
    return f"{name}<{','.join([_key(argument, depth - 1) for argument in declared.arguments[:4]])}>"

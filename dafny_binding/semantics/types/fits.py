"""The spec functions that a message can say would fit a component, found fast enough for every keystroke.

Types alone say little: any function of an `int` would fit any method that has one. So a function must also be named
after the routine, or else be a paired spec's and take exactly its values. `assignability` then judges the types, as it
does for a quick fix.
"""

from itertools import islice

from dafny_binding.semantics.names.members import expand
from dafny_binding.semantics.names.modules import ModuleView, imported, imports, lineage
from dafny_binding.semantics.names.naming import topic
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import clauses, signature, versions
from dafny_binding.semantics.pairing.spec import is_spec_function
from dafny_binding.semantics.symbols import Scope, Symbol, per_scope
from dafny_binding.semantics.types.assignability import Instances, comparable, passed
from dafny_binding.semantics.types.model import BOOL, Type

_Shape = tuple[tuple[str, ...], str]
"""The sorted keys of the parameter types, and that of the result type."""

_Types = tuple[Type, ...]

# These bound the work in a huge program. A message names three functions at most.
_MAX_MODULES = 64
_PER_KEY = 8


def fitting_functions(symbol: Symbol, most: int = 3) -> list[Symbol]:
    """The functions that would fit, best first. Those that the precondition uses describe inputs, and are left out."""
    declared = signature(symbol)
    inputs = declared.parameter_types
    outputs = (declared.result,) if symbol.is_function and not declared.results else declared.result_types
    changes = bool(clauses(symbol, "modifies")) or symbol.kind == "constructor"
    candidates = _named_after(symbol) or _of_same_shape(symbol, inputs, outputs, changes)
    if not candidates:
        return []
    given, results = _with_contents(inputs), _with_contents(outputs)
    required = {u.symbol for placed in clauses(symbol, "requires") for u in resolution(symbol).part(placed.clause).uses}
    others = [c for c in dict.fromkeys(candidates) if c not in versions(symbol) and c not in required]
    return [f for f in others if _describes(f, given, results, changes) or _computes(f, given, results)][:most]


def _named_after(symbol: Symbol) -> list[Symbol]:
    wanted = topic(symbol.name)
    if not wanted:
        return []
    views = _views(symbol.parent)
    return [f for view in views for f in _by_topic(view.scope).get(wanted, ()) if view.provides(f.name)]


def _of_same_shape(symbol: Symbol, inputs: _Types, outputs: _Types, changes: bool) -> list[Symbol]:
    if not symbol.world.is_paired or not (inputs or outputs):
        return []
    shapes = [(_keys(inputs + outputs), "bool")] if outputs or changes else []
    if len(outputs) == 1 and inputs:
        shapes.append((_keys(inputs), _key(outputs[0])))
    views = _views(symbol.parent)
    return [f for key in shapes for view in views for f in _by_shape(view.scope).get(key, ()) if view.provides(f.name)]


@per_scope
def _views(scope: Scope) -> list[ModuleView]:
    """This scope, its module, and the modules that it can name."""
    module = scope.module
    views = [ModuleView(scope)] if scope.is_type else []
    views += map(ModuleView, lineage(module))
    views += filter(None, map(imported, imports(module)[:_MAX_MODULES]))
    views += [ModuleView(child) for child in islice(module.children.values(), _MAX_MODULES) if not child.is_type]
    return list({view.scope: view for view in views}.values())


@per_scope
def _by_topic(scope: Scope) -> dict[tuple[str, ...], list[Symbol]]:
    found: dict[tuple[str, ...], list[Symbol]] = {}
    for function in _functions(scope):
        found.setdefault(topic(function.name), []).append(function)
    return {key: functions[:_PER_KEY] for key, functions in found.items()}


@per_scope
def _by_shape(scope: Scope) -> dict[_Shape, list[Symbol]]:
    found: dict[_Shape, list[Symbol]] = {}
    for function in _functions(scope):
        declared = signature(function)
        found.setdefault((_keys(declared.parameter_types), _key(declared.result)), []).append(function)
    return {key: functions[:_PER_KEY] for key, functions in found.items()}


def _functions(scope: Scope) -> list[Symbol]:
    return [member for member in scope.symbols() if member.is_function and is_spec_function(member)]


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


def _keys(types: tuple[Type, ...]) -> tuple[str, ...]:
    return tuple(sorted(map(_key, types)))


def _key(declared: Type, depth: int = 3) -> str:
    """A type's rough shape, in which an array is a sequence and all type parameters are alike."""
    declared = expand(declared)
    name = "seq" if declared.name == "array" else "'" if declared.is_parameter else declared.name
    if not declared.arguments or not depth:
        return name
    return f"{name}<{','.join([_key(argument, depth - 1) for argument in declared.arguments[:4]])}>"

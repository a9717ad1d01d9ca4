"""The fields that a contract leaves free, in an output of which it does say something."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from dafny_binding.semantics.names.members import expand, fields, representation
from dafny_binding.semantics.names.naming import name_words
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import constructors, instantiation, postconditions, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import narrowings
from dafny_binding.semantics.types.model import NAT, STRING, UNKNOWN, Type
from dafny_binding.semantics.vacuity.claims import is_literally
from dafny_binding.semantics.vacuity.occurrences import promises
from dafny_binding.semantics.vacuity.outputs import (
    DeclaredOutput,
    depends_on,
    is_applied_indirectly,
    is_unit,
    outputs,
    promised_sources,
)
from dafny_binding.semantics.vacuity.selections import WHOLE, Selection, SelectionReader, selection_of
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

_SUCCESS = frozenset({"some", "just", "ok", "success", "value", "found"})
_FAILURE = frozenset({"err", "error", "fail", "failed", "failure"})


class FreeFields(NamedTuple):
    output: DeclaredOutput
    parts: tuple[Selection, ...]


def free_fields(symbol: Symbol) -> Iterator[FreeFields]:
    """For a routine whose postconditions are all resolved."""
    for output in outputs(symbol):
        parts = _free_in_object(symbol, output) if output.shape else _free_in_result(symbol, output)
        if parts:
            yield FreeFields(output, tuple(parts))


def unread(declared: Type, read: Collection[Selection], cases: Collection[Selection] = ()) -> list[Selection]:
    """The fields of a value that are apart from all that is `read`. `cases` has the tests that it is known to pass."""
    found: list[Selection] = []
    pending = [(WHOLE, declared)]
    for part, inner in pending:
        below = {selection[len(part) :][:1] for selection in read if selection[: len(part)] == part}
        if WHOLE in below:
            continue
        known = [case[-1] for case in cases if case[:-1] == part]
        for name, field in _owed(inner, {name for (name,) in below}, known).items():
            if (name,) in below:
                pending.append(((*part, name), field))
            elif name and not is_unit(field):
                found.append((*part, name))
    return found


def record_fields(declared: Type) -> dict[str, Type]:
    """The fields of a tuple, or of a datatype with one case. A subset type has none, since it says things itself."""
    shape = _plain(declared)
    if shape.symbol is None:
        return {str(number): item for number, item in enumerate(shape.arguments)} if shape.name == "tuple" else {}
    cases = constructors(shape.symbol)
    return _fields_of(cases[0], shape) if len(cases) == 1 else {}


def _owed(declared: Type, read: set[str], known: list[str]) -> dict[str, Type]:
    """The fields of which a contract should speak.

    Where there are several cases, they are those of a success, and of a case whose other fields are read. What a
    failure carries, and any text beside a case, is usually left free on purpose.
    """
    shape = _plain(declared)
    cases = constructors(shape.symbol) if shape.symbol else ()
    if len(cases) < 2:
        return record_fields(declared)
    found: dict[str, Type] = {}
    for case in cases:
        own, words = _fields_of(case, shape), set(name_words(case.name))
        is_recursive = any(expand(field).symbol is shape.symbol for field in own.values())
        if is_recursive or words & _FAILURE or any(test != f"{case.name}?" for test in known):
            continue
        if words <= _SUCCESS:
            found |= own
        elif any(_is_only_in(case, name) for name in read & own.keys()):
            found |= {name: field for name, field in own.items() if expand(field) != STRING}
    return found


def _is_only_in(case: Symbol, name: str) -> bool:
    others = [other for other in constructors(case.owner or case) if other is not case]
    return not any(parameter.name == name for other in others for parameter in signature(other).parameters)


def _fields_of(case: Symbol, instance: Type) -> dict[str, Type]:
    declared, values = signature(case), instantiation(instance)
    return {p.name: t.substitute(values) for p, t in zip(declared.parameters, declared.parameter_types, strict=True)}


def _plain(declared: Type) -> Type:
    shape = expand(declared)
    return UNKNOWN if narrowings(shape, declared) else shape


def _free_in_result(symbol: Symbol, output: DeclaredOutput) -> list[Selection]:
    result = output.node if isinstance(output.node, n.Variable) else None
    declared = resolution(symbol).type_of(result) if result else signature(symbol).result
    shape = _plain(declared)
    if result and shape.symbol and shape.symbol.kind == "class" and _is_fresh(symbol, result):
        return _free_in_object(symbol, output._replace(shape=shape, path=(result,)))
    if not (shape.name == "tuple" or (shape.symbol and constructors(shape.symbol))):
        return []
    written = [claim for _, clause in postconditions(symbol) for claim in conjuncts(clause.expressions[0])]
    telling = [claim for claim in written if not _repeats_type(symbol, claim)]
    read = SelectionReader(symbol, result, is_result=True).read(telling)
    if not read or not unread(declared, read) or (symbol.is_function and is_applied_indirectly(symbol)):
        return []
    return unread(declared, read, _known_cases(symbol, result) if result else ())


def _is_fresh(symbol: Symbol, result: n.Variable) -> bool:
    """Of any other object, the caller may know the rest already."""
    for claim in promises(symbol):
        node = claim.node
        if isinstance(node, n.Builtin) and node.name == "fresh" and claim.at(node.operands[0]).target is result:
            return True
    return False


def _repeats_type(symbol: Symbol, claim: n.Expr) -> bool:
    """As `r.fare >= 0` does of a `nat`."""
    if not isinstance(claim, n.Comparison) or claim.operators not in ((">=",), ("<=",)):
        return False
    value, bound = claim.operands if claim.operators == (">=",) else reversed(claim.operands)
    return is_literally(bound, "0") and isinstance(value, n.Member) and _declared_type(symbol, value) == NAT


def _declared_type(symbol: Symbol, value: n.Member) -> Type | None:
    return record_fields(resolution(symbol).type_of(value.target)).get(value.name)


def _known_cases(symbol: Symbol, result: n.Variable) -> list[Selection]:
    """The tests such as `r.None?` that the contract promises. After `!r.Some?` it is only known to be another."""
    found = []
    for claim in promises(symbol):
        if isinstance(claim.node, n.Unary) and (part := selection_of(claim.at(claim.node.operand), result)):
            found.append((*part[:-1], "another"))
        elif part := selection_of(claim, result):
            found.append(part)
    return [part for part in found if part[-1].endswith("?") or part[-1] == "another"]


def _free_in_object(symbol: Symbol, output: DeclaredOutput) -> list[Selection]:
    """Only for a new object, or one that `modifies` names outright and whole. A set of objects is a representation."""
    holder = representation(output.shape).symbol if output.shape else None
    if holder is None or output.path is None or output.field:
        return []
    variables = [field for field in fields(holder) if field.kind == "var"]
    found = promised_sources(symbol)
    free = [field for field in variables if not depends_on(symbol, found, output._replace(field=field))]
    return [(field.name,) for field in free] if len(free) < len(variables) else []

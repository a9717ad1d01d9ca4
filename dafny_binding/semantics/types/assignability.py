"""The one judge of whether a value of one type can stand for another, as Dafny's resolver would have it.

`inference` never refuses a type, so it judges nothing. `fits` and the suggestions both ask here.
"""

from collections.abc import Iterator, Mapping

from dafny_binding.semantics.names.members import ancestry, expand, representation, unfolded
from dafny_binding.semantics.names.signatures import constructors, signature, type_parameter
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import NAT, Type
from dafny_binding.syntax import declarations as d

Instances = Mapping[str, Type | None]
"""What each of a function's type parameters stands for so far."""

_MAX_DEPTH = 8
"""Synonyms can describe an enormous type. One that nests deeper than this is taken not to fit."""
_COVARIANT = frozenset({"seq", "set", "iset", "multiset", "map", "imap", "tuple"})


def passed(actual: Type, wanted: Type, instances: Instances) -> Instances | None:
    """The instances with which `actual` is accepted, or None. A subset type at the top is left for a guard."""
    if not (actual.symbol or wanted.symbol or wanted.is_parameter) and _are_unrelated(actual.name, wanted.name):
        return None
    found = dict(instances)
    return found if _fits(actual, wanted, found, 0, exact=False) else None


def comparable(left: Type, right: Type, depth: int = 0) -> bool:
    """Whether `==` can stand between them."""
    left, right = expand(left), expand(right)
    if left.is_unknown or depth > _MAX_DEPTH or (left.name, left.symbol) != (right.name, right.symbol):
        return False
    if left.name not in _COVARIANT:
        return _fits(left, right, {}, depth, exact=False)
    pairs = zip(left.arguments, right.arguments, strict=False)
    return len(left.arguments) == len(right.arguments) and all(comparable(a, b, depth + 1) for a, b in pairs)


def narrowings(actual: Type, wanted: Type) -> list[Type]:
    """The subset types, widest first, that `wanted` is made of and `actual` is not."""
    known = {step.symbol or step.name for step in _definitions(actual)}
    return [step for step in _definitions(wanted) if _is_subset(step) and (step.symbol or step.name) not in known][::-1]


def is_reference(found: Type) -> bool:
    found = representation(found)
    if found.symbol:
        return found.symbol.kind in ("class", "trait", "iterator")
    return bool(found.rank) or found.name == "object"


def may_hold_references(found: Type, context: Symbol, seen: frozenset[Symbol] = frozenset()) -> bool:
    found = representation(found)
    if found.is_parameter:
        return "!new" not in _promised(context, found)
    if is_reference(found) or found.is_unknown or len(seen) > _MAX_DEPTH:
        return True
    parts = list(found.arguments)
    if found.symbol and found.symbol not in seen:
        cases = constructors(found.symbol)
        if not cases:
            return True
        parts += [part for case in cases for part in signature(case).parameter_types if not part.is_parameter]
        seen |= {found.symbol}
    return any(may_hold_references(part, context, seen) for part in parts)


def meets_characteristics(function: Symbol, instances: Instances, caller: Symbol) -> bool:
    """Whether every type parameter is inferred, as a type that is sure to be `(0)` or `(!new)` where it must be."""
    for parameter in function.declaration.type_parameters:
        instance = instances.get("'" + parameter.name)
        if instance is None or parameter.bounds:
            return False
        # A postcondition is ghost, and there every type has equality.
        needed = set(parameter.characteristics) - {"=="}
        if instance.is_parameter:
            if not needed <= _promised(caller, instance):
                return False
        elif needed and (may_hold_references(instance, caller) or (needed != {"!new"} and instance.symbol)):
            return False
    return True


def _are_unrelated(built_in: str, other: str) -> bool:
    """A shortcut for the commonest case. Of the built-in types, only `int` and `nat` can stand for each other."""
    return built_in != other and {built_in, other} != {"int", "nat"}


def _promised(context: Symbol, parameter: Type) -> set[str]:
    """The characteristics with which a type parameter is declared."""
    own = type_parameter(context, parameter.name.removeprefix("'"))
    return set(own.characteristics) if own else set()


def _fits(actual: Type, wanted: Type, instances: dict[str, Type | None], depth: int, *, exact: bool) -> bool:
    if actual.is_unknown or wanted.is_unknown or depth > _MAX_DEPTH:
        return False
    if wanted.is_parameter and wanted.name in instances:
        known = instances[wanted.name]
        if known is None:
            instances[wanted.name] = actual if depth else expand(actual)
            return True
        return _fits(actual, known, {}, depth, exact=exact)
    if depth and (narrowings(actual, wanted) or (exact and narrowings(wanted, actual))):
        return False
    actual, wanted = expand(actual), expand(wanted)
    if wanted.is_parameter and wanted.name in instances:
        return _fits(actual, wanted, instances, depth, exact=exact)
    if depth and actual.nullable and not wanted.nullable:
        return False
    if not exact and wanted.symbol and wanted.symbol.kind == "trait":
        actual = next((parent for parent in ancestry(actual) if parent.symbol is wanted.symbol), actual)
    if (actual.name, actual.symbol, len(actual.arguments)) != (wanted.name, wanted.symbol, len(wanted.arguments)):
        return False
    exact = exact or actual.name not in _COVARIANT
    pairs = zip(actual.arguments, wanted.arguments, strict=True)
    return all(_fits(inner, outer, instances, depth + 1, exact=exact) for inner, outer in pairs)


def _definitions(found: Type) -> Iterator[Type]:
    """The type, then each that it is a synonym or a subset of."""
    step: Type | None = found
    for _ in range(_MAX_DEPTH):
        if step is None:
            return
        yield step
        step = unfolded(step) if step.symbol is None or step.symbol.kind == "type" else None


def _is_subset(found: Type) -> bool:
    declaration = found.symbol and found.symbol.declaration
    if isinstance(declaration, d.TypeDeclaration):
        return declaration.kind == "type" and declaration.constraint is not None
    return found == NAT

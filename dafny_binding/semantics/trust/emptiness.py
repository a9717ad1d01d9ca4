"""Types that may have no value. To promise a value of one, without giving it, is to assume that there is one."""

from collections.abc import Iterable

from dafny_binding.semantics.names.members import fields, unfolded
from dafny_binding.semantics.names.resolution import field_type
from dafny_binding.semantics.names.signatures import (
    constructors,
    instantiation,
    self_type,
    signature,
    type_parameter,
    versions,
)
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.syntax import nodes as n

# Real types settle within a few dozen steps. One that does not is not known to have a value.
_MAX_STEPS = 2_000
_MAX_DEPTH = 40


def promises_unproved_value(symbol: Symbol) -> bool:
    """Whether a constant, or a result of a routine, has a type that may be empty even given the routine's inputs."""
    shape, owner = signature(symbol), symbol.owner
    given = list(shape.parameter_types)
    if symbol.kind == "const":
        promised = [field_type(symbol)]
    elif symbol.kind == "constructor":
        promised = [self_type(owner)] if owner else []
    else:
        promised = [shape.result] if symbol.is_function else list(shape.result_types)
    if owner and not symbol.is_static and symbol.kind != "constructor":
        given.append(self_type(owner))
    return _Search(symbol, given).any_empty(promised, ())


class _Search:
    def __init__(self, context: Symbol, given: list[Type]) -> None:
        self._context = context
        self._given = set(given)
        self._steps = 0

    def any_empty(self, types: Iterable[Type], within: tuple[Type, ...]) -> bool:
        return any(self._may_be_empty(found, within) for found in types)

    def _may_be_empty(self, found: Type, within: tuple[Type, ...]) -> bool:
        self._steps += 1
        if found in self._given or found.nullable:
            return False
        if self._steps > _MAX_STEPS or len(within) > _MAX_DEPTH:
            return True
        if found.is_parameter:
            parameter = type_parameter(self._context, found.name[1:])
            return parameter is not None and {"0", "00"}.isdisjoint(parameter.characteristics)
        if found.symbol is not None:
            return self._is_declared_empty(found, found.symbol, within)
        if found.name == "arrow":
            # A function can return its argument.
            *inputs, result = found.arguments
            return result not in inputs and self.any_empty([result], (*within, found))
        return found.name == "tuple" and self.any_empty(found.arguments, (*within, found))

    def _is_declared_empty(self, found: Type, symbol: Symbol, within: tuple[Type, ...]) -> bool:
        if found in within:
            # An object or a stream can hold itself. A datatype's value needs another way to start.
            return symbol.kind == "datatype"
        within, arguments = (*within, found), instantiation(found)
        for version in versions(symbol):
            if witness := getattr(version.declaration, "witness", None):
                return isinstance(witness, n.Wildcard)
        if cases := constructors(symbol):
            contents = ([held.substitute(arguments) for held in signature(case).parameter_types] for case in cases)
            return all(self.any_empty(types, within) for types in contents)
        if symbol.kind == "trait":
            # It may be that no type can keep its promises.
            return True
        if symbol.kind == "class":
            return self.any_empty([field_type(field).substitute(arguments) for field in fields(symbol)], within)
        return self.any_empty(filter(None, [unfolded(found)]), within)

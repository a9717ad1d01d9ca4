"""Type variables and unification.

Inference is forgiving: it never reports a mismatch, which is Dafny's job. Each walk over a type has a fixed amount of
fuel, since lets and synonyms can describe a type whose size is exponential in the text.
"""

from collections.abc import Callable

from dafny_binding.semantics.types.model import INT, UNKNOWN, Type

_FUEL = 64


class TypeVariable(Type):
    """A type that is still to be found. It never leaves `Resolution`."""

    __slots__ = ("default", "narrowed", "value")
    default: Type
    narrowed: Type | None
    """The subset type, such as `nat`, of a parameter that it was passed to."""
    value: Type | None

    __setattr__ = object.__setattr__
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, default: Type = UNKNOWN) -> None:
        self.name, self.arguments, self.symbol, self.nullable = "?", (), None, False  # type: ignore[misc]
        self.default, self.narrowed, self.value = default, None, None


def integer_literal() -> TypeVariable:
    """An integer literal may also be a bit-vector or a newtype."""
    return TypeVariable(INT)


def followed(found: Type) -> Type:
    """What a variable stands for so far."""
    end = found
    while isinstance(end, TypeVariable) and end.value is not None:
        end = end.value
    while isinstance(found, TypeVariable) and found.value is not None:
        following, found.value = found.value, end
        found = following
    return end


def is_open(found: Type) -> bool:
    return isinstance(followed(found), TypeVariable)


def unify(left: Type, right: Type, expand: Callable[[Type], Type]) -> None:
    """Makes two types agree as far as they can. `expand` sees through synonyms and subset types."""
    pending, fuel = [(left, right)], _FUEL
    while pending and fuel:
        fuel -= 1
        left, right = pending.pop()
        left, right = followed(left), followed(right)
        if left is right or left is UNKNOWN or right is UNKNOWN:
            continue
        if isinstance(right, TypeVariable) and not (isinstance(left, TypeVariable) and left.default is UNKNOWN):
            right.value = left
        elif isinstance(left, TypeVariable):
            left.value = right
        elif left.arguments or right.arguments:
            if left.name != right.name:
                left, right = expand(left), expand(right)
            if len(left.arguments) == len(right.arguments):
                pending += zip(left.arguments, right.arguments, strict=True)


def ground(found: Type) -> Type:
    """The type with no variables in it, or the unknown type if it is enormous."""
    found = followed(found)
    if not found.arguments:
        return found.default if isinstance(found, TypeVariable) else found
    return _ground(found, [_FUEL]) or UNKNOWN


def opened_up(declared: Type) -> Type:
    """A written type, with a variable for each type argument that was left out."""
    if not declared.arguments:
        return declared
    arguments = tuple([TypeVariable() if a is UNKNOWN else opened_up(a) for a in declared.arguments])
    return Type(declared.name, arguments, declared.symbol, declared.nullable)


def _ground(found: Type, fuel: list[int]) -> Type | None:
    found = followed(found)
    if isinstance(found, TypeVariable):
        return found.default
    if not found.arguments:
        return found
    fuel[0] -= len(found.arguments)
    arguments = []
    for argument in found.arguments:
        grounded = _ground(argument, fuel) if fuel[0] >= 0 else None
        if grounded is None:
            return None
        arguments.append(grounded)
    return Type(found.name, tuple(arguments), found.symbol, found.nullable)

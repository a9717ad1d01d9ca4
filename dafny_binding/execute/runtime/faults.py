"""The ways in which compiled code ends without a value.

What a well-typed program can do is raised on purpose, as one of the classes here. An ill-typed program can cause any
of Python's own errors, and so can a bug of ours, so whoever catches `FAULTS` calls `Machine.raise_if_bug`.
"""

from typing import NoReturn

ILL_TYPED = "an expression is not well typed"
OUT_OF_RANGE = "an index or a key is out of range"
DIVISION_BY_ZERO = "a division by zero"


class Undefined(Exception):
    """An expression has no value that the evaluator can find. The message says why."""


class IllFormed(Exception):
    """An operation was given operands on which it is not defined. The message says which."""


class MissingKey(IllFormed, KeyError):
    """A map was asked for a key that it lacks."""


class Unhashable(IllFormed):
    """The probe of a sweep was looked up in a table. It can still be compared with each key."""


class Exhausted(Exception):
    """A budget is spent. Unlike `Undefined`, no operator can recover from it."""


class Slot(int):
    """A variable's key in a frame. Its class tells the `KeyError` of a variable without a value from any other."""

    __slots__ = ()


FAULTS = (Undefined, IllFormed, LookupError, ArithmeticError, TypeError, ValueError, AttributeError)


def is_deliberate(error: Exception) -> bool:
    """Whether it stands for something that a well-typed program did."""
    if isinstance(error, Undefined | IllFormed):
        return True
    return isinstance(error, KeyError) and bool(error.args) and isinstance(error.args[0], Slot)


def reason_for(error: Exception) -> str:
    """Why there is no value, in words for the user."""
    if isinstance(error, Undefined | IllFormed):
        return str(error.args[0])
    return OUT_OF_RANGE if isinstance(error, LookupError) else ILL_TYPED


def refuse(*operands: object) -> NoReturn:
    """Stands for an operation that a kind of value does not have."""
    raise IllFormed(ILL_TYPED)

"""Types as values."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from attrs import frozen

from dafny_binding.semantics.symbols import Symbol

_SIZED = re.compile(r"bv(?P<width>[0-9]+)|array(?P<rank>[0-9]*)")


@frozen(repr=False, cache_hash=True)
class Type:
    """A resolved type. `name` is one of:

    - a built-in: `bool`, `int`, `nat`, `real`, `char`, `ORDINAL`, `bv8`, `seq`, `set`, `iset`, `multiset`, `map`,
      `imap`, `array`, `array2`, `object` (`string` is `seq<char>`);
    - `tuple`, or `arrow`, whose last argument is the result;
    - the name of the declaration in `symbol`;
    - `'T` for the type parameter `T`;
    - `?` for a type that could not be resolved or inferred.
    """

    name: str
    arguments: tuple[Type, ...] = ()
    symbol: Symbol | None = None
    nullable: bool = False

    @property
    def is_unknown(self) -> bool:
        return self.name == "?"

    @property
    def is_parameter(self) -> bool:
        return self.symbol is None and self.name[0] == "'"

    @property
    def width(self) -> int | None:
        """The number of bits, if this is a bit-vector."""
        return None if self.symbol else _width(self.name)

    @property
    def rank(self) -> int | None:
        """The number of dimensions, if this is an array."""
        return None if self.symbol else _rank(self.name)

    def argument(self, index: int) -> Type:
        return self.arguments[index] if index < len(self.arguments) else UNKNOWN

    def substitute(self, values: Mapping[str, Type]) -> Type:
        """Replaces type parameters. The keys are their names as types have them, such as `'T`."""
        if not self.arguments:
            return values.get(self.name, self) if self.symbol is None else self
        if not values:
            return self
        return Type(self.name, tuple([a.substitute(values) for a in self.arguments]), self.symbol, self.nullable)

    def __repr__(self) -> str:
        """As Dafny writes it, without qualifiers."""
        if self.name == "seq" and self.arguments == (CHAR,):
            return "string"
        arguments = [repr(argument) for argument in self.arguments]
        if self.symbol is None and self.name == "tuple":
            return f"({', '.join(arguments)})"
        if self.symbol is None and self.name == "arrow":
            return f"({', '.join(arguments[:-1])}) -> {arguments[-1]}"
        name = self.name.removeprefix("'") + ("?" if self.nullable else "")
        return f"{name}<{', '.join(arguments)}>" if arguments else name


UNKNOWN = Type("?")
BOOL = Type("bool")
INT = Type("int")
NAT = Type("nat")
REAL = Type("real")
CHAR = Type("char")
STRING = Type("seq", (CHAR,))
OBJECT = Type("object")


def arrow(parameters: tuple[Type, ...], result: Type) -> Type:
    return Type("arrow", (*parameters, result))


@lru_cache(maxsize=256)
def _width(name: str) -> int | None:
    sized = _SIZED.fullmatch(name)
    return int(sized["width"]) if sized and sized["width"] else None


@lru_cache(maxsize=256)
def _rank(name: str) -> int | None:
    sized = _SIZED.fullmatch(name)
    return int(sized["rank"] or 1) if sized and not sized["width"] else None

"""Imports lsprotocol in three fifths of the usual time, which is otherwise half of the server's start.

It defines over 500 attrs classes, and attrs compiles a `__repr__` and an `__eq__` for each that has none. Here they
share one of each, which behave the same.
"""

from importlib import import_module
from typing import Any

import attrs


def preload_protocol_types() -> None:
    """Call it before any thread starts, and before anything else imports lsprotocol."""
    define: Any = attrs.define

    def define_with_shared_methods(cls: type | None = None, **options: Any) -> Any:
        if cls is not None and not options:
            for name, method in (("__repr__", _repr), ("__eq__", _equals), ("__hash__", None)):
                if name not in vars(cls):
                    setattr(cls, name, method)
        return define(cls, **options)

    vars(attrs)["define"] = define_with_shared_methods
    try:
        import_module("lsprotocol.types")
    finally:
        attrs.define = define


def _repr(self: Any) -> str:
    fields = [f"{name}={value!r}" for name, value in attrs.asdict(self, recurse=False).items()]
    return f"{type(self).__name__}({', '.join(fields)})"


def _equals(self: Any, other: Any) -> Any:
    if type(other) is not type(self):
        return NotImplemented
    return attrs.astuple(self, recurse=False) == attrs.astuple(other, recurse=False)

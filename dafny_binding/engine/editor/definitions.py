"""The definitions that a postcondition binds to, for a reader."""

from pathlib import Path
from textwrap import dedent

from attrs import frozen

from dafny_binding.engine.report import line_of
from dafny_binding.semantics.components import ComponentFacts, Postcondition
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.symbols import Symbol

_MOST_DEFINITIONS = 3
_MOST_LINES = 12
_MOST_CHARACTERS = 1_500
_DEEPEST_INDENT = 200


@frozen
class Definition:
    """A spec function and the start of its text. It is `direct` if the clause names it, and not a function between."""

    name: str
    where: str
    text: str
    direct: bool


def definitions(facts: ComponentFacts, postcondition: Postcondition) -> list[Definition]:
    """The first few."""
    named = {use.symbol for use in resolution(facts.symbol).part(postcondition.placed.clause).uses}
    return [
        Definition(function.qualified_name, _where(function), _text(function), function in named)
        for function in postcondition.functions[:_MOST_DEFINITIONS]
    ]


def _where(function: Symbol) -> str:
    unit, line = function.unit, line_of(function)
    return f"{Path(unit.path).name}, line {line}" if unit.path and not unit.is_root else f"line {line}"


def _text(function: Symbol) -> str:
    column = function.unit.source.position(function.offset + function.declaration.start)[1]
    text = function.text()
    indented = " " * min(column, _DEEPEST_INDENT) + text[:_MOST_CHARACTERS].replace("\r\n", "\n")
    lines = dedent(indented).lstrip().split("\n")
    whole = len(lines) <= _MOST_LINES and len(text) <= _MOST_CHARACTERS
    return "\n".join(lines if whole else [*lines[:_MOST_LINES], "// ..."])

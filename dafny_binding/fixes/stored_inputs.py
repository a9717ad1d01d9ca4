"""The fix that promises what a body does with the inputs that its contract ignores."""

from collections import Counter

from dafny_binding.fixes import layout
from dafny_binding.phrases import excerpt
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.inputs import ignored_inputs
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.edits import Fix
from dafny_binding.syntax.fragments import one_line

_TITLE_CHARACTERS = 100


def stored_inputs_fix(symbol: Symbol) -> Fix | None:
    """`ensures f == x`, for each field of `this` that the body sets to such an input, outright and only once."""
    ignored, body = ignored_inputs(symbol), symbol.routine.body
    if ignored is None or not isinstance(body, n.Block):
        return None
    found = resolved(symbol)
    counts = Counter(found.target(place) for node in walk(body) if isinstance(node, n.Assign) for place in node.targets)
    stores = [step for step in body.statements if isinstance(step, n.Assign) and step.operator == ":="]
    equations = [
        f"{one_line(symbol.text(place))} == {symbol.text(value)}"
        for step in stores
        for place, value in zip(step.targets, step.values, strict=False)
        if found.target(value) in ignored.parameters and counts[found.target(place)] == 1 and _is_field(symbol, place)
    ]
    if not equations:
        return None
    clause = " && ".join(equations)
    change = layout.change(symbol.unit, layout.add_postconditions(symbol, [clause]))
    return Fix(f"Add `ensures {excerpt(clause, _TITLE_CHARACTERS)}` (from the body)", "ensures", (change,))


def _is_field(symbol: Symbol, place: n.Expr) -> bool:
    is_of_this = isinstance(place, n.Name) or (isinstance(place, n.Member) and isinstance(place.target, n.This))
    return is_of_this and isinstance(resolved(symbol).target(place), Symbol)

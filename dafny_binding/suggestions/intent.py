"""The evidence that an author meant a clause. Without it, a clause that fails is a bad guess and accuses nobody."""

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.naming import topic
from dafny_binding.semantics.names.signatures import postconditions, signature
from dafny_binding.semantics.pairing.spec import counterpart
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.suggestions.templates import Candidate
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.fragments import parse_expression
from dafny_binding.syntax.operators import sides


def was_meant(symbol: Symbol, candidate: Candidate) -> bool:
    """Whether it plainly applies one function to all of the routine's values, and that function is there for it.

    Such a function is named after the routine, or is in a paired spec that gives the routine no clause of its own.
    """
    if len(candidate.functions) != 1 or not _is_plain(symbol, candidate.text):
        return False
    if topic(symbol.name) and topic(symbol.name) == topic(candidate.functions[0].name):
        return True
    original = counterpart(symbol)
    is_left_open = original is None or not postconditions(original)
    return symbol.world.is_paired and is_left_open and not component(symbol).is_helper


def _is_plain(symbol: Symbol, text: str) -> bool:
    """Whether it is `P(x, r)` or `r == F(x)`, with every parameter and result. An array may be given as `a[..]`."""
    parsed, declared = parse_expression(text), signature(symbol)
    if parsed is None:
        return False
    nodes = [node for side in sides(parsed.expression) for node in walk(side)]
    names = {node.name for node in nodes if isinstance(node, n.Name)}
    is_whole = all(variable.name in names for variable in declared.parameters + declared.results)
    return is_whole and all(isinstance(node, n.Name | n.Call | n.Slice | n.Builtin) for node in nodes)

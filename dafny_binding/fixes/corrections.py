"""The fixes for a claim that Dafny reads otherwise than its author does, where what was meant is plain."""

from collections.abc import Iterator

from dafny_binding.fixes import layout
from dafny_binding.phrases import excerpt
from dafny_binding.rules.findings import Finding
from dafny_binding.rules.impossible_ensures import unread_state
from dafny_binding.rules.vacuous_clause import finding_for
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.claims import stated
from dafny_binding.semantics.vacuity.contracts import vacuity, vacuous_parts
from dafny_binding.semantics.vacuity.flow import Read, sources
from dafny_binding.semantics.vacuity.layout import Swallowed
from dafny_binding.semantics.vacuity.slips import ExistsImplies, OldReference, SelfComparison, self_comparisons
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit, Fix
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.precedence import CONJUNCT, needs_parentheses
from dafny_binding.syntax.printer import printed, rewritten


def corrections(symbol: Symbol, finding: Finding) -> Iterator[Fix]:
    """For a `vacuous-clause`, a `trivial-ensures` or an `impossible-ensures`."""
    if finding.code == "trivial-ensures":
        promised = [claim for claim in stated(symbol) if claim.keyword == "ensures" and claim.is_specification]
        yield from _primed(symbol, [slip for claim in promised for slip in self_comparisons(symbol, claim)])
        return
    if finding.code == "impossible-ensures":
        yield from _reads_this(symbol)
        return
    for part in vacuous_parts(symbol):
        if finding_for(symbol, part).place != finding.place:
            continue
        # A predicate that the `exists` calls may have other users, which mean the implication.
        if isinstance(part, ExistsImplies) and part.called is None:
            yield _conjunction(symbol, part.arrow)
        elif isinstance(part, OldReference):
            yield from _earlier_state(symbol, part)
        elif isinstance(part, SelfComparison):
            yield from _primed(symbol, [part])
        elif isinstance(part, Swallowed):
            title = f"Put brackets round `{excerpt(symbol.piece.text[part.start : part.end])}`"
            yield _fix(symbol, title, [Edit(part.start, part.start, "("), Edit(part.end, part.end, ")")])


def _fix(symbol: Symbol, title: str, edits: list[Edit]) -> Fix:
    """The edits have their offsets in the declaration's piece."""
    placed = [Edit(symbol.offset + edit.start, symbol.offset + edit.end, edit.text) for edit in edits]
    return Fix(title, "ensures", (layout.change(symbol.unit, *placed),), preferred=True)


def _conjunction(symbol: Symbol, arrow: n.Binary) -> Fix:
    """The condition goes first, since the claim may be well-formed only where it holds."""
    title = f"Write `&&` in place of `{arrow.operator}`"
    if arrow.operator == "<==":
        joined = printed(b.conjunction([one_line(symbol.text(side)) for side in (arrow.right, arrow.left)]))
        return _fix(symbol, title, [Edit(arrow.start, arrow.end, joined)])
    at = layout.token_offset(symbol.piece.text, "==>", arrow.left.end)
    edits = [Edit(at, at + len("==>"), "&&")]
    left, right = arrow.left, arrow.right
    if left.start == arrow.start and needs_parentheses(left, CONJUNCT):
        edits += [Edit(left.start, left.start, "("), Edit(left.end, left.end, ")")]
    if right.end == arrow.end and needs_parentheses(right, CONJUNCT._replace(following="")):
        edits += [Edit(right.start, right.start, "("), Edit(right.end, right.end, ")")]
    return _fix(symbol, title, edits)


def _earlier_state(symbol: Symbol, slip: OldReference) -> Iterator[Fix]:
    old, use = slip
    reference = one_line(symbol.text(old.operands[0]))
    if isinstance(use, n.Comparison):
        rank = representation(resolution(symbol).type_of(old)).rank
        meant = f"{reference}[..] == old({reference}[..])" if rank == 1 else f"unchanged({reference})"
    elif old in walk(use) and _is_timeless(symbol, use, old):
        moved = rewritten(symbol.piece.text, use, {old: b.tree(reference)})
        meant = f"old{f'@{old.label}' if old.label else ''}({moved})"
    else:
        return
    yield _fix(symbol, f"Write `{excerpt(meant)}`", [Edit(use.start, use.end, meant)])


def _is_timeless(symbol: Symbol, use: n.Expr, old: n.Builtin) -> bool:
    """Whether the indices and the other arguments mean the same under `old`."""
    beside = [child for node in walk(use) if old in walk(node) and node is not old for child in children(node)]
    others = [node for node in beside if isinstance(node, n.Expr) and old not in walk(node)]
    callee = use.callee if isinstance(use, n.Call) else None
    return not any(isinstance(found, Read) for node in others if node is not callee for found in sources(symbol, node))


def _primed(symbol: Symbol, slips: list[SelfComparison]) -> Iterator[Fix]:
    """`s.f == s.f` beside an `s'` has lost a prime. An order is left alone, since it could be meant either way."""
    declared = signature(symbol)
    types = dict(
        zip(declared.parameters + declared.results, declared.parameter_types + declared.result_types, strict=True)
    )
    named = {variable.name: variable for variable in types}
    edits, meant = [], []
    for claim in [slip.claim for slip in slips]:
        if not isinstance(claim, n.Comparison) or claim.operators != ("==",):
            continue
        left, right = claim.operands
        names = [node for node in walk(left) if isinstance(node, n.Name)]
        unprimed = []
        for name in names:
            variable, twin = resolution(symbol).target(name), named.get(name.name + "'")
            if twin and variable is named.get(name.name) and types[twin] == types[named[name.name]]:
                unprimed.append(name)
        # With both states on each side, or two pairs of them, nothing says which prime is missing.
        if len({name.name for name in unprimed}) == 1 and not any(name.name.endswith("'") for name in names):
            edits += [Edit(name.end, name.end, "'") for name in unprimed]
            primed: dict[n.Node, n.Expr] = {name: b.tree(name.name + "'") for name in unprimed}
            meant.append(f"{rewritten(symbol.piece.text, left, primed)} == {symbol.text(right)}")
    if meant:
        more = f", and {len(meant) - 1} more like it" if len(meant) > 1 else ""
        yield _fix(symbol, f"Write `{excerpt(meant[0])}`{more}", sorted(edits, key=lambda edit: edit.start))


def _reads_this(symbol: Symbol) -> Iterator[Fix]:
    unmet = vacuity(symbol).unmet
    function = unread_state(symbol, unmet) if unmet and not unmet.input else None
    if function and not function.is_static and function.unit.is_root:
        change = layout.change(function.unit, layout.add_clauses(function, ["reads this"]))
        yield Fix(f"Add `reads this` to `{function.name}`", "ensures", (change,), preferred=True)

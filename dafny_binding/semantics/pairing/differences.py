"""How a solution's declaration differs from its paired spec's."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dafny_binding.semantics.pairing.fingerprint import Shape, conjuncts, shape, signature_shape, type_parameter_tokens
from dafny_binding.semantics.pairing.spec import counterpart, is_hole, is_same_function, restates, spec_is_incomplete
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n


class Difference(NamedTuple):
    """One way in which `copy` says other or less than `original`.

    `added` is a node of the copy and `dropped` one of the original, each a whole clause where it can be:

    - `signature` or `definition`: neither is set. The original's header, or all of it, must be restored.
    - `requires`, `modifies` or `reads`: `added` must go.
    - `ensures`: `dropped` must come back. If `added` is set too, it stands where `dropped` did.
    """

    kind: Literal["signature", "definition", "requires", "modifies", "reads", "ensures"]
    copy: Symbol
    original: Symbol
    added: n.Node | None = None
    dropped: n.Node | None = None


@per_symbol
def differences(copy: Symbol) -> tuple[Difference, ...]:
    """Empty for a faithful copy, for what is not the spec's, and where either side could not be read."""
    original = counterpart(copy)
    if original is None or not restates(copy, original) or spec_is_incomplete(copy.world):
        return ()
    ours, theirs = copy.declaration, original.declaration
    if ours.damage == "header" or ours.__class__ is d.Declaration or copy.text() == original.text():
        return ()
    if isinstance(ours, d.Routine) and isinstance(theirs, d.Routine):
        return tuple(_routine_differences(copy, original))
    if ours.damage or (ours.__class__ is theirs.__class__ and _is_same_definition(copy, original)):
        return ()
    return (Difference("signature" if original.is_routine else "definition", copy, original),)


def changes_meaning(copy: Symbol) -> bool:
    """Whether a contract that mentions the declaration says something else than it does in the spec."""
    found = differences(copy)
    if not found or not (original := found[0].original).is_function or is_hole(original):
        return bool(found)
    return any(difference.kind != "ensures" for difference in found)


def _routine_differences(copy: Symbol, original: Symbol) -> Iterator[Difference]:
    ours, theirs = copy.routine, original.routine
    is_open = not original.is_function or is_hole(original)
    if (
        is_open
        and copy.piece.text[ours.start : ours.header_end] == original.piece.text[theirs.start : theirs.header_end]
    ):
        return
    is_renamed = bool(ours.results and theirs.results) and ours.results[0].name != theirs.results[0].name
    is_hidden = is_open and "ghost" in ours.modifiers and "ghost" not in theirs.modifiers
    if is_renamed or is_hidden or signature_shape(copy) != signature_shape(original):
        yield Difference("signature", copy, original)
        return
    if not is_open and not ours.damage and not is_same_function(copy, original):
        yield Difference("definition", copy, original)
        return
    for keyword in ("requires", "yield requires"):
        yield from (Difference("requires", copy, original, added) for added in _surplus(ours, theirs, keyword))
    for keyword in ("ensures", "yield ensures"):
        dropped, added = _surplus(theirs, ours, keyword), _surplus(ours, theirs, keyword)
        for index, claim in enumerate(dropped):
            yield Difference("ensures", copy, original, added[index] if len(added) == len(dropped) else None, claim)
    yield from (Difference("modifies", copy, original, entry) for entry in _wider(ours, theirs, "modifies"))
    if original.is_function and is_open:
        yield from (Difference("reads", copy, original, entry) for entry in _wider(ours, theirs, "reads"))


def _surplus(routine: d.Routine, other: d.Routine, keyword: str) -> list[n.Node]:
    """The clauses that the other routine lacks, or the conjuncts where it has part of a clause."""
    known = {shape(claim) for c in other.clauses if c.keyword == keyword for claim in conjuncts(c.expressions[0])}
    known.add(shape(n.Literal(0, 0, "bool", "true")))
    found: list[n.Node] = []
    for clause in routine.clauses:
        claims = conjuncts(clause.expressions[0]) if clause.keyword == keyword else []
        lacking = [claim for claim in claims if shape(claim) not in known]
        found += [clause] if lacking and len(lacking) == len(claims) else lacking
    return found


def _wider(routine: d.Routine, other: d.Routine, keyword: str) -> list[n.Expr]:
    allowed = {_entry_shape(entry) for entry in _entries(other, keyword)}
    if (shape(n.Wildcard(0, 0)), None) in allowed:
        return []
    found = [(entry, _entry_shape(entry)) for entry in _entries(routine, keyword)]
    return [entry for entry, (holder, field) in found if allowed.isdisjoint([(holder, field), (holder, None)])]


def _entries(routine: d.Routine, keyword: str) -> Iterator[n.Expr]:
    for clause in routine.clauses:
        if clause.keyword == keyword:
            for entry in clause.expressions:
                yield from entry.items if isinstance(entry, n.Display) else (entry,)


def _entry_shape(entry: n.Expr) -> tuple[Shape, str | None]:
    if isinstance(entry, n.FieldFrame):
        return shape(entry.target or n.This(0, 0)), entry.field
    return shape(entry), None


def _is_same_definition(copy: Symbol, original: Symbol) -> bool:
    ours, theirs = copy.declaration, original.declaration
    if isinstance(ours, d.Field) and isinstance(theirs, d.Field):
        is_same_type = shape(ours.type) == shape(theirs.type) or (
            bool(theirs.value) and None in (ours.type, theirs.type)
        )
        is_same_value = theirs.value is None or shape(ours.value) == shape(theirs.value)
        return (ours.kind, copy.is_static) == (theirs.kind, original.is_static) and is_same_type and is_same_value
    if isinstance(ours, d.TypeDeclaration) and isinstance(theirs, d.TypeDeclaration):
        is_abstract = theirs.kind == "type" and not (theirs.base or theirs.variable)
        return is_abstract or _type_shape(copy, ours) == _type_shape(original, theirs)
    if isinstance(ours, d.Import) and isinstance(theirs, d.Import):
        return ours.path == theirs.path
    return True


def _type_shape(symbol: Symbol, declaration: d.TypeDeclaration) -> Shape:
    definition = shape(declaration.base, declaration.variable, declaration.constraint, *declaration.constructors)
    is_automatic = declaration.attribute("autocontracts", "@AutoContracts") is not None
    return declaration.kind, is_automatic, type_parameter_tokens(symbol), shape(*declaration.parents), definition

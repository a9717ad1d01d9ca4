"""How a solution's declaration differs from its paired spec's."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dafny_binding.semantics.names.signatures import postconditions
from dafny_binding.semantics.pairing.code import gives_code, has_same_code
from dafny_binding.semantics.pairing.fingerprint import Shape, claim_shapes, shape, shape_in, type_parameter_tokens
from dafny_binding.semantics.pairing.spec import (
    claims,
    counterpart,
    has_same_signature,
    is_hole,
    is_same_function,
    restates,
    spec_is_incomplete,
)
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts


class SpecDifference(NamedTuple):
    """One way in which `copy` says other or less than `original`.

    `added` is a node of the copy and `dropped` one of the original, each a whole clause where it can be:

    - `signature` or `definition`: neither is set. The original's header, or all of it, must be restored.
    - `requires`, `modifies` or `reads`: `added` must go.
    - `ensures`: `dropped` must come back. If `added` is set too, it stands where `dropped` did.
    - `code`: neither is set. The original's body must be restored, to which a proof may be added.
    """

    kind: Literal["signature", "definition", "requires", "modifies", "reads", "ensures", "code"]
    copy: Symbol
    original: Symbol
    added: n.Node | None = None
    dropped: n.Node | None = None


@per_symbol
def differences(copy: Symbol) -> tuple[SpecDifference, ...]:
    """Empty for a faithful copy, for what is not the spec's, and where either side could not be read."""
    original = counterpart(copy)
    if original is None or not restates(copy, original) or spec_is_incomplete(copy.world):
        return ()
    ours, theirs = copy.declaration, original.declaration
    if ours.damage == "header" or ours.__class__ is d.Declaration or copy.text() == original.text():
        return ()
    if isinstance(ours, d.Routine) and isinstance(theirs, d.Routine):
        found = tuple(_header_differences(copy, original))
        is_comparable = (
            ours.body and not ours.damage and not any(one.kind in ("signature", "definition") for one in found)
        )
        if is_comparable and gives_code(original) and not has_same_code(copy, original):
            return (*found, SpecDifference("code", copy, original))
        return found
    if ours.damage or (ours.__class__ is theirs.__class__ and _is_same_definition(copy, original)):
        return ()
    return (SpecDifference("signature" if original.is_routine else "definition", copy, original),)


def changes_meaning(copy: Symbol) -> bool:
    """Whether a contract that mentions the declaration says something else than it does in the spec."""
    found = differences(copy)
    if not found or not (original := found[0].original).is_function or is_hole(original):
        return bool(found)
    return any(difference.kind not in ("ensures", "code") for difference in found)


def added_claims(symbol: Symbol) -> list[n.Expr]:
    """The conjuncts of a routine's own postconditions that the spec does not have."""
    original = counterpart(symbol)
    written = [placed.clause.expressions[0] for placed in postconditions(symbol) if placed.owner is symbol]
    parts = [part for claim in written for part in conjuncts(claim)]
    if original is None or not original.is_routine:
        return parts
    return [part for part in parts if not is_claimed_by(original, "ensures", symbol, part)]


def is_claimed_by(routine: Symbol, keyword: str, holder: Symbol, claim: n.Expr) -> bool:
    """Whether a routine's clauses with this keyword say all that a claim of its other version, `holder`, does.

    This is the one place where a changed clause is judged.
    """
    return claim_shapes(holder, claim) <= claims(routine, keyword)


def _header_differences(copy: Symbol, original: Symbol) -> Iterator[SpecDifference]:
    ours, theirs = copy.routine, original.routine
    is_open = not original.is_function or is_hole(original)
    if (
        is_open
        and copy.piece.text[ours.start : ours.header_end] == original.piece.text[theirs.start : theirs.header_end]
    ):
        return
    is_renamed = bool(ours.results and theirs.results) and ours.results[0].name != theirs.results[0].name
    is_hidden = is_open and "ghost" in ours.modifiers and "ghost" not in theirs.modifiers
    if is_renamed or is_hidden or not has_same_signature(copy, original):
        yield SpecDifference("signature", copy, original)
        return
    if not is_open and not ours.damage and not is_same_function(copy, original):
        yield SpecDifference("definition", copy, original)
        return
    for keyword in ("requires", "yield requires"):
        yield from (SpecDifference("requires", copy, original, added) for added in _surplus(copy, original, keyword))
    for keyword in ("ensures", "yield ensures"):
        dropped, added = _surplus(original, copy, keyword), _surplus(copy, original, keyword)
        for index, claim in enumerate(dropped):
            yield SpecDifference("ensures", copy, original, added[index] if len(added) == len(dropped) else None, claim)
    yield from (SpecDifference("modifies", copy, original, entry) for entry in _wider(ours, theirs, "modifies"))
    if original.is_function and is_open:
        yield from (SpecDifference("reads", copy, original, entry) for entry in _wider(ours, theirs, "reads"))


def _surplus(routine: Symbol, other: Symbol, keyword: str) -> list[n.Node]:
    """The clauses that the other routine lacks, or the conjuncts where it has part of a clause."""
    found: list[n.Node] = []
    for clause in routine.routine.clauses:
        parts = conjuncts(clause.expressions[0]) if clause.keyword == keyword else []
        lacking = [part for part in parts if not is_claimed_by(other, keyword, routine, part)]
        found += [clause] if lacking and len(lacking) == len(parts) else lacking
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
    if isinstance(ours, d.Module) and isinstance(theirs, d.Module):
        return ours.refines == theirs.refines or not theirs.refines
    return True


def _type_shape(symbol: Symbol, declaration: d.TypeDeclaration) -> Shape:
    base = declaration.variable.type if declaration.variable else None
    definition = shape_in(symbol, declaration.base, base, declaration.constraint, *declaration.constructors)
    is_automatic = declaration.attribute("autocontracts", "@AutoContracts") is not None
    return declaration.kind, is_automatic, type_parameter_tokens(symbol), shape(*declaration.parents), definition

"""Which declarations are the spec's."""

from collections.abc import Hashable

from dafny_binding.semantics.names.modules import is_abstract
from dafny_binding.semantics.names.signatures import implementation, versions
from dafny_binding.semantics.pairing.fingerprint import claim_shapes, shape_in, signature_shape
from dafny_binding.semantics.symbols import Symbol, per_symbol, preferred
from dafny_binding.semantics.world import World
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk


def counterpart(symbol: Symbol) -> Symbol | None:
    """The paired spec's declaration that has this name or that this one refines. In the spec, it is itself."""
    if symbol.unit.is_spec:
        return symbol
    if symbol.world.spec is None:
        return None
    for version in versions(symbol):
        if found := preferred([other for other in version.parent.members.get(symbol.name, ()) if other.unit.is_spec]):
            return found
    return None


def restates(symbol: Symbol, original: Symbol) -> bool:
    """Whether a declaration is a copy of its counterpart, and not that very one or a refinement of it."""
    return symbol is not original and symbol.parent is original.parent


@per_symbol
def is_spec_function(symbol: Symbol) -> bool:
    if not symbol.is_function:
        return False
    world = symbol.world
    if world.spec_names is not None:
        return symbol.name in world.spec_names or symbol.qualified_name in world.spec_names
    if world.spec is None:
        return True
    original = counterpart(symbol)
    return original is not None and original.is_function and is_same_function(symbol, original)


def spec_is_incomplete(world: World) -> bool:
    """Whether the paired spec may declare more than could be read."""
    spec = world.spec
    return spec is not None and bool(spec.problems or any(file.source.faults for file in spec.files))


@per_symbol
def is_hole(symbol: Symbol) -> bool:
    """Whether a routine, taken as the spec's, is left for the solution to fill."""
    if not symbol.is_routine or symbol.routine.damage or is_declared_assumption(symbol) or is_abstract_member(symbol):
        return False
    body = symbol.routine.body
    if body is None:
        return implementation(symbol) is None
    return "assume" in symbol.piece.words and any(map(assumes_false, walk(body)))


def is_placeholder(symbol: Symbol) -> bool:
    """Whether a method or a lemma, taken as the spec's, has an empty body, which leaves the work to the solution."""
    body = symbol.routine.body if symbol.kind in ("method", "lemma") and symbol.is_routine else None
    return isinstance(body, n.Block) and not body.statements and not is_abstract_member(symbol)


def fills_hole(symbol: Symbol) -> bool:
    original = counterpart(symbol)
    return original is not None and original is not symbol and is_hole(original)


def is_same_function(copy: Symbol, original: Symbol) -> bool:
    """Whether what gives a function its meaning is the same. Proof annotations and a filled hole play no part."""
    if copy is original or copy.text() == original.text():
        return True
    if copy.declaration.damage or original.declaration.damage or not has_same_signature(copy, original):
        return False
    ours, theirs = claims(copy, "requires"), claims(original, "requires")
    if is_hole(original):
        return ours <= theirs
    return ours == theirs and shape_in(copy, copy.routine.body) == shape_in(original, original.routine.body)


def has_same_signature(copy: Symbol, original: Symbol) -> bool:
    """A definition may rename its parameters, unless an argument that is given by name could go to another one."""
    ours, theirs = ([parameter.name for parameter in symbol.routine.parameters] for symbol in (copy, original))
    is_definition = original.is_function and original.routine.body is not None and not is_hole(original)
    by_position = is_definition and all(new == old or new not in theirs for new, old in zip(ours, theirs, strict=False))
    return signature_shape(copy, by_position=by_position) == signature_shape(original, by_position=by_position)


def claims(symbol: Symbol, keyword: str) -> set[Hashable]:
    """The shapes of all that a routine's own clauses with this keyword claim."""
    written = [clause.expressions[0] for clause in symbol.routine.clauses if clause.keyword == keyword]
    return {found for claim in written for found in claim_shapes(symbol, claim)}


def is_declared_assumption(symbol: Symbol) -> bool:
    return is_declared_axiom(symbol) or symbol.declaration.attribute("extern", "@Extern") is not None


def is_declared_axiom(symbol: Symbol) -> bool:
    """By an attribute of its own or, if it has no body, by one on each `ensures`."""
    if symbol.declaration.attribute("axiom", "@Axiom"):
        return True
    if not symbol.is_routine or symbol.routine.body_start is not None:
        return False
    ensures = [clause for clause in symbol.routine.clauses if clause.keyword == "ensures"]
    return bool(ensures) and all(any(mark.name == "axiom" for mark in clause.attributes) for clause in ensures)


def is_abstract_member(symbol: Symbol) -> bool:
    """Whether a declaration may lack a body by design."""
    owner = symbol.owner
    return (owner is not None and owner.kind == "trait") or is_abstract(symbol.parent.module)


def assumes_false(node: n.Node) -> bool:
    if not isinstance(node, n.Claim) or node.keyword != "assume":
        return False
    return isinstance(node.condition, n.Literal) and node.condition.text == "false"

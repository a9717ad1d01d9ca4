"""Which declarations are the spec's."""

from dafny_binding.semantics.names.modules import is_abstract
from dafny_binding.semantics.names.signatures import implementation, versions
from dafny_binding.semantics.pairing.fingerprint import Shape, conjuncts, shape, signature_shape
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


def fills_hole(symbol: Symbol) -> bool:
    original = counterpart(symbol)
    return original is not None and original is not symbol and is_hole(original)


def is_same_function(copy: Symbol, original: Symbol) -> bool:
    """Whether the tokens that give a function its meaning are equal. Proof annotations and a filled hole are not."""
    if copy is original or copy.text() == original.text():
        return True
    if copy.declaration.damage or original.declaration.damage or signature_shape(copy) != signature_shape(original):
        return False
    if is_hole(original):
        return _domain(copy) <= _domain(original)
    return _domain(copy) == _domain(original) and shape(copy.routine.body) == shape(original.routine.body)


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


def _domain(symbol: Symbol) -> set[Shape]:
    preconditions = [clause.expressions[0] for clause in symbol.routine.clauses if clause.keyword == "requires"]
    return {shape(claim) for precondition in preconditions for claim in conjuncts(precondition)}

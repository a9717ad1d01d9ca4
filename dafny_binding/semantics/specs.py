"""Which declarations are the spec's."""

from dafny_binding.semantics.modules import is_abstract
from dafny_binding.semantics.symbols import Symbol, per_symbol, preferred
from dafny_binding.semantics.world import World
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts, walk


def counterpart(symbol: Symbol) -> Symbol | None:
    """The paired spec's declaration of this name, which in one of the spec's own files is the symbol itself."""
    if symbol.unit.is_spec:
        return symbol
    return preferred([other for other in symbol.parent.members.get(symbol.name, ()) if other.unit.is_spec])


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
    if (
        not symbol.is_routine
        or symbol.routine.damage
        or symbol.routine.attribute("axiom", "extern", "@Axiom", "@Extern")
    ):
        return False
    owner = symbol.owner
    if (owner and owner.kind == "trait") or is_abstract(symbol.parent.module):
        return False
    body = symbol.routine.body
    return body is None or ("assume" in symbol.piece.words and any(map(_assumes_false, walk(body))))


def fills_hole(symbol: Symbol) -> bool:
    original = counterpart(symbol)
    return original is not None and original is not symbol and is_hole(original)


def is_same_function(copy: Symbol, original: Symbol) -> bool:
    """Whether the tokens that give a function its meaning are equal. Proof annotations and a filled hole are not."""
    if copy is original or copy.text() == original.text():
        return True
    if copy.declaration.damage or original.declaration.damage:
        return False
    return _header(copy) == _header(original) and (is_hole(original) or _body(copy) == _body(original))


def tokens(symbol: Symbol, start: int, end: int) -> list[str]:
    return token_texts(symbol.piece.text[start:end])


def meaningful_tokens(symbol: Symbol, node: n.Node) -> list[str]:
    """The tokens of an expression, without assertions, lemma calls and attributes."""
    skipped = [inner for inner in walk(node) if isinstance(inner, n.Attribute)]
    steps = [step for inner in walk(node) if isinstance(inner, n.Let) for step in inner.steps if _is_annotation(step)]
    found, position = [], node.start
    for annotation in sorted([*skipped, *steps], key=lambda inner: inner.start):
        if annotation.start >= position:
            found += tokens(symbol, position, annotation.start)
            position = annotation.end
    return found + tokens(symbol, position, node.end)


def _is_annotation(step: n.Stmt) -> bool:
    return not isinstance(step, n.VarDecl | n.Assign) and not (isinstance(step, n.Claim) and step.keyword != "assert")


def _header(symbol: Symbol) -> list[list[str]]:
    routine = symbol.routine
    domain = [meaningful_tokens(symbol, c.expressions[0]) for c in routine.clauses if c.keyword == "requires"]
    return [tokens(symbol, routine.name_end, routine.signature_end), *domain]


def _body(symbol: Symbol) -> list[str] | None:
    body = symbol.routine.body
    return None if body is None else meaningful_tokens(symbol, body)


def _assumes_false(node: n.Node) -> bool:
    if not isinstance(node, n.Claim) or node.keyword != "assume":
        return False
    return isinstance(node.condition, n.Literal) and node.condition.text == "false"

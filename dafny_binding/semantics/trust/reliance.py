"""The assumptions on which a routine's proof rests: its own, and those of all that it uses."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from dafny_binding.semantics.names.mentions import declared_types, local_types, mentions
from dafny_binding.semantics.names.modules import is_abstract, lineage
from dafny_binding.semantics.names.reach import Edge, Mark, Route, routes
from dafny_binding.semantics.names.signatures import implementation, postconditions, versions
from dafny_binding.semantics.pairing.fingerprint import shape, signature_shape
from dafny_binding.semantics.pairing.spec import counterpart, is_declared_assumption, is_hole, restates
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.trust.assumptions import BENIGN, Assumption, assumptions
from dafny_binding.semantics.world import World
from dafny_binding.syntax import nodes as n

_MAX_ROUNDS = 16
_MAX_SIFTED_AFTER_EDIT = 300
_CALLED_BY_FAILURE_UPDATE = frozenset({"IsFailure", "PropagateFailure", "Extract"})


def relied_on(symbol: Symbol, trusted: tuple[str, ...] = ()) -> list[Route[Assumption]]:
    """The shortest route to each assumption, nearest first. A mark's `group` is why it is acceptable (`spec`,
    `configuration` or `benign`), or None."""
    if _leads(symbol.world) == set():
        return []
    # Callers repeat a `decreases *`, and each is told of its own.
    local = [_mark(assumption, trusted) for assumption in assumptions(symbol) if assumption.kind == "may-diverge"]
    found = routes(symbol, (relied_on, trusted), _edges, partial(_marks, trusted))
    return [Route(mark, None, None, 0) for mark in local] + found


def _marks(trusted: tuple[str, ...], symbol: Symbol) -> list[Mark[Assumption]]:
    found = [assumption for assumption in assumptions(symbol) if assumption.kind != "may-diverge"]
    return [_mark(assumption, trusted) for assumption in (*found, *_inherited_gaps(symbol))]


def _mark(assumption: Assumption, trusted: tuple[str, ...]) -> Mark[Assumption]:
    kind, symbol, holder, node = assumption
    excuse = None
    if any(
        fnmatchcase(name, pattern) for pattern in trusted for name in (symbol.qualified_name, holder.qualified_name)
    ):
        excuse = "configuration"
    elif kind in BENIGN:
        excuse = "benign"
    elif _is_declared_by_spec(assumption):
        excuse = "spec"
    if kind == "only-elsewhere":
        return Mark((f"{{:only}} {holder.unit.rank}", 0), excuse, assumption)
    return Mark((holder.qualified_name, node.start - holder.declaration.start if node else -1), excuse, assumption)


def _is_declared_by_spec(assumption: Assumption) -> bool:
    """An axiom that the solution has made stronger is no longer the spec's."""
    kind, symbol, holder, node = assumption
    original = counterpart(holder)
    if original is None or kind in ("hole", "only-elsewhere"):
        return False
    if is_declared_assumption(original):
        return original is holder or (symbol.is_routine and original.is_routine and _claims_no_more(holder))
    return isinstance(node, n.Claim) and shape(node) in _explicit_axioms(original) and _is_same_text(holder)


@per_symbol
def _claims_no_more(copy: Symbol) -> bool:
    def contract(symbol: Symbol, keyword: str) -> set[object]:
        return {shape(*clause.expressions) for clause in symbol.routine.clauses if clause.keyword == keyword}

    original = counterpart(copy)
    assert original is not None
    if not restates(copy, original):
        return not contract(copy, "ensures")
    return (
        signature_shape(copy) == signature_shape(original)
        and contract(copy, "ensures") <= contract(original, "ensures")
        and contract(copy, "requires") >= contract(original, "requires")
    )


@per_symbol
def _explicit_axioms(original: Symbol) -> frozenset[object]:
    claims = [found.node for found in assumptions(original) if found.kind == "assume" and not is_hole(original)]
    marked = [c for c in claims if isinstance(c, n.Claim) and any(a.name == "axiom" for a in c.attributes)]
    return frozenset(map(shape, marked))


@per_symbol
def _is_same_text(copy: Symbol) -> bool:
    original = counterpart(copy)
    if original is None or not (copy.is_routine and original.is_routine):
        return original is copy
    return shape(copy.routine.body) == shape(original.routine.body)


def _inherited_gaps(symbol: Symbol) -> Iterator[Assumption]:
    """What a concrete module inherits without a body, and uses, nobody proves."""
    module = symbol.parent.module
    ancestors = lineage(module)[1:]
    if ancestors and not is_abstract(module):
        for _, _, used in _edges(symbol):
            if used.parent in ancestors and _is_left_to_refinement(used) and not assumptions(used):
                yield Assumption("no-body", used, used)


def _is_left_to_refinement(symbol: Symbol) -> bool:
    if not symbol.is_routine or symbol.routine.body_start is not None or symbol.routine.damage:
        return False
    return is_abstract(symbol.parent) and bool(postconditions(symbol)) and implementation(symbol) is None


def _edges(symbol: Symbol) -> list[Edge]:
    names = _leads(symbol.world)
    if names is not None and all(names.isdisjoint(version.piece.words) for version in versions(symbol)):
        return []
    return mentions(symbol) + declared_types(symbol) + local_types(symbol)


def _leads(world: World) -> set[str] | None:
    """Words of which a declaration must have one to reach an assumption, or None if finding them is not worth it.

    Most programs assume little, and this spares them the resolution of their bodies. After an edit to a large program,
    resolving the few declarations that it touched is cheaper than sifting them all again.
    """
    if _leads not in world.memo:
        is_large = sum([len(unit.symbols) for unit in world.units]) > _MAX_SIFTED_AFTER_EDIT
        world.memo[_leads] = None if is_large and _leads in world.links else _find_leads(world)
        world.links[_leads] = True
    found: set[str] | None = world.memo[_leads]
    return found


def _find_leads(world: World) -> set[str] | None:
    visible: list[Symbol] = []
    for unit in world.units:
        symbols = unit.symbols.values()
        visible += [s for s in symbols if s.parent.member(s.name) is s] if unit.is_fallback else symbols
    reached = [symbol for symbol in visible if assumptions(symbol)]
    for symbol in visible:
        is_refinement = bool(getattr(symbol.declaration, "refines", ()))
        if symbol.scope and is_refinement and not is_abstract(symbol.scope):
            members = {member.name: member for scope in reversed(lineage(symbol.scope)) for member in scope.symbols()}
            reached += filter(_is_left_to_refinement, members.values())
    names: set[str] = set()
    for _ in range(_MAX_ROUNDS):
        fresh = {word for symbol in reached for word in _spellings(symbol)} - names
        if not fresh:
            return names
        names |= fresh
        reached = [symbol for symbol in visible if not fresh.isdisjoint(symbol.piece.words)]
    return None


def _spellings(symbol: Symbol) -> Iterator[str]:
    yield symbol.name
    if symbol.kind == "constructor":
        yield "new"
    if symbol.name in _CALLED_BY_FAILURE_UPDATE:
        yield ":-"
    yield from (constructor.name for constructor in symbol.constructors)

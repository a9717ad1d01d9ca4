"""The fix that moves inline postconditions into a named predicate, beside the routine or in the paired spec."""

from collections.abc import Iterator
from pathlib import PurePath

from dafny_binding.fixes import effects, layout
from dafny_binding.fixes.predicates import Predicate, predicate
from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.lookup import lookup, lookup_type
from dafny_binding.semantics.names.members import find_member
from dafny_binding.semantics.names.modules import ModuleView, opened
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import resolve_type, self_type
from dafny_binding.semantics.pairing.differences import differences
from dafny_binding.semantics.pairing.spec import counterpart, spec_is_incomplete
from dafny_binding.semantics.symbols import Scope, Symbol, Unit
from dafny_binding.semantics.world import World
from dafny_binding.suggestions.expressions import canonical
from dafny_binding.suggestions.spellings import export_sets, named_modules
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.edits import Change, Edit, Fix
from dafny_binding.syntax.operators import conjuncts


def extract_fix(symbol: Symbol, *, legacy: bool = False) -> Fix | None:
    """The fix, if there is one. With a paired spec it writes there: the solution's own predicate would bind nothing."""
    world, moved = symbol.world, _movable(symbol)
    if not moved or symbol.routine.inherits_signature or symbol.routine.damage == "header" or world.spec_names:
        return None
    if symbol.kind == "iterator":
        # Its clauses speak of members of the iterator object, which exist nowhere else.
        return None
    if export_sets(symbol):
        # Whether the module should export the new predicate as well is for its author to say.
        return None
    made = predicate(symbol, [clause.expressions[0] for clause in moved], legacy=legacy or _is_version_3(symbol))
    if made is None:
        return None
    name = _name(symbol)
    what = "postconditions" if len(moved) > 1 else "postcondition"
    title = f"Move the {what} into a new predicate `{name}`"
    if world.spec is None or symbol.unit.is_spec:
        edits = [_declared_before(symbol, made, name), *_replaced(symbol, moved, made.call(name))]
        return Fix(title, "extract", (layout.change(symbol.unit, *edits),))
    changes = None if spec_is_incomplete(world) else _into_spec(symbol, moved, made, name)
    if changes is None:
        return None
    return Fix(f"{title} in the spec, {PurePath(changes[1].path or 'untitled').name}", "extract", changes)


def _movable(symbol: Symbol) -> list[n.Clause]:
    """The clauses to move. Those only about framing stay, as do a constructor's two-state ones: its object is new."""
    found = []
    for postcondition in component(symbol).postconditions:
        owner, clause = postcondition.placed
        claim = clause.expressions[0]
        is_framing = all(isinstance(p, n.Builtin) and p.name in ("fresh", "unchanged") for p in conjuncts(claim))
        stays = is_framing or (symbol.kind == "constructor" and effects.has_two_states(symbol, claim))
        if (
            owner is symbol
            and clause.keyword == "ensures"
            and not (stays or postcondition.doubtful or clause.attributes)
        ):
            found.append(clause)
    return found


def _name(symbol: Symbol) -> str:
    base = "Init" if symbol.name == "_ctor" else symbol.name
    wanted = f"{base}_spec" if "_" in base else f"{base}Spec"
    views = [view for _, view in named_modules(symbol.parent.module)]
    for name in (wanted, *[f"{wanted}{number}" for number in range(2, 1_000)]):
        is_member = symbol.owner is not None and find_member(self_type(symbol.owner), name)
        is_declared = lookup(symbol.parent.module, name) or any(view.scope.member(name) for view in views)
        if not (is_member or is_declared or name in symbol.piece.words):
            break
    return name


def _declared_before(anchor: Symbol, made: Predicate, name: str) -> Edit:
    return layout.add_before(anchor, made.lines(name, layout.indent_step(anchor)))


def _replaced(symbol: Symbol, moved: list[n.Clause], call: str) -> Iterator[Edit]:
    first, *others = moved
    yield layout.replace(symbol, first.start, first.end, [f"ensures {call}"])
    yield from layout.apart([layout.remove(symbol, clause) for clause in others])


def _into_spec(symbol: Symbol, moved: list[n.Clause], made: Predicate, name: str) -> tuple[Change, Change] | None:
    """The change to the solution, then that to the spec."""
    world, original = symbol.world, counterpart(symbol)
    home = next((found for found in _homes(symbol) if _reads_alike(symbol, made, found[0])), None)
    if home is None or (original is not None and (differences(symbol) or original.parent is not symbol.parent)):
        return None
    scope, qualifier = home
    call = made.call(qualifier + name)
    anchor = original or _first_in(scope, is_spec=True)
    if anchor is None or (original is None and scope is world.scope):
        spec = _main_spec(world)
        declaration = layout.add_at_end(spec, made.lines(name, layout.indent_step(symbol)))
    else:
        spec, declaration = anchor.unit, _declared_before(anchor, made, name)
    ours, theirs = list(_replaced(symbol, moved, call)), [declaration]
    if original is not None and (shared := _movable(original)):
        # The solution may not drop the spec's clauses, so the spec's own routine changes with it.
        if _claims(original, shared) != _claims(symbol, moved):
            return None
        theirs += _replaced(original, shared, call)
    copy = symbol if scope is symbol.parent else _first_in(scope, is_spec=False)
    if copy is not None and spec.is_fallback and _is_copied(world):
        ours.append(_declared_before(copy, made, name))
    return layout.change(symbol.unit, *ours), layout.change(spec, *theirs)


def _homes(symbol: Symbol) -> Iterator[tuple[Scope, str]]:
    """The scopes of the spec that the routine can see into, with the qualifier that it then needs."""
    own, module = symbol.parent, symbol.parent.module
    if own.parent is None or _first_in(own, is_spec=True):
        yield own, ""
    elif not own.is_type:
        views = [("", view) for view in opened(module)] + [(f"{path}.", view) for path, view in named_modules(module)]
        yield from ((v.scope, path) for path, v in views if v.provided is None and _first_in(v.scope, is_spec=True))


def _reads_alike(symbol: Symbol, made: Predicate, home: Scope) -> bool:
    """Whether every name in the predicate is the spec's, and means there what it does in the routine."""
    found = resolution(symbol)
    for node in (node for part in made.parts for node in walk(part)):
        target = resolve_type(symbol, node).symbol if isinstance(node, n.TypeName) else found.target(node)
        if isinstance(target, ModuleView) and home is not symbol.parent:
            return False
        if not isinstance(target, Symbol) or target is symbol:
            continue
        if counterpart(target.owner if target.owner and target in target.owner.constructors else target) is None:
            return False
        if home is not symbol.parent and isinstance(node, n.Name | n.TypeName):
            is_qualified = isinstance(node, n.TypeName) and node.qualifier is not None
            if is_qualified or (lookup if isinstance(node, n.Name) else lookup_type)(home, node.name) is not target:
                return False
    return True


def _claims(symbol: Symbol, clauses: list[n.Clause]) -> set[tuple[str, ...]]:
    return {canonical(symbol.text(part)) for clause in clauses for part in conjuncts(clause.expressions[0])}


def _first_in(scope: Scope, *, is_spec: bool) -> Symbol | None:
    members = (member for same in scope.members.values() for member in same if member.kind != "import")
    found = [member for member in members if (member.unit.is_spec if is_spec else member.unit.is_root)]
    return min(found, key=lambda member: (member.unit.rank, member.offset + member.declaration.start), default=None)


def _main_spec(world: World) -> Unit:
    return next(unit for unit in world.units if world.spec and unit.is_spec and unit.source is world.spec.root.source)


def _is_copied(world: World) -> bool:
    """Whether the solution has its own copy of each function of the spec, and so is meant to be verified alone."""
    functions = [symbol for symbol in _main_spec(world).symbols.values() if symbol.is_function]
    return all(any(other.unit.is_root for other in f.parent.members[f.name]) for f in functions if f.name)


def _is_version_3(symbol: Symbol) -> bool:
    for header in (scope.header for scope in symbol.parent.outwards()):
        option = header and header.declaration.attribute("options", "@Options")
        if header and option and "syntax" in (text := header.text(option).lower()):
            return "3" in text and "3to4" not in text
    return any("compiled" in other.declaration.modifiers for other in symbol.world.symbols())

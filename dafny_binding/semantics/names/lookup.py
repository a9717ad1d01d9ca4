"""What a name means in a module, in Dafny's order of precedence."""

from collections.abc import Callable, Sequence

from dafny_binding.semantics.names.modules import ModuleView, imported, lineage, opened, opened_positions, submodule
from dafny_binding.semantics.symbols import Scope, Symbol, precedence, until_edit

_TYPE_KINDS = frozenset({"class", "trait", "datatype", "codatatype", "newtype", "type", "iterator"})

_Finder = Callable[[ModuleView, str], Symbol | ModuleView | None]


def is_type(symbol: Symbol) -> bool:
    return symbol.kind in _TYPE_KINDS


def lookup(module: Scope, name: str, *, qualifies: bool = False) -> Symbol | ModuleView | None:
    """An unqualified name in an expression. A name that `qualifies` another prefers a type to a constructor."""
    own = _declared(ModuleView(module), name)
    if isinstance(own, Symbol) and not is_type(own):
        return own
    if qualifies and (found := lookup_type(module, name)):
        return found
    if constructor := _constructor(ModuleView(module), name):
        return constructor
    return _first_opened(module, name, _value) or lookup_type(module, name)


def lookup_type(module: Scope, name: str) -> Symbol | ModuleView | None:
    """An unqualified name where a type or a module is expected."""
    own = _type_or_module(ModuleView(module), name)
    if isinstance(own, Symbol):
        return own
    if own is None:
        return _first_opened(module, name, _type_or_module)
    # After `import opened Option`, `Option` is the type of that name in the module, if it has one.
    for view in _opened_with(module, name):
        if view.scope is own.scope and isinstance(found := _type_or_module(view, name), Symbol):
            return found
    return own


def lookup_in(view: ModuleView, name: str, *, qualifies: bool = False) -> Symbol | ModuleView | None:
    """`Module.name`."""
    found = _declared(view, name)
    if found is not None and (qualifies or (isinstance(found, Symbol) and not is_type(found))):
        return found
    return _constructor(view, name) or found


def _first_opened(module: Scope, name: str, find: _Finder) -> Symbol | ModuleView | None:
    """What `find` finds in the first opened module in which it finds anything."""
    answers = _answers(module)
    if (name, find) not in answers:
        answers[name, find] = _first(_opened_with(module, name), name, find)
    return answers[name, find]


def _first(views: Sequence[ModuleView], name: str, find: _Finder) -> Symbol | ModuleView | None:
    for view in views:
        if found := find(view, name):
            return found
    return None


def _opened_with(module: Scope, name: str) -> Sequence[ModuleView]:
    """The opened modules in their order, less some that certainly lack the name."""
    views, homes = opened(module), module.world.homes.get(name, ())
    if len(homes) >= len(views):
        return views
    positions = opened_positions(module)
    return [views[position] for position in sorted({at for home in homes for at in positions.get(home, ())})]


@until_edit
def _answers(module: Scope) -> dict[tuple[str, _Finder], Symbol | ModuleView | None]:
    return {}


def _value(view: ModuleView, name: str) -> Symbol | None:
    if constructor := _constructor(view, name):
        return constructor
    found = _declared(view, name)
    return found if isinstance(found, Symbol) and not is_type(found) else None


def _declared(view: ModuleView, name: str) -> Symbol | ModuleView | None:
    for scope in lineage(view.scope):
        symbol = scope.member(name)
        if symbol is not None and symbol.kind == "import":
            return imported(symbol) if view.provides(name) else None
        if name in scope.children and not scope.children[name].is_type:
            return submodule(scope, name) if view.provides(name) else None
        if symbol is not None:
            return symbol if view.provides(name) else None
    return None


def _type_or_module(view: ModuleView, name: str) -> Symbol | ModuleView | None:
    found = _declared(view, name)
    return None if isinstance(found, Symbol) and not is_type(found) else found


def _constructor(view: ModuleView, name: str) -> Symbol | None:
    for scope in lineage(view.scope):
        if name in scope.constructors:
            namesakes = scope.constructors[name]
            if len(namesakes) > 1:
                namesakes = _ranked_constructors(scope)[name]
            return next((c for c in namesakes if view.reveals(c.parent.name.rpartition(".")[2])), None)
    return None


@until_edit
def _ranked_constructors(module: Scope) -> dict[str, list[Symbol]]:
    """The cases that share a name, the preferred one first."""
    return {name: sorted(same, key=precedence) for name, same in module.constructors.items() if len(same) > 1}

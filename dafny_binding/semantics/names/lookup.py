"""What a name means in a module, in Dafny's order of precedence."""

from dafny_binding.semantics.names.modules import ModuleView, imported, lineage, opened, submodule
from dafny_binding.semantics.symbols import Scope, Symbol, preferred

_TYPE_KINDS = frozenset({"class", "trait", "datatype", "codatatype", "newtype", "type", "iterator"})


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
    views = opened(module)
    for view in views:
        found = _declared(view, name)
        if constructor := _constructor(view, name):
            return constructor
        if isinstance(found, Symbol) and not is_type(found):
            return found
    return lookup_type(module, name)


def lookup_type(module: Scope, name: str) -> Symbol | ModuleView | None:
    """An unqualified name where a type or a module is expected."""
    own = _type_or_module(ModuleView(module), name)
    if isinstance(own, Symbol):
        return own
    for view in opened(module):
        # After `import opened Option`, `Option` is the type of that name in the module, if it has one.
        if own is None or own.scope is view.scope:
            found = _type_or_module(view, name)
            if found is not None and (own is None or isinstance(found, Symbol)):
                return found
    return own


def lookup_in(view: ModuleView, name: str, *, qualifies: bool = False) -> Symbol | ModuleView | None:
    """`Module.name`."""
    found = _declared(view, name)
    if found is not None and (qualifies or (isinstance(found, Symbol) and not is_type(found))):
        return found
    return _constructor(view, name) or found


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
            visible = [c for c in scope.constructors[name] if view.reveals(c.parent.name.rpartition(".")[2])]
            return preferred(visible)
    return None

"""Modules as others see them: imports, export sets and refinement."""

from collections.abc import Callable
from typing import TypeVar, cast

from attrs import frozen

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.symbols import Scope, Symbol
from dafny_binding.syntax import declarations as d

T = TypeVar("T")


@frozen(eq=False)
class ModuleView:
    """A module through an import. `provided` and `revealed` are None where no export set restricts them."""

    scope: Scope
    provided: frozenset[str] | None = None
    revealed: frozenset[str] | None = None

    def provides(self, name: str) -> bool:
        return self.provided is None or name in self.provided

    def reveals(self, name: str) -> bool:
        return self.revealed is None or name in self.revealed


def lineage(module: Scope) -> tuple[Scope, ...]:
    """The module, then what it refines, and so on."""

    def compute() -> tuple[Scope, ...]:
        header = module.header
        if header is None or not isinstance(header.declaration, d.Module) or not header.declaration.refines:
            return (module,)
        base = _find_module(header.parent, header.declaration.refines, header)
        return (module, *(scope for scope in lineage(base.scope) if scope is not module)) if base else (module,)

    return _linked(module, ("lineage", module), compute, (module,))


def lacks_ancestor(module: Scope) -> bool:
    """Whether the module refines one that cannot be found, so that its declarations may inherit anything."""
    header = lineage(module)[-1].header
    return header is not None and bool(header.declaration.damage or getattr(header.declaration, "refines", ()))


def is_abstract(module: Scope) -> bool:
    headers = (scope.header for scope in module.outwards())
    return any(header and {"abstract", "replaceable"} & set(header.declaration.modifiers) for header in headers)


def imported(symbol: Symbol) -> ModuleView | None:
    """The target of an `import`."""

    def compute() -> ModuleView | None:
        declaration = symbol.declaration
        if not isinstance(declaration, d.Import):
            return None
        view = _find_module(symbol.parent, declaration.path, symbol)
        return view and exported(view.scope, declaration.export_sets)

    return _linked(symbol.parent, symbol, compute, None)


def imports(module: Scope) -> tuple[Symbol, ...]:
    """The module's imports, with those that it inherits and does not replace."""

    def compute() -> tuple[Symbol, ...]:
        found: dict[str, Symbol] = {}
        for scope in lineage(module):
            for link in sorted(scope.links, key=lambda link: (link.unit.rank, link.offset)):
                if link.kind == "import":
                    found.setdefault(link.name, link)
        return tuple(found.values())

    return _linked(module, ("imports", module), compute, ())


def opened(module: Scope) -> tuple[ModuleView, ...]:
    """The targets of the module's `import opened`, in their order."""

    def compute() -> tuple[ModuleView, ...]:
        names = {
            link.name for scope in lineage(module) for link in scope.links if getattr(link.declaration, "opened", 0)
        }
        return tuple(view for link in imports(module) if link.name in names and (view := imported(link)))

    return _linked(module, ("opened", module), compute, ())


def opened_positions(module: Scope) -> dict[Scope, list[int]]:
    """For each module, the positions in `opened` of the imports that lead to it or to a refinement of it."""

    def compute() -> dict[Scope, list[int]]:
        positions: dict[Scope, list[int]] = {}
        for position, view in enumerate(opened(module)):
            for scope in lineage(view.scope):
                positions.setdefault(scope, []).append(position)
        return positions

    return _linked(module, ("positions", module), compute, {})


def submodule(module: Scope, name: str, skip: Symbol | None = None) -> ModuleView | None:
    """A module that is declared or imported directly in this one."""
    for scope in lineage(module):
        child = scope.children.get(name)
        if child is not None and not child.is_type and skip not in child.headers:
            return exported(child, ())
        symbol = scope.member(name)
        if symbol is not None and symbol is not skip and symbol.kind == "import":
            return imported(symbol)
    return None


def exported(module: Scope, sets: tuple[str, ...]) -> ModuleView:
    """The module through these export sets, or through its default one."""

    def compute() -> ModuleView:
        own_name = module.name.rpartition(".")[2]
        declared = _export_sets(module)
        pending, provided, revealed = list(sets or (own_name,)), set[str](), set[str]()
        if not all(name in declared for name in pending):
            return ModuleView(module)
        seen = set(pending)
        while pending:
            for export in declared.get(pending.pop(), ()):
                pending += [name for name in export.extends if name not in seen]
                seen.update(export.extends)
                provided.update(export.provides, export.reveals)
                revealed.update(export.reveals)
        return ModuleView(
            module, None if "*" in provided else frozenset(provided), None if "*" in revealed else frozenset(revealed)
        )

    return _linked(module, (module, sets), compute, ModuleView(module))


def _export_sets(module: Scope) -> dict[str, list[d.Export]]:
    """By name, with those that are inherited. The default one has the module's name."""

    def compute() -> dict[str, list[d.Export]]:
        own_name = module.name.rpartition(".")[2]
        declared: dict[str, list[d.Export]] = {}
        for scope in lineage(module):
            for link in scope.links:
                if isinstance(link.declaration, d.Export):
                    is_default = link.name in ("", scope.name.rpartition(".")[2])
                    declared.setdefault(own_name if is_default else link.name, []).append(link.declaration)
        return declared

    return _linked(module, ("exports", module), compute, {})


def _find_module(start: Scope, path: tuple[str, ...], asking: Symbol) -> ModuleView | None:
    view = next((found for scope in start.outwards() if (found := submodule(scope, path[0], asking))), None)
    for name in path[1:]:
        view = view and submodule(view.scope, name)
    return view


def _linked(scope: Scope, key: object, compute: Callable[[], T], in_cycle: T) -> T:
    links = scope.world.links
    if key not in links:
        links[key] = in_cycle
        links[key] = with_stack_room(compute)
    return cast("T", links[key])

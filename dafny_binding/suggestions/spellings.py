"""The spelling of a declaration, or of a whole expression, that another place needs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from attrs import frozen

from dafny_binding.semantics.names.lookup import is_type, lookup, lookup_in, lookup_type
from dafny_binding.semantics.names.members import Selector, find_member
from dafny_binding.semantics.names.modules import (
    ModuleView,
    exported,
    imported,
    imports,
    is_abstract,
    lineage,
    opened,
    submodule,
)
from dafny_binding.semantics.names.resolution import Resolution
from dafny_binding.semantics.names.signatures import resolve_type, self_type, signature, versions
from dafny_binding.semantics.symbols import Scope, Symbol
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import children, token_texts, walk
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.printer import printed, rewritten


@frozen(eq=False)
class Quotation:
    """An expression where it stands: in the text of `holder`, as `resolution` has resolved it for `symbol`."""

    symbol: Symbol
    holder: Symbol
    resolution: Resolution
    node: n.Expr


def spelling(symbol: Symbol, context: Symbol) -> str | None:
    """The shortest name for a static declaration in the clauses of `context`, or None if it has none there."""
    name, module = symbol.name, context.parent.module
    is_hidden = name in variable_names(context)
    member = context.owner and find_member(self_type(context.owner), name)
    if member and not is_hidden and _is_same(member[0], symbol):
        return name
    is_bare = not (is_hidden or member or _is_ambiguous(module, name))
    if is_bare and _is_same((lookup_type if is_type(symbol) else lookup)(module, name), symbol):
        return name
    if symbol.owner:
        holder = spelling(symbol.owner, context)
        return holder and f"{holder}.{name}"
    paths = [path for path, view in named_modules(module) if _is_same(lookup_in(view, name, qualifies=True), symbol)]
    return next((f"{path}.{name}" for path in paths if path.partition(".")[0] not in variable_names(context)), None)


def named_modules(module: Scope) -> Iterator[tuple[str, ModuleView]]:
    """The modules that can be used in this one, and those directly in them, with their names."""
    near = [(name, view) for name, view in _inner_modules(ModuleView(module)) if _may_use(module, view)]
    yield from near
    for path, view in near:
        yield from ((f"{path}.{name}", inner) for name, inner in _inner_modules(view) if _may_use(module, inner))


def is_shown(symbol: Symbol, user: Symbol, *, in_full: bool = False) -> bool:
    """Whether export sets let the user's module see a member of a type or, `in_full`, a type's definition."""
    home, module, name = symbol.parent.module, user.parent.module, _local_name(symbol)
    views = [] if home in lineage(module) else [v for _, v in named_modules(module) if home in lineage(v.scope)]
    return not views or any(view.reveals(name) if in_full else view.provides(name) for view in views)


def export_sets(symbol: Symbol) -> list[ModuleView]:
    """The export sets that offer a declaration and withhold others. Its contract may mention only what they offer."""
    module = symbol.parent.module
    own_name = module.name.rpartition(".")[2]
    views = [exported(module, (link.name or own_name,)) for link in module.links if link.kind == "export"]
    return [view for view in views if view.provided is not None and view.provides(_local_name(symbol))]


def is_in_export_set(function: Symbol, view: ModuleView) -> bool:
    """Whether the set offers the function or, for one of another module, the import that leads to it."""
    home = function.parent.module
    if home in lineage(view.scope):
        return view.provides(_local_name(function))
    paths = [path for path, other in named_modules(view.scope) if home in lineage(other.scope)]
    return any(view.provides(path.partition(".")[0]) for path in paths)


def variable_names(symbol: Symbol) -> set[str]:
    declared = signature(symbol)
    return {variable.name for variable in declared.parameters + declared.results}


def selection(receiver: n.Expr, name: str, context: Symbol) -> n.Expr:
    """`receiver.name`, or the bare name where the receiver is `this` and no variable of `context` hides it."""
    is_this = isinstance(receiver, n.Name) and receiver.name == "this"
    return b.name(name) if is_this and name not in variable_names(context) else b.member(receiver, name)


def unused_name(wanted: str, taken: Collection[str]) -> str:
    alternatives = list("ijk") if wanted in ("i", "j", "k") else []
    plain = next((name for name in (wanted, *alternatives) if name not in taken), None)
    return plain or next(f"{wanted}{number}" for number in count(2) if f"{wanted}{number}" not in taken)


def transplant(
    quotation: Quotation, into: Symbol, values: Mapping[n.Variable, str], receiver: str = "this"
) -> str | None:
    """The expression on one line, with `values` for its free variables, and its other names as `into` needs them.

    None if it has a variable without a value, or something that cannot be named there.
    """
    node, text = quotation.node, quotation.holder.piece.text
    bound = [inner for inner in walk(node) if isinstance(inner, n.Variable) and not quotation.resolution.target(inner)]
    captured = {token for value in (*values.values(), receiver) for token in token_texts(value)} if bound else set()
    taken = captured | variable_names(into) | quotation.holder.piece.words
    renamed = {v: unused_name(v.name, taken) if v.name in captured else v.name for v in bound}
    variables = {**values, **renamed}
    this = b.name(receiver) if receiver.isidentifier() else b.tree(receiver)
    substitution: dict[n.Node, n.Expr] = {}
    edits: list[Edit] = []
    pending: list[n.Node] = [node]
    while pending:
        inner = pending.pop()
        if isinstance(inner, n.Attribute):
            edits.append(Edit(inner.start, inner.end, ""))
        elif isinstance(inner, n.This):
            substitution[inner] = this
        elif isinstance(inner, n.TypeName):
            if (written := _type(quotation.symbol, inner, into)) is None:
                return None
            edits.append(Edit(inner.start, inner.end, printed(written)))
        elif isinstance(inner, n.Name | n.Member) and _is_free_standing(quotation.resolution, inner):
            if (name := _name(quotation, inner, into, variables, this)) is None:
                return None
            substitution[inner] = name
        else:
            if isinstance(inner, n.Variable) and inner in renamed:
                substitution[inner] = b.name(renamed[inner])
            pending += children(inner)
    return one_line(rewritten(text, node, substitution, edits))


def _is_free_standing(resolution: Resolution, node: n.Name | n.Member) -> bool:
    """Whether it is a name, qualified or not, as opposed to a selection from a value."""
    if isinstance(node, n.Name):
        return True
    holder = resolution.target(node.target)
    return isinstance(holder, ModuleView) or (isinstance(holder, Symbol) and is_type(holder))


def _name(
    quotation: Quotation, node: n.Name | n.Member, into: Symbol, values: Mapping[n.Variable, str], this: n.Expr
) -> n.Expr | None:
    target = quotation.resolution.target(node)
    if isinstance(target, n.Variable):
        return b.tree(values[target]) if target in values else None
    if not isinstance(target, Symbol | Selector):
        return None
    if isinstance(target, Selector) or not (target.is_static or isinstance(target.declaration, d.Constructor)):
        return selection(this, node.name, into)
    name, arguments = spelling(target, into), _types(quotation.symbol, node.type_arguments, into)
    return None if name is None or arguments is None else n.Name(0, 0, name, arguments)


def _type(origin: Symbol, written: n.TypeExpr, into: Symbol) -> n.TypeExpr | None:
    """The type as `into` names it. A type parameter keeps its name only between two versions of one declaration."""
    if isinstance(written, n.TupleType):
        items = _types(origin, written.items, into)
        return None if items is None else n.TupleType(0, 0, items)
    found = resolve_type(origin, written)
    if not isinstance(written, n.TypeName) or found.is_unknown:
        return None
    if found.is_parameter and (origin.qualified_name != into.qualified_name or resolve_type(into, written) != found):
        return None
    name = spelling(found.symbol, into) if found.symbol else written.name
    arguments = _types(origin, written.arguments, into)
    if name is None or arguments is None:
        return None
    return n.TypeName(0, 0, f"{name}?" if found.symbol and found.nullable else name, arguments)


def _types(origin: Symbol, written: Sequence[n.TypeExpr], into: Symbol) -> tuple[n.TypeExpr, ...] | None:
    found = [_type(origin, item, into) for item in written]
    return None if None in found else tuple(filter(None, found))


def _inner_modules(view: ModuleView) -> Iterator[tuple[str, ModuleView]]:
    found = [(link.name, imported(link)) for link in imports(view.scope)]
    found += [(name, submodule(view.scope, name)) for name, child in view.scope.children.items() if not child.is_type]
    return ((name, inner) for name, inner in found if inner and view.provides(name))


def _may_use(module: Scope, view: ModuleView) -> bool:
    return not is_abstract(view.scope) or is_abstract(module)


def _local_name(symbol: Symbol) -> str:
    return f"{symbol.owner.name}.{symbol.name}" if symbol.owner else symbol.name


def _is_ambiguous(module: Scope, name: str) -> bool:
    """Dafny refuses a name that two opened modules, or two datatypes, offer, unless the module declares it itself."""
    if module.member(name) is not None:
        return False
    offered = {lookup_in(view, name) for view in opened(module)} - {None}
    return len(offered) > 1 or len({c.parent for c in module.constructors.get(name, ())}) > 1


def _is_same(found: object, symbol: Symbol) -> bool:
    """A copy of a spec's declaration, or a refinement of it, stands for it."""
    return isinstance(found, Symbol) and any(
        version.parent is symbol.parent and version.name == symbol.name for version in versions(found)
    )

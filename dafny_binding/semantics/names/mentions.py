"""The edges from a declaration to those that it names."""

from collections.abc import Iterable, Iterator

from dafny_binding.semantics.names.reach import Edge
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, resolve_type, signature, versions
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

PlacedPart = tuple[Symbol, n.Clause | n.Expr | n.Block]


def placed_parts(symbol: Symbol) -> Iterator[PlacedPart]:
    """What can be resolved in a declaration, each with the declaration in whose text it stands."""
    declaration = symbol.declaration
    found: list[tuple[Symbol, n.Clause | n.Expr | n.Block | None]] = []
    if isinstance(declaration, d.Routine | d.Constructor):
        found += [(symbol, parameter.default) for parameter in declaration.parameters]
    if isinstance(declaration, d.Routine):
        if holder := implementation(symbol):
            found += [(holder, holder.routine.body), (holder, holder.routine.by_method)]
        found += [(version, clause) for version in versions(symbol) for clause in version.routine.clauses]
    elif isinstance(declaration, d.Field):
        found.append((symbol, declaration.value))
    elif isinstance(declaration, d.TypeDeclaration):
        found += [(symbol, declaration.constraint), (symbol, declaration.witness)]
    return ((holder, node) for holder, node in found if node is not None)


@per_symbol
def mentions(symbol: Symbol) -> list[Edge]:
    """The first mention of each other declaration, in the body and then in the clauses, proofs included."""
    found: dict[Symbol, Edge] = {}
    for holder, node in placed_parts(symbol):
        for use in resolution(symbol).part(node).uses:
            if use.symbol not in found and use.symbol is not symbol:
                found[use.symbol] = Edge(holder, use.node, use.symbol)
    return list(found.values())


@per_symbol
def declared_types(symbol: Symbol) -> list[Edge]:
    """The types that are named in a signature, or in the definition of a field or a type."""
    declaration = symbol.declaration
    written: list[n.Node | None] = []
    if isinstance(declaration, d.Routine):
        written += [*[v.type for v in declaration.parameters + declaration.results], declaration.result_type]
    elif isinstance(declaration, d.Field):
        written.append(declaration.type)
    elif isinstance(declaration, d.TypeDeclaration):
        written += [declaration.base, declaration.variable and declaration.variable.type, *declaration.parents]
        written += [parameter.type for case in symbol.constructors for parameter in signature(case).parameters]
    return types_named(symbol, symbol, written)


@per_symbol
def local_types(symbol: Symbol) -> list[Edge]:
    """The types that are named in a body or a clause. To declare a variable is to rely on its type having a value."""
    return [edge for holder, node in placed_parts(symbol) for edge in types_named(symbol, holder, [node])]


def types_named(symbol: Symbol, holder: Symbol, nodes: Iterable[n.Node | None]) -> list[Edge]:
    found: dict[Symbol, Edge] = {}
    for node in filter(None, nodes):
        for inner in walk(node):
            if isinstance(inner, n.TypeName):
                bare = n.TypeName(inner.start, inner.end, inner.name, (), inner.qualifier)
                if (named := resolve_type(symbol, bare).symbol) and named is not symbol:
                    found.setdefault(named, Edge(holder, inner, named))
    return list(found.values())

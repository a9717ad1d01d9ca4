"""The nearest marked places that a declaration reaches through others, with the way to each.

Each declaration keeps only its nearest few, so a whole program takes time in proportion to its edges.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Generic, NamedTuple, TypeVar

from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

M = TypeVar("M")

MAX_MARKS = 10
"""For each declaration, in each group."""


class Edge(NamedTuple):
    """A mention of `target`, in the text of `holder`."""

    holder: Symbol
    node: n.Node
    target: Symbol


class Mark(NamedTuple, Generic[M]):
    """A place that a search looks for.

    Marks with one `key` are the same, and keys decide ties. One `group` never crowds out another.
    """

    key: tuple[str, int]
    group: Hashable
    value: M


class Route(NamedTuple, Generic[M]):
    """The way to a mark: one edge and the `rest` of the way, or neither where the mark is."""

    mark: Mark[M]
    edge: Edge | None
    rest: "Route[M] | None"
    length: int

    def edges(self) -> Iterator[Edge]:
        route: Route[M] | None = self
        while route is not None and route.edge is not None:
            yield route.edge
            route = route.rest


def routes(
    start: Symbol,
    key: Hashable,
    edges: Callable[[Symbol], Iterable[Edge]],
    marks: Callable[[Symbol], Iterable[Mark[M]]],
) -> list[Route[M]]:
    """The shortest route to each mark, nearest first. They are cached in each symbol's memo under `key`."""
    if key in start.memo:
        known: list[Route[M]] = start.memo[key]
        return known
    found: dict[Symbol, dict[tuple[str, int], Route[M]]] = {start: {}}
    users: dict[Symbol, list[tuple[int, Symbol, Edge]]] = {}
    offers: list[tuple[int, tuple[str, int], int, int, Symbol, Route[M]]] = []
    serial = count()
    pending = [start]
    for symbol in pending:
        offers += [(0, mark.key, 0, next(serial), symbol, Route(mark, None, None, 0)) for mark in marks(symbol)]
        for position, edge in enumerate(edges(symbol)):
            if key in edge.target.memo:
                for rest in edge.target.memo[key]:
                    route = Route(rest.mark, edge, rest, rest.length + 1)
                    offers.append((route.length, rest.mark.key, position, next(serial), symbol, route))
                continue
            users.setdefault(edge.target, []).append((position, symbol, edge))
            if edge.target not in found:
                found[edge.target] = {}
                pending.append(edge.target)
    heapify(offers)
    taken: dict[tuple[Symbol, Hashable], int] = {}
    while offers:
        length, mark_key, _, _, symbol, route = heappop(offers)
        quota = (symbol, route.mark.group)
        if mark_key not in found[symbol] and taken.get(quota, 0) < MAX_MARKS:
            found[symbol][mark_key], taken[quota] = route, taken.get(quota, 0) + 1
            for position, user, edge in users.get(symbol, ()):
                longer = Route(route.mark, edge, route, length + 1)
                heappush(offers, (length + 1, mark_key, position, next(serial), user, longer))
    for symbol, reached in found.items():
        symbol.memo[key] = list(reached.values())
    return list(found[start].values())

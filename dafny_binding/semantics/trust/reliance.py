"""Which assumptions each proof rests on, kept in step with edits.

It is a graph with a node for each declaration that was asked about or reached. A node knows the assumptions below it as
the bits of a number. An edit costs the nodes that it changed and their users, and nothing that those only use.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Any

from attrs import frozen

from dafny_binding.semantics.names.reach import Edge
from dafny_binding.semantics.names.signatures import versions
from dafny_binding.semantics.symbols import Scope, Symbol, precedence
from dafny_binding.semantics.trust.assumptions import Assumption, assumptions, gap
from dafny_binding.semantics.trust.changes import Changes
from dafny_binding.semantics.trust.edges import Reading, refining_versions, steps
from dafny_binding.semantics.trust.leads import Leads
from dafny_binding.semantics.world import World


@frozen(eq=False, repr=False)
class Chain:
    """The way to an assumption: one edge and the `rest` of the way, or neither where the assumption is."""

    assumption: Assumption
    edge: Edge | None = None
    rest: Chain | None = None
    length: int = 0

    def edges(self) -> Iterator[Edge]:
        chain: Chain | None = self
        while chain is not None and chain.edge is not None:
            yield chain.edge
            chain = chain.rest


def reliance(world: World) -> Reliance:
    """The graph of a world, as it is now."""
    if reliance not in world.memo:
        # If an update fails half-way, the next one starts afresh.
        graph: Reliance = world.links.pop(reliance, None) or Reliance(world)
        graph.update()
        world.links[reliance] = world.memo[reliance] = graph
    current: Reliance = world.memo[reliance]
    return current


class _Node:
    """`edges` is None until the node is read, and `below` until all that it reaches has been."""

    __slots__ = ("below", "edges", "memo", "module", "own", "symbol", "users")

    def __init__(self, symbol: Symbol, module: Scope) -> None:
        self.symbol = symbol
        self.module = module
        self.own = 0
        self.edges: dict[_Node, Edge] | None = None
        self.below: int | None = None
        self.users: set[_Node] = set()
        self.memo: dict[object, Any] = {}


class Reliance:
    """Lists of assumptions are in the order of the files and of their text."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._changes = Changes(world)
        self._leads = Leads(world)
        self._nodes: dict[Symbol, dict[Scope, _Node]] = {}
        self._holders: dict[_Node, tuple[Assumption, ...]] = {}
        self._open: set[_Node] = set()
        self._bits: dict[Assumption, int] = {}
        self._spare_bits: list[int] = []
        self._heirs: list[Scope] | None = None
        self._lists: dict[int, list[Assumption]] = {}
        self._resting: dict[Symbol, int] | None = None

    def rests_on(self, symbol: Symbol) -> list[Assumption]:
        """The declaration's own assumptions, and those of all that its proof can reach."""
        if symbol.kind == "module":
            return list(assumptions(symbol))
        return self._listed(self._below(symbol)) if symbol in self._leads else []

    def chain(self, symbol: Symbol, *wanted: Assumption) -> Chain | None:
        """The shortest way from a declaration to any of these assumptions, if it rests on one."""
        below = self._below(symbol) if symbol in self._leads else 0
        bits = below & sum({self._bits.get(assumption, 0) for assumption in wanted})
        return self._nearest(self._node(symbol, symbol.parent.module), bits) if bits else None

    def resting(self) -> list[Symbol]:
        """The declarations of the root file that rest on any assumption."""
        return list(self._root_bits())

    def reached(self) -> list[Assumption]:
        """The assumptions that the root file makes, or rests on."""
        bits = 0
        for below in self._root_bits().values():
            bits |= below
        modules = [symbol for symbol in self._world.root.symbols.values() if getattr(symbol.declaration, "refines", ())]
        gaps = [found for module in modules for found in assumptions(module)]
        return sorted({*self._listed(bits), *gaps}, key=_order) if gaps else self._listed(bits)

    def dependants(self, assumption: Assumption) -> list[Symbol]:
        """The declarations of the root file that rest on an assumption, but for the one that makes it."""
        resting = self._root_bits()
        bit = self._bits.get(assumption, 0)
        return [symbol for symbol, below in resting.items() if below & bit and symbol is not assumption.symbol]

    def memo(self, symbol: Symbol) -> dict[object, Any]:
        """A place for facts that hold while a declaration's chains stay as they are."""
        return self._node(symbol, symbol.parent.module).memo

    def update(self) -> None:
        """Follows the edits since the last call."""
        self._lists, self._resting = {}, None
        removed, successors, words, touched = self._changes.take()
        stale: list[_Node] = []
        if words is None:
            self._heirs = None
            stale += self._open
        elif words:
            stale += [n for n in self._open if any(words & version.piece.words for version in versions(n.symbol))]
        for old in removed:
            readings = self._nodes.pop(old, {})
            if new := successors.get(old):
                self._nodes[new] = readings
                touched += refining_versions(new)
            for node in readings.values():
                node.symbol = new or old
                stale += [node] if new else [node, *node.users]
        self._leads.forget(removed)
        changed = {*touched, *self._leads.consider(touched)}
        if self._nodes:
            stale += [node for symbol in changed for node in self._nodes.get(symbol, {}).values()]
            self._forget(stale)
            self._forget([node for node, held in self._holders.items() if _held(node) != held])
            self._release_bits()

    def _forget(self, stale: Iterable[_Node]) -> None:
        pending = list(stale)
        for node in pending:
            for used in node.edges or ():
                used.users.discard(node)
            node.edges = None
            self._holders.pop(node, None)
            self._open.discard(node)
        for node in pending:
            node.memo = {}
            if node.below is not None:
                node.below = None
                pending += node.users

    def _release_bits(self) -> None:
        held = {assumption for assumptions in self._holders.values() for assumption in assumptions}
        self._spare_bits += [self._bits.pop(assumption) for assumption in self._bits.keys() - held]

    def _root_bits(self) -> dict[Symbol, int]:
        if self._resting is None:
            leading = self._leads.among(self._world.root.symbols.values())
            self._resting = {symbol: below for symbol in leading if (below := self._below(symbol))}
        return self._resting

    def _listed(self, bits: int) -> list[Assumption]:
        if bits not in self._lists:
            self._lists[bits] = sorted([found for found, bit in self._bits.items() if bit & bits], key=_order)
        return self._lists[bits]

    def _node(self, symbol: Symbol, module: Scope) -> _Node:
        readings = self._nodes.setdefault(symbol, {})
        if module not in readings:
            readings[module] = _Node(symbol, module)
        return readings[module]

    def _read(self, node: _Node) -> dict[_Node, Edge]:
        if node.edges is None:
            found = steps(Reading(node.symbol, node.module), self._leads, self._types_with_parents)
            held = _held(node)
            node.edges = {self._node(*reading): edge for reading, edge in found.edges.items()}
            node.own = sum(map(self._bit, held))
            for used in node.edges:
                used.users.add(node)
            if held:
                self._holders[node] = held
            if found.is_open:
                self._open.add(node)
        return node.edges

    def _bit(self, assumption: Assumption) -> int:
        if assumption not in self._bits:
            self._bits[assumption] = self._spare_bits.pop() if self._spare_bits else 1 << len(self._bits)
        return self._bits[assumption]

    def _types_with_parents(self) -> list[Scope]:
        if self._heirs is None:
            heirs = [symbol for symbol in self._world.symbols() if getattr(symbol.declaration, "parents", ())]
            self._heirs = [heir.scope for heir in heirs if heir.scope]
        return self._heirs

    def _below(self, symbol: Symbol) -> int:
        start = self._node(symbol, symbol.parent.module)
        if start.below is None:
            # What is used comes before its users, so only a recursion has a node done twice.
            pending = self._unsettled(start)
            for node in pending:
                node.below = 0
            waiting = set(pending)
            for node in pending:
                waiting.remove(node)
                below = node.own
                for used in node.edges or ():
                    below |= used.below or 0
                if below != node.below:
                    node.below = below
                    again = [user for user in node.users if user.below is not None and user not in waiting]
                    waiting.update(again)
                    pending += again
        return start.below or 0

    def _unsettled(self, start: _Node) -> list[_Node]:
        """The nodes from `start` on whose bits are unknown, each after those that it uses."""
        found, seen, path = [], {start}, [(start, iter(self._read(start)))]
        while path:
            used = next((node for node in path[-1][1] if node.below is None and node not in seen), None)
            if used is None:
                found.append(path.pop()[0])
            else:
                seen.add(used)
                path.append((used, iter(self._read(used))))
        return found

    def _nearest(self, start: _Node, wanted: int) -> Chain:
        """Dijkstra's search, backwards from the assumptions and from the nodes whose chains are known."""

        def key(node: _Node) -> tuple[type, int]:
            return Chain, wanted & (node.below or 0)

        serial = count()
        offers: list[tuple[int, int, int, _Node, _Node | None]] = []
        waiting: dict[_Node, list[tuple[int, _Node]]] = {start: []}
        unknown = [] if key(start) in start.memo else [start]
        for node in unknown:
            if node.own & wanted:
                offers.append((0, 0, next(serial), node, None))
                continue
            for position, used in enumerate(node.edges or ()):
                if key(used) in used.memo:
                    offers.append((used.memo[key(used)].length + 1, position, next(serial), node, used))
                elif wanted & (used.below or 0):
                    if used not in waiting:
                        unknown.append(used)
                    waiting.setdefault(used, []).append((position, node))
        heapify(offers)
        while offers:
            length, _, _, node, through = heappop(offers)
            if key(node) in node.memo:
                continue
            if through is None:
                node.memo[key(node)] = Chain(self._listed(node.own & wanted)[0])
            else:
                rest, edge = through.memo[key(through)], self._read(node)[through]
                node.memo[key(node)] = Chain(rest.assumption, edge._replace(target=through.symbol), rest, length)
            for position, user in waiting[node]:
                heappush(offers, (length + 1, position, next(serial), user, node))
        chain: Chain = start.memo[key(start)]
        return chain


def _held(node: _Node) -> tuple[Assumption, ...]:
    symbol = node.symbol
    inherited = None if node.module is symbol.parent.module else gap(symbol, node.module)
    return (inherited,) if inherited else assumptions(symbol)


def _order(assumption: Assumption) -> tuple[object, ...]:
    start = assumption.node.start if assumption.node else -1
    return precedence(assumption.symbol), start, assumption.declaration, assumption.kind

"""The state that compiled code runs in, and its budgets.

Compiled code is a tree of closures, each of which takes a frame. No text of the program is ever given to Python, so
the program can reach nothing but these closures. They call each other directly, never through generators or `*args`,
which keeps deep recursion off the C stack.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count, islice
from time import monotonic, thread_time
from typing import Any, NamedTuple, Protocol, TypeVar

from dafny_binding.execute.runtime.faults import FAULTS, Exhausted, Slot, Undefined, is_deliberate, reason_for
from dafny_binding.execute.runtime.stack import LEVELS_BETWEEN_CHECKS, has_room, with_room
from dafny_binding.execute.runtime.values import FIRST_REFERENCE, MAX_WEIGHT, Heap, Reference, Value, weight
from dafny_binding.host import on_fresh_stack
from dafny_binding.semantics.names.modules import lineage
from dafny_binding.semantics.symbols import Scope, Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.syntax.nodes import Expr, Node

T = TypeVar("T")
A = TypeVar("A")

Frame = dict[int, Value]
"""The variables of one call, by slot. A variable whose value is not known is absent."""

Code = Callable[[Frame], Value]
C = TypeVar("C", bound=Code | None)

Guesses = dict[tuple[Symbol, tuple[Value, ...], Value], Value]
"""One meaning of the functions without a body: a value for a function, its arguments and the state that it reads."""

MAX_CALL_DEPTH = 5_000
MAX_NUMBER_BITS = 1 << 14
MAX_SOURCE = 150_000
"""How many characters a contract may have, and how many the code that it reaches may have in all."""

_STEPS_PER_ATTEMPT = 20
_STEPS_BETWEEN_CHECKS = 2_000
_STEPS_BETWEEN_FORGETTING = 4_000_000
_SECONDS = 2.5

TOO_DEEP = "the recursion is too deep"
_FRAMES_PER_CALL = 40
"""More Python frames than lie between two Dafny calls, unless a body nests far deeper than people write."""
_STRIDES = (512, 64, 8, 1)
"""How many Dafny calls may pass before the stack is looked at again. The longest that has room is taken."""
_WIDEST_MARGIN, _NARROWEST_MARGIN = 500, 200
"""The frames that calls leave free, for compiling a body when it is first reached."""
_MAX_FRAMES = 2 * MAX_CALL_DEPTH * _FRAMES_PER_CALL
"""On all the threads of one attempt together, which bounds their number."""


class Unknown:
    """The third truth value, and the outcome of any run that gave no value."""

    __slots__ = ("clause", "costly", "reason")

    def __init__(self, reason: str, costly: bool = False, clause: str | None = None) -> None:
        self.reason = reason
        self.clause = clause
        """The source of the clause that was being asked, if one was."""
        self.costly = costly
        """Whether a smaller input might have done better."""

    @property
    def explanation(self) -> str:
        return f"{self.reason}, in `{self.clause}`" if self.clause else self.reason

    def __bool__(self) -> bool:
        raise TypeError(f"an unknown outcome is neither true nor false: {self.reason}")

    def __repr__(self) -> str:
        return f"Unknown({self.reason!r})"


class Constraint(Protocol):
    """The condition of a subset type or a newtype."""

    def holds(self, value: Value) -> bool: ...


class Guesser(Protocol):
    """What stands in for declarations without a body. Both take what a `CompiledFunction` takes."""

    def value(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        """Of a function or a constant."""

    def results(self, symbol: Symbol, arguments: tuple[Value, ...]) -> tuple[Value, ...]:
        """Of a method, which may change the heap too."""


class Compiler(NamedTuple):
    """What a machine asks of the compiler, since code is compiled only when a run first reaches it."""

    rules: Mapping[type, Callable[[Any, Any], Code]]
    """By the class of a node, the function that takes a `Context` and the node."""
    constraints: Callable[[Machine, tuple[Type, ...]], Sequence[Constraint]]
    witness: Callable[[Machine, Symbol, Expr], Code]
    is_well_typed: Callable[[Any, Node], bool]
    """It takes a `Context` and a clause or a body."""


class Machine:
    """The heap, the memos and the count of steps for one routine's code. A step is about one node evaluated.

    Code is compiled for one machine, which is for one thread at a time.
    """

    __slots__ = (
        "_alarm",
        "_deadline",
        "_forgotten_at",
        "_margin",
        "_nesting",
        "_parts_checked",
        "_reserve",
        "_serials",
        "_source",
        "_stacks",
        "cache",
        "ceiling",
        "chose",
        "compiler",
        "depth",
        "fuel",
        "guessed",
        "guesser",
        "guesses",
        "heap",
        "heap_memo",
        "home",
        "is_late",
        "is_strict",
        "is_utf16",
        "left",
        "memos",
        "nodes",
        "old",
        "parts",
        "preexisting",
        "slots",
        "source_limit",
        "source_size",
        "spent",
        "symbols",
        "trusts_types",
    )

    def __init__(self, compiler: Compiler, home: Scope, series: int = 0) -> None:
        """`home` is the module of the code to be run. Machines that exchange references need different `series`."""
        self.compiler = compiler
        self.home = home
        self.is_utf16 = home.world.program.options.get("unicode-char") is False
        """Whether a character is a UTF-16 unit, and not a Unicode scalar value."""
        self.cache: dict[object, Any] = {}
        self.symbols: set[Symbol] = set()
        """Every declaration that has been compiled."""
        self.slots = map(Slot, count())
        self.parts: dict[Node, object] = {}
        """Every clause and body that has been compiled, with its `Context`."""
        self._parts_checked = self._nesting = 0
        self.trusts_types = True
        """Whether nothing is known that could have led to a value that is not held as its sort says."""
        self.nodes = 0
        """How many nodes have been compiled, from which the cost of a piece of code is worked out."""
        self.heap: Heap = {}
        self.old: Heap = {}
        self.preexisting: frozenset[Reference] = frozenset()
        self.memos: list[dict[Value, Value]] = []
        self.heap_memo: dict[Value, Value] = {}
        """Results of functions that read the heap, which hold while `heap` is empty."""
        self.chose = False
        """Whether a `:|` in an expression ever had a choice, which Dafny might have made differently."""
        self.is_strict = False
        """Whether code fails where Dafny allows any choice. Otherwise it takes the first."""
        self.guesser: Guesser | None = None
        """Without one, what has no body has no value."""
        self.guesses: Guesses = {}
        self.guessed: set[Symbol] = set()
        """The functions and constants that were ever given a value by guessing."""
        self.fuel = self.depth = self.left = self.spent = self._reserve = self._forgotten_at = 0
        self.ceiling = 0
        """The depth of calls to which the stack is known to have room. A call from deeper goes through `descend`."""
        self._margin, self._stacks = _WIDEST_MARGIN, 1
        self.is_late = False
        """Whether the clock ended an attempt, after which none is made until `allow` is called again."""
        self._alarm = self._deadline = 0.0
        self._source: set[Node] = set()
        self.source_size, self.source_limit = 0, MAX_SOURCE
        """How many characters of code have been taken in, and how many may be."""
        self._serials = count(FIRST_REFERENCE + (series << 28) + 1)

    def allow(self, steps: int, patience: float = 1.0, share: float = 1.0) -> None:
        """Sets the budget of all attempts from now on. The clock is a last guard against steps that are slow.

        `patience` can only lengthen the time. `share` shortens it, for work that comes on top of a component's own.
        """
        self.left, self.is_late, self._alarm = steps, False, 0.0
        self._deadline = thread_time() + _SECONDS * share * max(patience, 1.0)
        self.ceiling = self._calls_with_room() - 1

    def grant(self, steps: int) -> None:
        """Starts a stage of the work with a budget of its own. What the last one left is dropped; the clock runs on."""
        self.left = steps

    def pay(self, steps: int) -> None:
        """Takes work that was done outside an attempt from the budget."""
        self.left -= steps

    def attempt(self, run: Callable[[A], T], argument: A, steps: int) -> T | Unknown:
        """The one way into compiled code. Attempts do not nest."""
        if self.is_late:
            self.left = 0
        if self.left <= 0:
            return Unknown("the budget is spent", costly=True)
        granted = min(steps, self.left)
        self.fuel = min(granted, _STEPS_BETWEEN_CHECKS)
        self._reserve, self.depth, self._margin = granted - self.fuel, 0, _WIDEST_MARGIN
        try:
            return run(argument)
        except Exhausted as error:
            return Unknown(str(error), costly=True)
        except (RecursionError, MemoryError):
            return Unknown(TOO_DEEP, costly=True)
        except FAULTS as error:
            self.raise_if_bug(error)
            return Unknown(reason_for(error))
        finally:
            used = min(granted, granted - self._reserve - self.fuel) + _STEPS_PER_ATTEMPT
            self.left -= used
            self.spent += used
            self.is_late = self._is_overdue()
            # Memory is bounded because building a value costs steps, and no memo outlives this many of them.
            if self.spent - self._forgotten_at > _STEPS_BETWEEN_FORGETTING:
                self.forget()

    def raise_if_bug(self, error: Exception) -> None:
        """Raises one of the `FAULTS` again unless the program explains it. Only now are its types checked."""
        if is_deliberate(error):
            return
        for part, context in islice(self.parts.items(), self._parts_checked, None):
            self.trusts_types = self.trusts_types and self.compiler.is_well_typed(context, part)
        self._parts_checked = len(self.parts)
        if self.trusts_types:
            raise error

    @contextmanager
    def limited(self, steps: int) -> Iterator[None]:
        """Holds back the rest of the attempt's steps, so that the caller can go on if these run out."""
        withheld = max(self._reserve - steps, 0)
        self._reserve -= withheld
        try:
            yield
        finally:
            self._reserve += withheld

    def descend(self, body: Code, frame: Frame) -> Value:
        """Runs the body of a call that is counted in `depth` and was made from above the `ceiling`."""
        if self.depth > MAX_CALL_DEPTH + 1:
            raise Exhausted(TOO_DEEP)
        ceiling, calls = self.ceiling, self._calls_with_room()

        def run() -> Value:
            self.ceiling = min(self.depth + (calls or self._calls_with_room()) - 2, MAX_CALL_DEPTH)
            return body(frame)

        try:
            return run() if calls else self.on_fresh_stack(run)
        finally:
            self.ceiling = ceiling

    def nested(self, compile_node: Callable[[], C]) -> C | Code:
        """Compiles one level of a tree. Every so many levels, both that and the code look for room on the stack."""
        self._nesting += 1
        try:
            if self._nesting % LEVELS_BETWEEN_CHECKS:
                return compile_node()
            code = with_room(compile_node, self.on_fresh_stack)
        finally:
            self._nesting -= 1
        if code is None:
            return code
        return lambda frame: with_room(lambda: code(frame), self.on_fresh_stack)

    def on_fresh_stack(self, work: Callable[[], T]) -> T:
        """Goes on in a new thread. Each thread has its own clock, so the time that is left is handed over and back."""
        if self._stacks * sys.getrecursionlimit() > _MAX_FRAMES:
            raise Exhausted(TOO_DEEP)
        seconds, margin = self._deadline - thread_time(), self._margin

        def run() -> T:
            nonlocal seconds
            self._deadline, self._margin = thread_time() + seconds, _WIDEST_MARGIN
            try:
                return work()
            finally:
                seconds = self._deadline - thread_time()

        self._stacks += 1
        try:
            return on_fresh_stack(run)
        finally:
            self._stacks -= 1
            self._deadline = thread_time() + seconds
            # The caller may be a loop, whose next calls must not each start a thread.
            self._margin = max(margin - _FRAMES_PER_CALL, _NARROWEST_MARGIN)

    def _calls_with_room(self) -> int:
        return next((calls for calls in _STRIDES if has_room(self._margin + calls * _FRAMES_PER_CALL)), 0)

    def refuel(self) -> None:
        """Hot code subtracts from `fuel` itself, and calls this when it is below zero."""
        available = self._reserve + self.fuel
        if available < 0:
            raise Exhausted("the budget is spent")
        if self._is_overdue():
            raise Exhausted("the time is up")
        self.fuel = min(available, _STEPS_BETWEEN_CHECKS)
        self._reserve = available - self.fuel

    def _is_overdue(self) -> bool:
        """Processor time is slow to read, and cannot be up before as much time has passed on the wall."""
        now = monotonic()
        if now >= self._alarm:
            self._alarm = now + self._deadline - thread_time()
        return now > self._alarm

    def charge(self, steps: int) -> None:
        self.fuel -= steps
        if self.fuel < 0:
            self.refuel()

    def reserve(self, size: int) -> None:
        """Pays for a collection of this many elements."""
        if size > MAX_WEIGHT:
            raise Exhausted("a value is too large")
        self.fuel -= size >> 2
        if self.fuel < 0:
            self.refuel()

    def take_in(self, node: Node) -> None:
        """Pays for resolving and compiling a body or a clause, which takes no steps and cannot be interrupted."""
        if node not in self._source:
            if self.source_size + node.end - node.start > self.source_limit:
                raise Exhausted("there is too much code to run")
            self._source.add(node)
            self.source_size += node.end - node.start

    def weighed(self, value: T) -> T:
        """Pays for a collection of collections, which sharing can make far larger than the work of building it."""
        size = weight(value)
        self.reserve(size)
        self.charge(8 + size)
        return value

    def refined(self, symbol: Symbol) -> Symbol:
        """What a declaration that the home module inherits has become there."""
        modules = lineage(self.home)
        closer = modules[: modules.index(symbol.parent)] if symbol.parent in modules else ()
        return next((member for module in closer if (member := module.member(symbol.name))), symbol)

    def allocate(self, sort: object, cells: Sequence[Value], lengths: tuple[int, ...] = ()) -> Reference:
        reference = Reference(next(self._serials))
        reference.sort, reference.lengths, reference.cells = sort, lengths, tuple(cells)
        return reference

    def writable(self, reference: Reference) -> list[Value]:
        cells = self.heap.get(reference)
        if cells is None:
            self.reserve(len(reference.cells))
            cells = self.heap[reference] = list(reference.cells)
        return cells

    def settle(self, shared: frozenset[Reference] = frozenset()) -> Heap:
        """Moves the heap's changes into the references themselves, but for the `shared` ones, and returns the rest."""
        heap, self.heap = self.heap, {}
        for reference in [reference for reference in heap if reference not in shared]:
            reference.cells = tuple(heap.pop(reference))
            self.heap_memo.clear()
        return heap

    def interpret(self, guesses: Guesses) -> None:
        """Goes on with another meaning of the functions without a body."""
        if guesses is not self.guesses and self.guessed:
            self.forget()
        self.guesses = guesses

    def choose(self) -> None:
        """Comes before a step that Dafny may take in more than one way."""
        if self.is_strict:
            raise Undefined("the body has a choice")

    def forget(self) -> None:
        self._forgotten_at = self.spent
        for memo in (*self.memos, self.heap_memo):
            memo.clear()


def undefined(reason: str) -> Code:
    """Code for what cannot be run. It fails only if it is reached."""

    def fail(frame: Frame) -> Value:
        raise Undefined(reason)

    return fail

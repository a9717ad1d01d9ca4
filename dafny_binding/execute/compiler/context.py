"""One declaration as it is being compiled: where its variables live, and what its expressions depend on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import NamedTuple

from dafny_binding.execute.runtime.machine import Code, Machine, undefined
from dafny_binding.execute.runtime.sorts import Sort, sort_of
from dafny_binding.execute.runtime.stack import LEVELS_BETWEEN_CHECKS, with_room
from dafny_binding.execute.runtime.values import Value
from dafny_binding.semantics.names.resolution import Resolution, resolution
from dafny_binding.semantics.names.signatures import clauses, self_type, versions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import UNKNOWN, Type
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.traversal import children, walk

HEAP = -1
"""Among the slots that a term reads, this stands for the current contents of arrays and objects."""

_THIS = -2
_Read = n.Variable | int


class Operand:
    """An expression in its context, compiled when it is first needed. `slot` is set for a plain variable."""

    __slots__ = ("_code", "_slots", "context", "node", "slot", "sort")

    def __init__(self, context: Context, node: n.Expr | None, sort: Sort) -> None:
        self.context = context
        self.node = node
        self.sort = sort
        self.slot: int | None = None
        self._code: Code | None = None
        self._slots: frozenset[int] | None = None

    @staticmethod
    def derived(context: Context, sort: Sort, code: Code, slots: frozenset[int]) -> Operand:
        """A term that stands nowhere in the text."""
        term = Operand(context, None, sort)
        term._code, term._slots = code, slots
        return term

    @property
    def code(self) -> Code:
        if self._code is None:
            assert self.node is not None
            self._code = self.context.code(self.node)
        return self._code

    @property
    def slots(self) -> frozenset[int]:
        if self._slots is None:
            assert self.node is not None
            self._slots = self.context.slots(self.node)
        return self._slots


class Context:
    """The variables and the compiled expressions of one declaration.

    In a context that is `guarded`, a call checks the function's precondition. Dafny has checked the calls that
    functions make themselves, and doing so again at each level of a recursion would square its cost.
    """

    def __init__(
        self, machine: Machine, symbol: Symbol, found: Resolution | None = None, *, guarded: bool = False
    ) -> None:
        self.machine = machine
        self.symbol = symbol
        machine.symbols.add(symbol)
        self.resolution = found or resolution(symbol)
        self.guarded = guarded
        self.result: Operand | None = None
        """In a function's own postcondition, what a call with its own parameters stands for."""
        self._variables: dict[n.Variable, Operand] = {}
        self._aliases: Mapping[n.Variable, Operand] = {}
        self.type_arguments: dict[str, Type] = {}
        """What the type parameters stand for, where a call has been unfolded. Set it before anything is compiled."""
        self._codes: dict[n.Node, tuple[Code, int]] = {}
        self._reads: dict[n.Node, frozenset[_Read]] = {}
        self.this = self.fresh(sort_of(machine, self_type(symbol.owner) if symbol.owner else UNKNOWN))

    def with_aliases(self, aliases: Mapping[n.Variable, Operand], this: Operand | None = None) -> Context:
        """The same declaration, in which these variables stand for terms of any context with the same frame."""
        inner = object.__new__(Context)
        inner.__dict__.update(self.__dict__)
        inner._aliases, inner._codes, inner.this = {**self._aliases, **aliases}, {}, this or self.this
        return inner

    def with_resolution(self, found: Resolution) -> Context:
        """The same frame, for text that was resolved apart."""
        inner = self.with_aliases({})
        inner.resolution = found
        return inner

    def fresh(self, sort: Sort) -> Operand:
        slot = next(self.machine.slots)
        term = Operand.derived(self, sort, itemgetter(slot), frozenset((slot,)))
        term.slot = slot
        return term

    def variable(self, variable: n.Variable) -> Operand:
        term = self._aliases.get(variable) or self._variables.get(variable)
        if term is None:
            term = self._variables[variable] = self.fresh(self.sort(variable))
        return term

    def declare(self, variable: n.Variable, sort: Sort) -> None:
        """Gives a variable another sort than the one that was resolved."""
        self._variables[variable] = self.fresh(sort)

    def slot(self, variable: n.Variable) -> int:
        """Where a variable that is being declared lives."""
        if variable not in self._variables:
            self._variables[variable] = self.fresh(self.sort(variable))
        return slot_of(self._variables[variable])

    def term(self, node: n.Expr) -> Operand:
        if isinstance(node, n.This):
            return self.this
        if isinstance(node, n.Name) and isinstance(target := self.resolution.target(node), n.Variable):
            return self.variable(target)
        if self.result is not None and self.is_own_result(node):
            return self.result
        return Operand(self, node, self.sort(node))

    def is_own_result(self, node: n.Node) -> bool:
        if self.result is None or not isinstance(node, n.Call) or node.names:
            return False
        if isinstance(node.callee, n.Member) and not isinstance(node.callee.target, n.This):
            return False
        given = [self.resolution.target(argument) for argument in node.arguments]
        return self.resolution.target(node.callee) is self.symbol and given == list(self.symbol.routine.parameters)

    def sort(self, node: n.Node) -> Sort:
        written = self.resolution.type_of(node)
        return sort_of(self.machine, written.substitute(self.type_arguments) if self.type_arguments else written)

    def code(self, node: n.Node) -> Code:
        machine, known = self.machine, self._codes.get(node)
        if known is not None:
            machine.nodes += known[1]
            return known[0]
        before = machine.nodes
        machine.nodes += 1
        rule = machine.compiler.rules.get(node.__class__)
        code = machine.nested(lambda: rule(self, node)) if rule else undefined(f"`{self.excerpt(node)}` cannot be run")
        self._codes[node] = (code, machine.nodes - before)
        return code

    def codes(self, nodes: Iterable[n.Node]) -> list[Code]:
        return [self.code(node) for node in nodes]

    def costed(self, node: n.Node) -> tuple[Code, int]:
        """The code, and the steps to charge for one run of it, leaving out its own loops and calls."""
        self.code(node)
        code, size = self._codes[node]
        return code, size + 2

    def part(self, node: n.Clause | n.Expr | n.Block) -> None:
        """Resolves a clause, a body or a default value, which must come before compiling anything in it."""
        self.resolution.part(node)
        self.machine.parts[node] = self

    def excerpt(self, node: n.Node) -> str:
        text = " ".join(self.symbol.piece.text[node.start : min(node.end, node.start + 200)].split())
        return text if len(text) <= 50 else text[:47] + "..."

    def slots(self, node: n.Node) -> frozenset[int]:
        """The slots of the free variables, and `HEAP` if the value depends on it."""
        found: set[int] = set()
        for read in self._free(node):
            if isinstance(read, n.Variable):
                found |= self.variable(read).slots
            else:
                found |= self.this.slots if read == _THIS else {read}
        return frozenset(found)

    def free_terms(self, node: n.Node) -> list[Operand]:
        """The free variables, in the order of their declarations."""
        variables = [read for read in self._free(node) if isinstance(read, n.Variable)]
        return [self.variable(variable) for variable in sorted(variables, key=lambda v: (v.start, v.name))]

    def _free(self, node: n.Node, depth: int = 0) -> frozenset[_Read]:
        if depth > LEVELS_BETWEEN_CHECKS:
            return with_room(lambda: self._free(node))
        known = self._reads.get(node)
        if known is None:
            found = self._own_reads(node)
            for child in children(node):
                if not isinstance(child, n.TypeExpr | n.Attribute | n.Claim | n.CallStmt | n.Calc):
                    found |= self._free(child, depth + 1)
            found.difference_update(_declared(node))
            if isinstance(node, n.Builtin) and node.name == "old":
                found.discard(HEAP)
            known = self._reads[node] = frozenset(found)
        return known

    def _own_reads(self, node: n.Node) -> set[_Read]:
        if isinstance(node, n.This):
            return {_THIS}
        if isinstance(node, n.Index | n.Slice):
            return {HEAP} if self.sort(node.target).kind == "array" else set()
        if isinstance(node, n.Builtin):
            return {HEAP} if node.name == "unchanged" else set()
        if self.result is not None and self.is_own_result(node):
            return set(self.result.slots)
        target = self.resolution.target(node) if isinstance(node, n.Name | n.Member) else None
        if isinstance(target, n.Variable):
            return {target}
        found: set[_Read] = set()
        if isinstance(target, Symbol) and (target.kind == "var" or reads_heap(target)):
            found.add(HEAP)
        if isinstance(node, n.Name) and not (isinstance(target, Symbol) and is_static(target)):
            found.add(_THIS)
        return found


class TypeConstraint(NamedTuple):
    """The condition of a subset type or a newtype, over its variable."""

    variable: Operand
    condition: Operand
    cost: int

    def holds(self, value: Value) -> bool:
        self.variable.context.machine.charge(self.cost)
        return bool(self.condition.code({slot_of(self.variable): value}))


def constraints(machine: Machine, definitions: tuple[Type, ...]) -> list[TypeConstraint]:
    """Those of a sort with these `definitions`. Innermost first, since an outer condition may rely on an inner one."""
    found: list[TypeConstraint] | None = machine.cache.get((constraints, definitions))
    if found is not None:
        return found
    found = []
    for version in [version for t in reversed(definitions) if t.symbol for version in versions(t.symbol)]:
        declaration = version.declaration
        if isinstance(declaration, d.TypeDeclaration) and declaration.variable and declaration.constraint:
            context = Context(machine, version)
            context.part(declaration.constraint)
            variable, condition = context.variable(declaration.variable), context.term(declaration.constraint)
            found.append(TypeConstraint(variable, condition, declaration.constraint.end - declaration.start >> 2))
    machine.cache[constraints, definitions] = found
    return found


def witness(machine: Machine, symbol: Symbol, value: n.Expr) -> Code:
    """Code for the `witness` of a type."""
    context = Context(machine, symbol)
    context.part(value)
    return context.code(value)


def slot_of(variable: Operand) -> int:
    assert variable.slot is not None
    return variable.slot


def is_static(symbol: Symbol) -> bool:
    """Whether it needs no receiver. A datatype's constructor needs none."""
    return symbol.is_static or not (symbol.is_routine or symbol.kind in ("var", "const"))


def reads_heap(symbol: Symbol) -> bool:
    if not symbol.is_function:
        return False
    owner = symbol.owner
    automatic = owner is not None and owner.declaration.attribute("autocontracts", "@AutoContracts") is not None
    return automatic or "twostate" in symbol.declaration.modifiers or bool(clauses(symbol, "reads"))


def pattern_variables(pattern: n.Pattern) -> list[n.Variable]:
    return [node for node in walk(pattern) if isinstance(node, n.Variable)]


def _declared(node: n.Node) -> Iterable[n.Variable]:
    """The variables whose scope ends with this node."""
    match node:
        case n.Quantifier() | n.Comprehension() | n.Forall():
            return [binder.variable for binder in node.binders]
        case n.Lambda():
            return node.parameters
        case n.Case():
            return pattern_variables(node.pattern)
        case n.Branch(guard=n.BindingGuard() as guard):
            return guard.variables
        case n.Let():
            patterns = [pattern for step in node.steps if isinstance(step, n.VarDecl) for pattern in step.patterns]
            return [variable for pattern in patterns for variable in pattern_variables(pattern)]
    return ()

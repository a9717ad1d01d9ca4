"""The tables that a walk fills, and the variables in scope."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from dafny_binding.semantics.names.members import Selector, expand
from dafny_binding.semantics.names.modules import ModuleView
from dafny_binding.semantics.names.signatures import resolve_type, self_type
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.inference import TypeVariable, followed, is_open, opened_up, unify
from dafny_binding.semantics.types.model import UNKNOWN, Type
from dafny_binding.syntax import nodes as n

Referent = n.Variable | Symbol | Selector | ModuleView

_MAX_ROUNDS = 8


class Use(NamedTuple):
    """A mention of a declaration. `in_proof` is set within `assert`, `calc`, `reveal` and, in an expression, a lemma
    call: places that do not contribute to a value."""

    node: n.Node
    symbol: Symbol
    in_proof: bool


class ResolverState(ABC):
    """The tables of one declaration, and the variables in scope at this point of the walk."""

    def __init__(self, symbol: Symbol) -> None:
        self.symbol = symbol
        self.module = symbol.parent.module
        owner = symbol if symbol.kind == "iterator" else symbol.owner
        self.this = self_type(owner) if owner else None
        self.targets: dict[n.Node, Referent] = {}
        self.types: dict[n.Node, Type] = {}
        self.uses: list[Use] = []
        self.unresolved: list[n.Node] = []
        self.in_proof = False
        self.variables: dict[str, n.Variable] = {}
        self.bound_variables: set[n.Variable] = set()
        self._shadowed: list[tuple[str, n.Variable | None]] = []
        self._waiting: list[tuple[Type, Callable[[Type], Type], Type, bool]] = []

    @abstractmethod
    def infer(self, expression: n.Expr) -> Type: ...

    @abstractmethod
    def constant_type(self, symbol: Symbol) -> Type: ...

    def check(self, expression: n.Expr, expected: Type) -> None:
        unify(self.infer(expression), expected, expand)

    def written(self, written: n.TypeExpr | None) -> Type:
        return TypeVariable() if written is None else opened_up(resolve_type(self.symbol, written))

    def declare(self, variable: n.Variable, declared: Type | None = None) -> Type:
        declared = self.types[variable] = declared or self.written(variable.type)
        self._shadowed.append((variable.name, self.variables.get(variable.name)))
        self.variables[variable.name] = variable
        return declared

    def mark(self) -> int:
        """A point to which `release` can take the variables in scope back."""
        return len(self._shadowed)

    def release(self, mark: int) -> None:
        while len(self._shadowed) > mark:
            name, earlier = self._shadowed.pop()
            if earlier is None:
                del self.variables[name]
            else:
                self.variables[name] = earlier

    def use(self, node: n.Node, symbol: Symbol) -> None:
        self.targets[node] = symbol
        self.uses.append(Use(node, symbol, self.in_proof))

    def fail(self, node: n.Node) -> Type:
        self.unresolved.append(node)
        return UNKNOWN

    def once_known(self, subject: Type, then: Callable[[Type], Type]) -> Type:
        """Applies `then` to a type now, or when later text has settled it, as in `forall x :: x.Valid() ==> x in s`."""
        if not is_open(subject):
            return then(followed(subject))
        result = TypeVariable()
        self._waiting.append((subject, then, result, self.in_proof))
        return result

    def settle(self) -> None:
        """Runs what was waiting. What is still open in the end gets its default."""
        for rounds_left in reversed(range(_MAX_ROUNDS)):
            waiting, self._waiting = self._waiting, []
            stuck = not rounds_left or all(is_open(entry[0]) for entry in waiting)
            for entry in waiting:
                subject, then, result, self.in_proof = entry
                subject = followed(subject)
                if isinstance(subject, TypeVariable) and not stuck:
                    self._waiting.append(entry)
                else:
                    unify(result, then(subject.default if isinstance(subject, TypeVariable) else subject), expand)
            if not self._waiting:
                break
        self._waiting, self.in_proof = [], False

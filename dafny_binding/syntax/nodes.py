"""The tree of types, expressions and statements.

Nodes are immutable and compare by identity, so they serve as keys in side tables. `start` and `end` count code points
from the start of the node's `Piece`, which is what lets an edit elsewhere reuse the node unchanged. Parentheses leave
no node. Runs that grow long in real code (`&&`, comparisons, `else if`, lets) are flat.
"""

from __future__ import annotations

from typing import TypeAlias

from attrs import frozen


@frozen(eq=False)
class Node:
    start: int
    end: int


class TypeExpr(Node):
    __slots__ = ()


class Expr(Node):
    __slots__ = ()


class Stmt(Node):
    __slots__ = ()


# Types


@frozen(eq=False)
class TypeName(TypeExpr):
    """`int`, `seq<T>`, `array2?<int>` or `Module.Name<T>`."""

    name: str
    arguments: tuple[TypeExpr, ...] = ()
    qualifier: TypeName | None = None


@frozen(eq=False)
class TupleType(TypeExpr):
    items: tuple[TypeExpr, ...]


@frozen(eq=False)
class ArrowType(TypeExpr):
    parameters: tuple[TypeExpr, ...]
    arrow: str
    result: TypeExpr


# Parts that expressions, statements and declarations share


@frozen(eq=False)
class Attribute(Node):
    """`{:name a, b}`, or `@Name(a, b)`, whose `name` then starts with `@`."""

    name: str
    arguments: tuple[Expr, ...]


@frozen(eq=False)
class Variable(Node):
    """A name being declared. The span is the name's. In a `case` it may turn out to be a constructor or a constant."""

    name: str
    type: TypeExpr | None = None
    modifiers: tuple[str, ...] = ()
    default: Expr | None = None


@frozen(eq=False)
class Binder(Node):
    """`x: T <- source {:attributes} | range` in a quantifier, a comprehension or a `forall` statement."""

    variable: Variable
    source: Expr | None
    attributes: tuple[Attribute, ...]
    range: Expr | None


@frozen(eq=False)
class Clause(Node):
    """`requires`, `ensures`, `invariant`, `yield requires` and `yield ensures` hold one expression; `reads`,
    `modifies` and `decreases` hold one or more. The span runs from the keyword and includes an old-style `;`."""

    keyword: str
    expressions: tuple[Expr, ...]
    attributes: tuple[Attribute, ...] = ()
    label: str | None = None


@frozen(eq=False)
class ConstructorPattern(Node):
    """`Name(a, b)`, or a tuple where `name` is empty."""

    name: str
    arguments: tuple[Pattern, ...]


@frozen(eq=False)
class OrPattern(Node):
    options: tuple[Pattern, ...]


# Expressions


@frozen(eq=False)
class Literal(Expr):
    """`kind` is int, real, bool, char, string or null. Only in a pattern can `text` start with a minus sign."""

    kind: str
    text: str


Pattern: TypeAlias = Variable | ConstructorPattern | OrPattern | Literal


@frozen(eq=False)
class Name(Expr):
    name: str
    type_arguments: tuple[TypeExpr, ...] = ()


class This(Expr):
    __slots__ = ()


class Wildcard(Expr):
    """`*` as a guard, a value, a frame or a measure, and `...` in a refinement."""

    __slots__ = ()


@frozen(eq=False)
class Member(Expr):
    target: Expr
    name: str
    type_arguments: tuple[TypeExpr, ...] = ()


@frozen(eq=False)
class Call(Expr):
    """`names` is empty, or has the name (`n := 1`) or None for each argument. `F@label(x)` and `P#[depth](x)` too."""

    callee: Expr
    arguments: tuple[Expr, ...]
    names: tuple[str | None, ...] = ()
    label: str | None = None
    depth: Expr | None = None


@frozen(eq=False)
class Index(Expr):
    target: Expr
    indices: tuple[Expr, ...]


@frozen(eq=False)
class Slice(Expr):
    target: Expr
    low: Expr | None
    high: Expr | None


@frozen(eq=False)
class Split(Expr):
    """`s[1:2]`, or `s[1:2:]`, which has `rest`."""

    target: Expr
    lengths: tuple[Expr, ...]
    rest: bool


@frozen(eq=False)
class Update(Expr):
    """`s[index := value]`."""

    target: Expr
    index: Expr
    value: Expr


@frozen(eq=False)
class FieldUpdate(Expr):
    """`d.(name := value)`."""

    target: Expr
    names: tuple[str, ...]
    values: tuple[Expr, ...]


@frozen(eq=False)
class FieldFrame(Expr):
    """``target`field`` in a frame. Without a target it is a field of `this`."""

    target: Expr | None
    field: str


@frozen(eq=False)
class Unary(Expr):
    """`-`, `!` or `~`."""

    operator: str
    operand: Expr


@frozen(eq=False)
class Binary(Expr):
    """Arithmetic, bitwise operators, shifts, `<==>`, `==>` and `<==`."""

    operator: str
    left: Expr
    right: Expr


@frozen(eq=False)
class Logical(Expr):
    """Two or more operands joined by `&&`, or by `||`."""

    operator: str
    operands: tuple[Expr, ...]


@frozen(eq=False)
class Comparison(Expr):
    """`a < b <= c`, with one operator fewer than operands: `== != < <= > >= in !in !!`, or `==#` and `!=#`, each of
    which has an entry in `depths`."""

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]
    depths: tuple[Expr, ...] = ()


@frozen(eq=False)
class DecreasesTo(Expr):
    left: tuple[Expr, ...]
    right: tuple[Expr, ...]
    strict: bool


@frozen(eq=False)
class Cardinality(Expr):
    operand: Expr


@frozen(eq=False)
class Cast(Expr):
    """`operand as type` or `operand is type`."""

    operator: str
    operand: Expr
    type: TypeExpr


@frozen(eq=False)
class Display(Expr):
    """The items of a seq, set, iset or multiset."""

    kind: str
    items: tuple[Expr, ...]


@frozen(eq=False)
class MapDisplay(Expr):
    kind: str
    keys: tuple[Expr, ...]
    values: tuple[Expr, ...]


@frozen(eq=False)
class TupleDisplay(Expr):
    items: tuple[Expr, ...]
    names: tuple[str | None, ...] = ()


@frozen(eq=False)
class Builtin(Expr):
    """`old`, `fresh`, `unchanged`, `allocated`, `assigned`, `multiset` or `seq`, applied to its operands."""

    name: str
    operands: tuple[Expr, ...]
    label: str | None = None
    type_arguments: tuple[TypeExpr, ...] = ()


@frozen(eq=False)
class BindingGuard(Expr):
    """`x, y :| condition` as the guard of an `if`. The variables are in scope in its branch."""

    variables: tuple[Variable, ...]
    condition: Expr


@frozen(eq=False)
class Branch(Node):
    """A guard with what it guards: an expression in an `IfExpr`, otherwise a `Block`."""

    guard: Expr
    body: Expr | Block


@frozen(eq=False)
class Case(Node):
    """`body` is an expression in a `MatchExpr`, and a `Block` in a `Match`."""

    pattern: Pattern
    body: Expr | Block


@frozen(eq=False)
class IfExpr(Expr):
    branches: tuple[Branch, ...]
    otherwise: Expr


@frozen(eq=False)
class MatchExpr(Expr):
    subject: Expr
    cases: tuple[Case, ...]


@frozen(eq=False)
class Quantifier(Expr):
    kind: str
    binders: tuple[Binder, ...]
    body: Expr


@frozen(eq=False)
class Comprehension(Expr):
    """A set, iset, map or imap. `term` is the element or the map's value; a missing `term` of a set, or `key` of a
    map, is the one bound variable."""

    kind: str
    binders: tuple[Binder, ...]
    key: Expr | None
    term: Expr | None


@frozen(eq=False)
class Lambda(Expr):
    parameters: tuple[Variable, ...]
    clauses: tuple[Clause, ...]
    body: Expr


@frozen(eq=False)
class Let(Expr):
    """Statements before an expression: `var`, `:-`, `assert`, `assume`, `calc`, `reveal`, `forall` or a lemma call."""

    steps: tuple[Stmt, ...]
    body: Expr


@frozen(eq=False)
class New(Expr):
    """`new C(x)` or `new C.Init(x)`. Only resolution can tell whether the last part of `type` names a constructor."""

    type: TypeExpr
    arguments: tuple[Expr, ...]
    names: tuple[str | None, ...] = ()


@frozen(eq=False)
class NewArray(Expr):
    """`new T[n, m]`, `new T[n](initializer)` or `new T[][items]`."""

    type: TypeExpr | None
    lengths: tuple[Expr, ...]
    initializer: Expr | None
    items: tuple[Expr, ...] | None


# Statements


@frozen(eq=False)
class Block(Stmt):
    statements: tuple[Stmt, ...]


@frozen(eq=False)
class VarDecl(Stmt):
    """`operator` is `:=`, `:|`, `:-` or None. `mode` is the `assume`, `assert` or `expect` that follows it."""

    patterns: tuple[Pattern, ...]
    operator: str | None
    values: tuple[Expr, ...]
    ghost: bool = False
    mode: str | None = None
    proof: Block | None = None


@frozen(eq=False)
class Assign(Stmt):
    """As `VarDecl`, to what exists already. A `:-` may have no targets."""

    targets: tuple[Expr, ...]
    operator: str
    values: tuple[Expr, ...]
    mode: str | None = None
    proof: Block | None = None


@frozen(eq=False)
class CallStmt(Stmt):
    call: Expr
    proof: Block | None = None


@frozen(eq=False)
class Claim(Stmt):
    """`assert`, `assume` or `expect`."""

    keyword: str
    condition: Expr
    attributes: tuple[Attribute, ...] = ()
    label: str | None = None
    message: Expr | None = None
    proof: Block | None = None


@frozen(eq=False)
class Simple(Stmt):
    """A keyword and its expressions: `return`, `yield`, `print`, `reveal`, `hide`, `new` (the divider) or `...`."""

    keyword: str
    values: tuple[Expr, ...] = ()


@frozen(eq=False)
class Jump(Stmt):
    """`break` or `continue`, to a label or `levels` loops out (`break continue` is a `continue` with two)."""

    keyword: str
    label: str | None
    levels: int


@frozen(eq=False)
class If(Stmt):
    """With `alternatives` it is `if case ...`, which takes any branch whose guard holds."""

    branches: tuple[Branch, ...]
    otherwise: Block | None
    alternatives: bool = False


@frozen(eq=False)
class While(Stmt):
    guard: Expr
    clauses: tuple[Clause, ...]
    body: Block | None


@frozen(eq=False)
class WhileCases(Stmt):
    clauses: tuple[Clause, ...]
    branches: tuple[Branch, ...]


@frozen(eq=False)
class For(Stmt):
    variable: Variable
    first: Expr
    upward: bool
    last: Expr
    clauses: tuple[Clause, ...]
    body: Block | None


@frozen(eq=False)
class Match(Stmt):
    subject: Expr
    cases: tuple[Case, ...]


@frozen(eq=False)
class Forall(Stmt):
    binders: tuple[Binder, ...]
    clauses: tuple[Clause, ...]
    body: Block | None


@frozen(eq=False)
class Calc(Stmt):
    """`operators[i]` relates `lines[i]` to the next line. `hints` holds every hint, in order."""

    lines: tuple[Expr, ...]
    operators: tuple[str, ...]
    hints: tuple[Stmt, ...]


@frozen(eq=False)
class Labeled(Stmt):
    """`body` is the block, `if` or loop that the labels name. Before any other statement they stand alone."""

    labels: tuple[str, ...]
    body: Stmt | None


@frozen(eq=False)
class Framed(Stmt):
    """A `modify` statement, whose frame is its one `modifies` clause, or an `opaque` block."""

    keyword: str
    clauses: tuple[Clause, ...]
    body: Block | None

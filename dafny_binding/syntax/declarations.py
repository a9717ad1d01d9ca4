"""The tree of declarations. A module or a type is its header alone: `Entry` says what it contains."""

from __future__ import annotations

import typing

from attrs import frozen

from dafny_binding.syntax.nodes import Attribute, Block, Clause, Expr, Node, TypeExpr, Variable

ANONYMOUS_CONSTRUCTOR = "_ctor"

Damage = typing.Literal["header", "body"]
"""Where a declaration stopped parsing. With a damaged header, any part of it may be missing."""


@frozen(eq=False)
class TypeParameter(Node):
    """`T(==, !new) extends Bound`. Each of the `characteristics` is `==`, `0`, `00` or `!new`."""

    name: str
    bounds: tuple[TypeExpr, ...] = ()
    characteristics: tuple[str, ...] = ()


@frozen(eq=False, kw_only=True)
class Declaration(Node):
    """`kind` is the declaration's keyword. A bare `Declaration` is text of which no more than that could be read."""

    kind: str
    name: str
    name_start: int
    name_end: int
    modifiers: tuple[str, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    type_parameters: tuple[TypeParameter, ...] = ()
    damage: Damage | None = None

    def attribute(self, *names: str) -> Attribute | None:
        """The attribute with one of these names, such as `axiom` or `@Axiom`. As in Dafny, the last one counts."""
        for attribute in reversed(self.attributes):
            if attribute.name in names:
                return attribute
        return None


@frozen(eq=False, kw_only=True)
class Routine(Declaration):
    """A method, lemma, constructor, iterator, function or predicate.

    `results` are the out-parameters, or a function's named result. Older spellings are normalised: `copredicate` has
    the modifier `greatest`, `inductive` is `least`, and `function method` has the modifier `compiled`.
    """

    parameters: tuple[Variable, ...] = ()
    results: tuple[Variable, ...] = ()
    result_type: TypeExpr | None = None
    inherits_signature: bool = False
    signature_end: int = 0
    clauses: tuple[Clause, ...] = ()
    body: Expr | Block | None = None
    body_start: int | None = None
    by_method: Block | None = None

    @property
    def is_function(self) -> bool:
        return self.kind in ("function", "predicate")

    @property
    def header_end(self) -> int:
        """The end of the last clause, or else of the signature."""
        return self.clauses[-1].end if self.clauses else self.signature_end


@frozen(eq=False, kw_only=True)
class Field(Declaration):
    """A `var` of a class, or a `const` anywhere."""

    type: TypeExpr | None
    value: Expr | None = None


@frozen(eq=False, kw_only=True)
class Constructor(Declaration):
    """One case of a datatype. A parameter without a name has the empty name."""

    parameters: tuple[Variable, ...]


@frozen(eq=False, kw_only=True)
class TypeDeclaration(Declaration):
    """A class, trait, datatype, codatatype, newtype or type (a synonym, a subset type or an abstract type)."""

    parents: tuple[TypeExpr, ...] = ()
    constructors: tuple[Constructor, ...] = ()
    base: TypeExpr | None = None
    variable: Variable | None = None
    constraint: Expr | None = None
    witness: Expr | None = None


@frozen(eq=False, kw_only=True)
class Module(Declaration):
    """`module A.B.C` has the name `C` and the prefix `A`, `B`."""

    prefix: tuple[str, ...] = ()
    refines: tuple[str, ...] = ()


@frozen(eq=False, kw_only=True)
class Import(Declaration):
    """`name` is the local name. An abstract import (`import A : B`) has the modifier `abstract`."""

    path: tuple[str, ...]
    opened: bool
    export_sets: tuple[str, ...]


@frozen(eq=False, kw_only=True)
class Export(Declaration):
    """The default export set has the empty name. `provides` and `reveals` hold dotted names, or `*`."""

    provides: tuple[str, ...]
    reveals: tuple[str, ...]
    extends: tuple[str, ...]


@frozen(eq=False, kw_only=True)
class Include(Declaration):
    """The name span is that of the string literal."""

    path: str

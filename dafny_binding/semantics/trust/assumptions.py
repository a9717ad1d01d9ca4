"""What one declaration asks Dafny to take on trust."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dafny_binding.semantics.components import automatic_invariant
from dafny_binding.semantics.names.modules import is_abstract, lacks_ancestor, lineage
from dafny_binding.semantics.names.signatures import clauses, implementation, postconditions, versions
from dafny_binding.semantics.pairing.spec import assumes_false, counterpart, is_declared_axiom, is_hole
from dafny_binding.semantics.symbols import Scope, Symbol, per_symbol
from dafny_binding.semantics.trust.attributes import PlacedAttribute, marked, selecting_member, switched_off
from dafny_binding.semantics.trust.divergence import never_returns
from dafny_binding.semantics.trust.edges import inherited_routines
from dafny_binding.semantics.trust.emptiness import promises_unproved_value
from dafny_binding.semantics.trust.expectations import promises_nothing
from dafny_binding.semantics.trust.statements import StatementKind, assuming_statements
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts
from dafny_binding.syntax.lexer import runs

AssumptionKind = Literal[
    StatementKind,
    "axiom",
    "extern",
    "no-body",
    "hole",
    "verify-false",
    "selective-checking",
    "only-elsewhere",
    "never-returns",
    "may-diverge",
    "termination-false",
    "concurrent",
]

BENIGN: frozenset[AssumptionKind] = frozenset({"run-time-check", "may-diverge", "termination-false", "concurrent"})
"""These leave the postcondition proved for every run that ends."""

_STRUCTURAL = frozenset({"module", "import", "export", "include"})


class Identity(NamedTuple):
    """What an assumption is. It stays the same when lines move, and when layout or comments change."""

    declaration: str
    kind: str
    tokens: str
    occurrence: int


class Assumption(NamedTuple):
    """Something that Dafny believes without proof. It stands in the text of `symbol`: at `node`, or else at the name.

    `declaration` is the qualified name of `symbol`, or of what that module inherits without a body. `text` is what is
    believed, on one line: a statement, or a declaration up to its body. `occurrence` counts its repeats from 1.
    """

    kind: AssumptionKind
    symbol: Symbol
    node: n.Node | None
    declaration: str
    text: str
    occurrence: int = 1

    @property
    def identity(self) -> Identity:
        return Identity(self.declaration, self.kind, spaced_tokens(self.text), self.occurrence)


def assumptions(symbol: Symbol) -> tuple[Assumption, ...]:
    """The declaration's own, and not those of what it uses or of its members.

    A module has one for each routine that it inherits and leaves without a body. A member that is not verified because
    of an `{:only}` has that one, which stands on the marked member.
    """
    if symbol.kind in _STRUCTURAL:
        inherited = inherited_routines(symbol.scope) if symbol.scope else ()
        return tuple(filter(None, [gap(routine, symbol.scope or symbol.parent) for routine in inherited]))
    selected = selecting_member(symbol)
    if selected is None or not _has_proof(symbol):
        return _own(symbol)
    holder, attribute = selected
    text = _one_line(holder.text(attribute))
    return (*_own(symbol), Assumption("only-elsewhere", holder, attribute, holder.qualified_name, text))


def gap(symbol: Symbol, module: Scope) -> Assumption | None:
    """What an abstract module leaves to its refinements nobody proves, if a concrete `module` has it as it is."""
    if not is_left_to_refinement(symbol) or is_abstract(module):
        return None
    home, header = symbol.parent.module, module.header
    if header is None or home not in lineage(module):
        return Assumption("no-body", symbol, None, symbol.qualified_name, _contract(symbol))
    name = module.name + symbol.qualified_name.removeprefix(home.name)
    kind: AssumptionKind = "extern" if marked(symbol, "extern", "@Extern") else "no-body"
    return Assumption(kind, header, None, name, _contract(symbol))


def is_left_to_refinement(symbol: Symbol) -> bool:
    """Whether a routine of an abstract module promises something, and has no body yet."""
    declaration = symbol.declaration
    if not isinstance(declaration, d.Routine) or declaration.body_start is not None or declaration.damage:
        return False
    if not is_abstract(symbol.parent.module) or _is_left_to_overrides(symbol) or implementation(symbol):
        return False
    return not _own(symbol) and _promises(symbol)


def spaced_tokens(text: str) -> str:
    """A text without its layout and comments."""
    return " ".join(token_texts(text))


def is_own_hole(symbol: Symbol) -> bool:
    """Whether the file in question is a spec, and this is one of its holes."""
    unit = symbol.unit
    return unit.is_root and (unit.is_spec or (unit.path or "").lower().endswith(".spec.dfy")) and is_hole(symbol)


def skipping_attribute(routine: Symbol) -> n.Attribute | None:
    """Older versions of Dafny hand every attribute to Boogie, which verifies no body that it ignores or inlines."""
    for attribute in routine.declaration.attributes:
        argument = routine.text(attribute.arguments[0]) if attribute.arguments else ""
        if (attribute.name == "ignore" and argument != "false") or (
            attribute.name == "inline" and argument[:1].isdigit()
        ):
            return attribute
    return None


_Found = tuple[AssumptionKind, n.Node | None]


@per_symbol
def _own(symbol: Symbol) -> tuple[Assumption, ...]:
    declaration = symbol.declaration
    if declaration.damage == "header" or not isinstance(declaration, d.Routine | d.Field | d.TypeDeclaration):
        return ()
    if isinstance(declaration, d.Routine) and _is_ordinary(symbol, declaration):
        found = _in_statements(symbol)
    elif whole := _unproved_routine(symbol) if symbol.is_routine else _unproved_definition(symbol):
        found = [whole]
    else:
        found = [*_in_header(symbol), *_in_statements(symbol)]
    return _numbered(symbol, found) if found else ()


def _numbered(symbol: Symbol, found: list[_Found]) -> tuple[Assumption, ...]:
    seen: Counter[tuple[str, str]] = Counter()
    numbered = []
    for kind, node in found:
        if isinstance(node, n.Stmt | n.Clause):
            text = _one_line(symbol.text(node)).removesuffix(";")
        else:
            text = _contract(symbol)
        key = (kind, spaced_tokens(text))
        seen[key] += 1
        numbered.append(Assumption(kind, symbol, node, symbol.qualified_name, text, seen[key]))
    return tuple(numbered)


def _is_ordinary(symbol: Symbol, routine: d.Routine) -> bool:
    """Whether it is plain at a glance that only a statement can assume anything. That is so of most routines."""
    if routine.attributes or routine.body is None:
        return False
    for clause in routine.clauses:
        if clause.attributes or clause.expressions[0].__class__ is n.Wildcard:
            return False
    return len(lineage(symbol.parent.module)) == 1


def _in_statements(symbol: Symbol) -> list[_Found]:
    found: list[_Found] = [*assuming_statements(symbol)]
    if found and (original := symbol if is_own_hole(symbol) else counterpart(symbol)) and is_hole(original):
        found = [("hole" if node and assumes_false(node) else kind, node) for kind, node in found]
    return [(kind, node) for kind, node in found if kind != "hole" or not is_own_hole(symbol)]


def _unproved_routine(symbol: Symbol) -> _Found | None:
    """Why a routine has no proof at all. Dafny checks a body even under `{:axiom}` or `{:extern}`."""
    if (placed := _unverified(symbol)) and _has_proof(symbol):
        return "verify-false", _here(symbol, placed)
    extern = marked(symbol, "extern", "@Extern")
    if implementation(symbol):
        is_replaced = extern and switched_off(symbol, "compile") and _promises(symbol)
        return ("extern", _here(symbol, extern)) if is_replaced else None
    if _is_left_to_overrides(symbol):
        return None
    is_axiom = any(map(is_declared_axiom, versions(symbol)))
    if extern and (is_axiom or not is_abstract(symbol.parent.module)):
        return ("extern", _here(symbol, extern)) if _promises(symbol) else None
    if is_axiom and _promises(symbol):
        return "axiom", _here(symbol, marked(symbol, "axiom", "@Axiom"))
    if is_abstract(symbol.parent.module) or lacks_ancestor(symbol.parent.module) or is_own_hole(symbol):
        return None
    if (original := counterpart(symbol)) and is_hole(original):
        return "hole", None
    return ("no-body", None) if _promises(symbol) else None


def _unproved_definition(symbol: Symbol) -> _Found | None:
    """Dafny proves that a constant and a default value have their types, and that a constrained type has a value."""
    if not any(version.declaration.attributes for version in (*versions(symbol), *symbol.constructors)):
        return None
    if _has_proof(symbol):
        if placed := _unverified(symbol):
            return "verify-false", _here(symbol, placed)
        if symbol.kind == "type" and (placed := marked(symbol, "axiom", "@Axiom")):
            return "axiom", _here(symbol, placed)
    elif symbol.kind == "const" and (placed := marked(symbol, "extern", "@Extern")):
        is_initialised = not symbol.is_static and symbol.owner is not None and symbol.owner.kind == "class"
        if not is_initialised and promises_unproved_value(symbol):
            return "extern", _here(symbol, placed)
    return None


def _in_header(symbol: Symbol) -> Iterator[_Found]:
    """What leaves a part of a proof out."""
    for part in (symbol, *symbol.constructors):
        if not any(version.declaration.attributes for version in versions(part)) or not _has_proof(part):
            continue
        if placed := marked(part, "selective_checking"):
            yield "selective-checking", placed.attribute if placed.holder is part else None
        if part is not symbol and (placed := _unverified(part)):
            yield "verify-false", placed.attribute
        if attribute := skipping_attribute(part):
            yield "boogie-attribute", attribute
    if symbol.is_routine:
        yield from _in_clauses(symbol)
    elif symbol.scope is not None:
        assumed = marked(symbol, "AssumeCrossModuleTermination", "@AssumeCrossModuleTermination")
        if (placed := assumed or switched_off(symbol, "termination")) and placed.holder is symbol:
            yield "termination-false", placed.attribute


def _in_clauses(symbol: Symbol) -> Iterator[_Found]:
    body = symbol.routine.body
    for owner, clause in clauses(symbol, "decreases", "reads", "modifies"):
        if owner is symbol and any(attribute.name == "assume_concurrent" for attribute in clause.attributes):
            yield "concurrent", clause
    for owner, clause in clauses(symbol, "decreases")[-1:]:
        # A refinement's measure replaces the one that it inherits, so only the last counts.
        if isinstance(clause.expressions[0], n.Wildcard) and isinstance(body, n.Block):
            is_endless = not promises_nothing(symbol) and never_returns(symbol, body)
            yield "never-returns" if is_endless else "may-diverge", clause if owner is symbol else None


def _has_proof(symbol: Symbol) -> bool:
    """Whether Dafny has anything to check that others rely on: a definition, a default value or an override."""
    for version in versions(symbol):
        match version.declaration:
            case d.Routine(body_start=int()) | d.Field(value=n.Expr()) | d.TypeDeclaration(constraint=n.Expr()):
                return True
            case d.Routine(parameters=parameters) | d.Constructor(parameters=parameters):
                if any(parameter.default for parameter in parameters):
                    return True
    owner = symbol.owner
    return symbol.is_routine and owner is not None and bool(getattr(owner.declaration, "parents", ()))


def _promises(routine: Symbol) -> bool:
    return bool(postconditions(routine) or automatic_invariant(routine)) or promises_unproved_value(routine)


def _is_left_to_overrides(routine: Symbol) -> bool:
    """Whether each type that extends the routine's trait must give it a body."""
    if routine.owner is None or routine.owner.kind != "trait" or routine.is_static:
        return False
    return marked(routine, "extern", "@Extern", "opaque_reveal") is None


def _unverified(symbol: Symbol) -> PlacedAttribute | None:
    return switched_off(symbol, "verify") or switched_off(symbol, "@Verify")


def _here(symbol: Symbol, placed: PlacedAttribute | None) -> n.Node | None:
    return placed.attribute if placed and placed.holder is symbol else None


def _contract(symbol: Symbol) -> str:
    """A declaration up to its body, then the clauses that it inherits."""
    declaration = symbol.declaration
    if not isinstance(declaration, d.Routine):
        return _one_line(symbol.text()).removesuffix(" {")
    inherited = [version.text(clause) for version in versions(symbol)[1:] for clause in version.routine.clauses]
    return _one_line("\n".join([symbol.piece.text[declaration.start : declaration.header_end], *inherited]))


def _one_line(text: str) -> str:
    """The tokens, with one blank wherever there was layout or a comment."""
    parts: list[str] = []
    end = 0
    for run in runs(text):
        for start, token in zip(run.starts, run.texts, strict=True):
            parts.append(f" {token}" if parts and start > end else token)
            end = start + len(token)
    return "".join(parts)

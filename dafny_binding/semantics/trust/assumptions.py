"""What one declaration asks Dafny to take on trust."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.members import ancestry, unfolded
from dafny_binding.semantics.names.modules import lacks_ancestor
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.names.signatures import (
    clauses,
    implementation,
    postconditions,
    self_type,
    signature,
    versions,
)
from dafny_binding.semantics.pairing.spec import assumes_false, counterpart, is_abstract_member, is_hole
from dafny_binding.semantics.symbols import Symbol, Unit, per_symbol
from dafny_binding.semantics.trust.divergence import never_returns
from dafny_binding.semantics.vacuity.flow import THIS, sources
from dafny_binding.semantics.vacuity.outputs import depends_on, outputs
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

AssumptionKind = Literal[
    "axiom",
    "extern",
    "no-body",
    "hole",
    "verify-false",
    "selective-checking",
    "boogie-attribute",
    "only-elsewhere",
    "only-assertion",
    "assume",
    "expect",
    "bodyless-loop",
    "bodyless-forall",
    "never-returns",
    "run-time-check",
    "may-diverge",
    "termination-false",
    "concurrent",
]

BENIGN: frozenset[AssumptionKind] = frozenset({"run-time-check", "may-diverge", "termination-false", "concurrent"})
"""These leave the postcondition proved for every run that ends."""

_STATEMENT_WORDS = frozenset({"assume", "expect", "only", "verified_under"})
_SIMPLE = frozenset({n.Claim, n.Assign, n.VarDecl, n.CallStmt, n.Simple})
_ASSERTION_ATTRIBUTES: dict[str, AssumptionKind] = {"only": "only-assertion", "verified_under": "boogie-attribute"}
_MAX_RESULT_TYPES = 64
_LOOP_WORDS = frozenset({"while", "for"})


class Assumption(NamedTuple):
    """It is `symbol`'s, and stands in the text of `holder`: at `node`, or with none at the name."""

    kind: AssumptionKind
    symbol: Symbol
    holder: Symbol
    node: n.Node | None = None


@per_symbol
def assumptions(symbol: Symbol) -> tuple[Assumption, ...]:
    """Its own, and not those of what it uses."""
    declaration = symbol.declaration
    if not isinstance(declaration, d.Routine):
        return _in_definition(symbol) if isinstance(declaration, d.Field | d.TypeDeclaration) else ()
    if declaration.damage == "header":
        return ()
    if _is_ordinary(symbol, declaration):
        return tuple(_in_statements(symbol, symbol))
    if whole := _unproved(symbol):
        return (whole,)
    found = [found for version in versions(symbol) for found in _in_statements(symbol, version)]
    if is_own_hole(symbol):
        found = [assumption for assumption in found if not (assumption.node and assumes_false(assumption.node))]
    elif (original := counterpart(symbol)) and is_hole(original):
        found = [a._replace(kind="hole") if a.node and assumes_false(a.node) else a for a in found]
    return (*found, *_in_header(symbol))


def is_own_hole(symbol: Symbol) -> bool:
    """Whether the file in question is a spec, and this is one of its holes."""
    unit = symbol.unit
    return unit.is_root and (unit.is_spec or (unit.path or "").lower().endswith(".spec.dfy")) and is_hole(symbol)


def marked_only(unit: Unit) -> Symbol | None:
    """A member whose `{:only}` switches off the other proofs of its file."""
    memo, key = unit.world.memo, (marked_only, unit)
    if key not in memo:
        marked = [symbol for declaration, symbol in unit.symbols.items() if declaration.attributes]
        memo[key] = next(
            (s for s in marked if s.scope is None and s.declaration.attribute("only", "@VerifyOnly")), None
        )
    found: Symbol | None = memo[key]
    return found


def skipping_attribute(routine: Symbol) -> n.Attribute | None:
    """Older versions of Dafny hand every attribute to Boogie, which verifies no body that it ignores or inlines."""
    for attribute in routine.declaration.attributes:
        argument = routine.text(attribute.arguments[0]) if attribute.arguments else ""
        if (attribute.name == "ignore" and argument != "false") or (
            attribute.name == "inline" and argument[:1].isdigit()
        ):
            return attribute
    return None


def _in_definition(symbol: Symbol) -> tuple[Assumption, ...]:
    """Dafny proves that a constant has its type, and that a constrained type has a value."""
    declaration = symbol.declaration
    has_proof = getattr(declaration, "value", None) or getattr(declaration, "constraint", None)
    if has_proof and (attribute := _switched_off(symbol, "verify", "@Verify")):
        return (Assumption("verify-false", symbol, symbol, attribute),)
    return tuple(_in_statements(symbol, symbol)) if "assume" in symbol.piece.words else ()


def _is_ordinary(symbol: Symbol, routine: d.Routine) -> bool:
    """Whether it is plain at a glance that only a statement can assume anything. That is so of most routines."""
    if routine.attributes or routine.body is None or symbol.parent.is_type or "assume" in symbol.piece.words:
        return False
    if any(clause.attributes or clause.expressions[0].__class__ is n.Wildcard for clause in routine.clauses):
        return False
    return (symbol.parent.parent is None or len(versions(symbol)) == 1) and marked_only(symbol.unit) is None


def _unproved(symbol: Symbol) -> Assumption | None:
    """Why the declaration has no proof at all."""
    holder = implementation(symbol)
    has_contract = bool(postconditions(symbol)) or _result_may_not_exist(symbol)
    for version in versions(symbol) if holder is None else (symbol, holder):
        if not version.declaration.attributes:
            continue
        if attribute := _switched_off(version, "verify", "@Verify"):
            return Assumption("verify-false", symbol, version, attribute) if holder or has_contract else None
        is_inherited = holder is None and symbol.owner is not None and symbol.owner.kind == "trait"
        if has_contract and not is_inherited and (attribute := version.declaration.attribute("axiom", "@Axiom")):
            return Assumption("axiom", symbol, version, attribute)
        is_imported = has_contract and holder is None and not is_abstract_member(symbol)
        if is_imported and (attribute := version.declaration.attribute("extern", "@Extern")):
            return Assumption("extern", symbol, version, attribute)
    if holder is not None or is_abstract_member(symbol) or lacks_ancestor(symbol.parent.module) or is_own_hole(symbol):
        return None
    if (original := counterpart(symbol)) and is_hole(original):
        return Assumption("hole", symbol, symbol)
    return Assumption("no-body", symbol, symbol) if has_contract else None


def _result_may_not_exist(symbol: Symbol) -> bool:
    """A result whose type has `witness *` is a postcondition in disguise: it promises that there is such a value."""
    declared = signature(symbol)
    pending = [declared.result] if symbol.is_function else list(declared.result_types)
    for found in islice(pending, _MAX_RESULT_TYPES):
        if found.symbol and isinstance(getattr(found.symbol.declaration, "witness", None), n.Wildcard):
            return True
        pending += found.arguments if found.name == "tuple" else filter(None, [unfolded(found)])
    return False


def _in_header(symbol: Symbol) -> Iterator[Assumption]:
    holder = implementation(symbol)
    if holder and (attribute := holder.declaration.attribute("selective_checking")):
        yield Assumption("selective-checking", symbol, holder, attribute)
    if holder and (attribute := skipping_attribute(holder)):
        yield Assumption("boogie-attribute", symbol, holder, attribute)
    if holder and marked_only(symbol.unit) and not symbol.declaration.attribute("only", "@VerifyOnly"):
        yield Assumption("only-elsewhere", symbol, symbol)
    for owner, clause in clauses(symbol, "decreases", "reads", "modifies"):
        if clause.keyword == "decreases" and isinstance(clause.expressions[0], n.Wildcard) and holder:
            body = holder.routine.body
            is_endless = isinstance(body, n.Block) and never_returns(symbol, body)
            yield Assumption("never-returns" if is_endless else "may-diverge", symbol, owner, clause)
            break
        if any(attribute.name == "assume_concurrent" for attribute in clause.attributes):
            yield Assumption("concurrent", symbol, owner, clause)
    if symbol.owner and (unchecked := _unchecked_termination(symbol.owner)):
        yield unchecked


@per_symbol
def _unchecked_termination(owner: Symbol) -> Assumption | None:
    for ancestor in ancestry(self_type(owner)):
        if (holder := ancestor.symbol) is not None:
            assumed = holder.declaration.attribute("AssumeCrossModuleTermination", "@AssumeCrossModuleTermination")
            if attribute := assumed or _switched_off(holder, "termination"):
                return Assumption("termination-false", holder, holder, attribute)
    return None


def _switched_off(symbol: Symbol, *names: str) -> n.Attribute | None:
    attribute = symbol.declaration.attribute(*names)
    return attribute if attribute and [symbol.text(value) for value in attribute.arguments] == ["false"] else None


def _in_statements(symbol: Symbol, holder: Symbol) -> Iterator[Assumption]:
    words = holder.piece.words
    if not words.isdisjoint(_STATEMENT_WORDS) or _may_hide_statements(holder):
        nodes = walk(holder.declaration)
    elif holder.is_routine and not words.isdisjoint(_LOOP_WORDS):
        nodes = _loops(holder.routine.body)
    else:
        return
    for node in nodes:
        kind: AssumptionKind | None = None
        if isinstance(node, n.Claim):
            condition = node.condition
            if node.keyword == "assert":
                kind = next(
                    filter(None, [_ASSERTION_ATTRIBUTES.get(attribute.name) for attribute in node.attributes]), None
                )
            elif not isinstance(condition, n.Wildcard) and getattr(condition, "text", "") != "true":
                kind = "assume" if node.keyword == "assume" else _expectation(symbol, node)
        elif isinstance(node, n.VarDecl | n.Assign) and node.mode in ("assume", "expect"):
            kind = "assume" if node.mode == "assume" else _expectation(symbol, None)
        elif isinstance(node, n.While | n.For) and node.body is None:
            is_skeleton = isinstance(node, n.While) and holder.text(node.guard) == "..."
            kind = None if is_skeleton else "bodyless-loop"
        elif isinstance(node, n.Forall) and node.body is None and node.clauses:
            kind = "bodyless-forall"
        if kind:
            yield Assumption(kind, symbol, holder, node)


def _may_hide_statements(symbol: Symbol) -> bool:
    """Whether a `forall` statement with an `ensures`, or a loop within a proof, may stand anywhere in the body."""
    words, declaration = symbol.piece.words, symbol.declaration
    if not isinstance(declaration, d.Routine) or declaration.body_start is None:
        return False
    if "forall" in words and symbol.piece.text.find("ensures", declaration.body_start) >= 0:
        return True
    return not (words.isdisjoint(_LOOP_WORDS) or words.isdisjoint(("by", "calc")))


def _loops(body: n.Node | None) -> Iterator[n.Node]:
    """Those outside expressions and proofs, at a fraction of the cost of a full walk."""
    pending = [body]
    while pending:
        node = pending.pop()
        if isinstance(node, n.Block):
            pending += [inner for inner in reversed(node.statements) if inner.__class__ not in _SIMPLE]
        elif isinstance(node, n.While | n.For | n.Forall | n.Labeled | n.Framed):
            yield node
            pending.append(node.body)
        elif isinstance(node, n.If | n.WhileCases):
            pending += [getattr(node, "otherwise", None), *[branch.body for branch in reversed(node.branches)]]
        elif isinstance(node, n.Match):
            pending += [case.body for case in reversed(node.cases)]


def _expectation(symbol: Symbol, claim: n.Claim | None) -> AssumptionKind | None:
    """The verifier assumes what an `expect` checks at run time. In a test that is the point."""
    if not symbol.is_routine:
        return None
    if component(symbol).binding == "exempt":
        # Whoever calls it takes its postcondition for proved.
        is_relied_on = bool(postconditions(symbol)) and claim is not None
        return "expect" if is_relied_on and not symbol.is_function else None
    if claim is None:
        return "run-time-check"
    if getattr(claim.condition, "text", "") == "false":
        return "expect" if claim in _outermost(symbol) else "run-time-check"
    resolved(symbol)
    found = sources(symbol, claim.condition)
    if symbol.kind == "constructor" and THIS in found:
        return "expect"
    mentioned = any(depends_on(symbol, found, output) for output in outputs(symbol))
    return "expect" if mentioned else "run-time-check"


@per_symbol
def _outermost(symbol: Symbol) -> frozenset[n.Stmt]:
    """The statements that every run of the body comes to, up to the first that may leave it."""
    body, found = symbol.routine.body, set()
    for statement in body.statements if isinstance(body, n.Block) else ():
        found.add(statement)
        if any(isinstance(inner, n.Simple) and inner.keyword == "return" for inner in walk(statement)):
            break
    return frozenset(found)

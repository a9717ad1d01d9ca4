"""The text of a predicate that says what a routine's inline postconditions do."""

from collections.abc import Sequence

from attrs import frozen

from dafny_binding.fixes import effects, layout
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.reasoner import Premises
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import may_hold_references
from dafny_binding.suggestions.expressions import resolved
from dafny_binding.suggestions.spellings import unused_name
from dafny_binding.suggestions.vocabulary import own_call, root_name
from dafny_binding.suggestions.well_formedness import obligations
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts, walk
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.precedence import CONJUNCT, needs_parentheses
from dafny_binding.syntax.printer import printed, rewritten

_MOST_OBLIGATIONS = 16


@frozen
class Predicate:
    """A predicate that still needs a name.

    `parts` are the nodes of the routine that it repeats: postconditions, preconditions and the parameters' types.
    """

    keywords: str
    signature: str
    clauses: tuple[str, ...]
    body: tuple[str, ...]
    arguments: tuple[str, ...]
    parts: tuple[n.Node, ...]

    def lines(self, name: str, step: str) -> list[str]:
        header = [f"{self.keywords} {name}{self.signature}", *[step + clause for clause in self.clauses]]
        return [*header, "{", *[line and step + line for line in self.body], "}"]

    def call(self, name: str) -> str:
        return printed(b.call(name, self.arguments))


def predicate(symbol: Symbol, claims: Sequence[n.Expr], *, legacy: bool) -> Predicate | None:
    """A predicate with these claims as its body, if there can be one. With `legacy`, a plain `predicate` is ghost."""
    found, declared = resolution(symbol), signature(symbol)
    recursive = [node for claim in claims for node in walk(claim) if found.target(node) is symbol]
    own_calls = [node for claim in claims for node in walk(claim) if _is_own_result(symbol, node)]
    if len(recursive) > len(own_calls) or any(effects.depends_on_allocation(symbol, claim) for claim in claims):
        return None
    is_twostate = any(effects.has_two_states(symbol, claim) for claim in claims)
    needed = [c.expressions[0] for c in _preconditions(symbol, claims, is_twostate)]
    outdated = [claim for claim in needed if _may_change(symbol, claim)]
    is_twostate |= bool(outdated)
    used = {name for claim in (*claims, *needed) for name in _roots(symbol, claim)}
    variables = [variable for variable in declared.parameters + declared.results if variable.name in used]
    frames = [frame for claim in (*claims, *needed) if claim not in outdated for frame in effects.reads(symbol, claim)]
    frames = [effects.EVERYTHING] if effects.EVERYTHING in frames else list(dict.fromkeys(frames))

    types = [variable.type for variable in variables if variable.type]
    parameters = [_parameter(symbol, variable, is_twostate) for variable in variables]
    arguments = [variable.name for variable in variables]
    result = unused_name("result", symbol.piece.words)
    if own_calls:
        written = symbol.routine.result_type
        types += filter(None, [written])
        parameters.append(f"{result}: {one_line(symbol.text(written)) if written else 'bool'}")
        arguments.append(printed(own_call(symbol)))
    parts = (*claims, *needed, *types)
    generics = _type_parameters(symbol, parts, types)
    if generics is None:
        return None

    is_compiled = not own_calls and effects.EVERYTHING not in frames
    is_compiled = is_compiled and all(effects.is_compilable(symbol, claim) for claim in claims)
    keywords = ["static"] if symbol.owner is not None and "this" not in used else []
    if is_twostate:
        keywords.append("twostate")
    elif not (legacy or is_compiled):
        keywords.append("ghost")
    texts = [one_line(symbol.text(claim)) for claim in needed]
    clauses = [f"requires {printed(b.old(t)) if c in outdated else t}" for c, t in zip(needed, texts, strict=True)]
    if frames:
        clauses.append(f"reads {', '.join(frames)}")
    return Predicate(
        " ".join([*keywords, "predicate"]),
        f"{generics}({', '.join(parameters)})",
        tuple(clauses),
        tuple(line for claim in claims for line in _conjunct(symbol, claim, own_calls, result, len(claims) > 1)),
        tuple(arguments),
        parts,
    )


def _roots(symbol: Symbol, claim: n.Expr) -> set[str]:
    found = resolution(symbol)
    return {name for node in walk(claim) if (name := root_name(symbol, node, found.target(node)))}


def _is_own_result(symbol: Symbol, node: n.Node) -> bool:
    if not isinstance(node, n.Call) or resolution(symbol).target(node.callee) is not symbol:
        return False
    return tuple(map(resolution(symbol).target, node.arguments)) == signature(symbol).parameters


def _may_change(symbol: Symbol, precondition: n.Expr) -> bool:
    modifies = any(clause.keyword == "modifies" for clause in symbol.routine.clauses)
    return modifies and any(effects.reads(symbol, precondition))


def _preconditions(symbol: Symbol, claims: Sequence[n.Expr], is_twostate: bool) -> list[n.Clause]:
    """The preconditions without which the body is not well-formed or, if that is unknown, all that may matter."""
    available = [c for c in symbol.routine.clauses if c.keyword == "requires"]
    available = [clause for clause in available if not resolution(symbol).part(clause).unresolved]
    texts = [printed(b.conjunction([one_line(symbol.text(claim)) for claim in claims]))] if available else []
    needed: set[n.Clause] = set()
    while texts:
        premises = _premises(symbol, texts.pop())
        if premises is None:
            usable = [c for c in available if is_twostate or not _may_change(symbol, c.expressions[0])]
            needed.update(_related(symbol, claims, usable))
            break
        added = [clause for clause in available if clause in premises - needed]
        texts += [one_line(symbol.text(clause.expressions[0])) for clause in added]
        needed.update(added)
    return [clause for clause in available if clause in needed]


def _premises(symbol: Symbol, text: str) -> set[n.Clause] | None:
    whole = resolved(symbol, text)
    if whole is None:
        return None
    conditions = obligations(symbol, whole)
    premises: set[n.Clause] = set()
    for number, (condition, _) in enumerate(conditions):
        clause = resolved(symbol, condition) if condition and number < _MOST_OBLIGATIONS else None
        with Premises(symbol) as contract:
            if clause is None or not contract.holds(clause.expression, clause.found):
                return None
            premises.update(placed.clause for placed in contract.explain(clause.expression, clause.found).premises)
    return premises


def _related(symbol: Symbol, claims: Sequence[n.Expr], preconditions: list[n.Clause]) -> set[n.Clause]:
    """Those that share a variable with the claims, or with another that does."""
    names = {name for claim in claims for name in _roots(symbol, claim)}
    waiting = {clause: _roots(symbol, clause.expressions[0]) for clause in preconditions}
    while reached := [clause for clause, roots in waiting.items() if roots & names]:
        names.update(*map(waiting.pop, reached))
    return set(preconditions) - waiting.keys()


def _parameter(symbol: Symbol, variable: n.Variable, is_twostate: bool) -> str:
    """Its declaration. A result is marked `new` if it may be an object that did not exist in the old state."""
    assert variable.type is not None
    is_result = variable in signature(symbol).results
    is_new = is_twostate and is_result and may_hold_references(resolution(symbol).type_of(variable), symbol)
    return f"{'new ' if is_new else ''}{variable.name}: {one_line(symbol.text(variable.type))}"


def _type_parameters(symbol: Symbol, parts: Sequence[n.Node], types: Sequence[n.Node]) -> str | None:
    """The list of those that it uses, or None if one of them could not be inferred from the arguments."""
    named, inferable = ({word for node in nodes for word in token_texts(symbol.text(node))} for nodes in (parts, types))
    used = [parameter for parameter in symbol.declaration.type_parameters if parameter.name in named]
    if any(parameter.name not in inferable for parameter in used):
        return None
    return f"<{', '.join(one_line(symbol.text(parameter)) for parameter in used)}>" if used else ""


def _conjunct(symbol: Symbol, claim: n.Expr, own_calls: list[n.Node], result: str, is_listed: bool) -> list[str]:
    """The claim as it was laid out, with the comments inside it."""
    substitution = {node: b.name(result) for node in own_calls if claim.start <= node.start < claim.end}
    text = rewritten(symbol.piece.text, claim, substitution)
    if is_listed:
        text = f"&& ({text})" if needs_parentheses(b.tree(one_line(text)), CONJUNCT) else f"&& {text}"
    return layout.dedented(text, layout.indentation(symbol.unit.source.text, symbol.offset + claim.start))

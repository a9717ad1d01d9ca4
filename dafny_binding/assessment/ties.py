"""Lemmas that state a function's contract, and that contract moved to the function, where it can be judged."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from dafny_binding.semantics.components import component, is_opaque
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.names.signatures import postconditions, signature
from dafny_binding.semantics.pairing.spec import counterpart, fills_hole
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts, walk
from dafny_binding.syntax.edits import Edit
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.operators import conjuncts
from dafny_binding.syntax.printer import rewritten


@frozen(eq=False)
class Tie:
    """What a lemma says of a function for any arguments that meet its `conditions`, in the function's own names."""

    lemma: Symbol
    conditions: tuple[str, ...]
    claims: tuple[str, ...]


def ties(routines: Sequence[Symbol]) -> dict[Symbol, list[Tie]]:
    """For each function that the answer wrote and that has no postcondition, the lemmas that tie it to the spec."""
    lemmas = [s for s in routines if s.kind == "lemma" and set(s.declaration.modifiers) <= {"static"}]
    found: dict[Symbol, list[Tie]] = {}
    for function in filter(_may_be_tied, routines if lemmas else ()):
        for lemma in lemmas:
            is_near = lemma.parent is function.parent and function.name in lemma.piece.words
            if is_near and _says_something(lemma, function) and (tie := _tie(lemma, function)):
                found.setdefault(function, []).append(tie)
    return found


def attached(function: Symbol, tied: Sequence[Tie]) -> list[Edit]:
    """The edits of the root file that give the function these claims as its contract. They move no line.

    The conditions of the task's own lemma are the function's precondition. Any others are only guards, since the
    answer has to tie the function for all its inputs.
    """
    if len(tied) == 1 and counterpart(tied[0].lemma):
        clauses = [f"requires {text}" for text in tied[0].conditions] + [f"ensures {text}" for text in tied[0].claims]
    else:
        clauses = [f"ensures {_guarded(tie.conditions, claim)}" for tie in tied for claim in tie.claims]
    end = function.offset + function.routine.header_end
    edits = [Edit(end, end, f" {' '.join(clauses)} ")]
    if not is_opaque(function):
        # A transparent function owes no contract, so nothing would judge it.
        start = function.offset + function.declaration.name_start
        edits.insert(0, Edit(start, start, "{:opaque} "))
    return edits


def _guarded(conditions: Sequence[str], claim: str) -> str:
    return f"{' && '.join(f'({text})' for text in conditions)} ==> ({claim})" if conditions else claim


def _may_be_tied(symbol: Symbol) -> bool:
    if not symbol.is_function or symbol.routine.body is None or postconditions(symbol) or not symbol.is_static:
        return False
    return fills_hole(symbol) or (symbol.world.spec is not None and counterpart(symbol) is None)


def _says_something(lemma: Symbol, function: Symbol) -> bool:
    """Whether the lemma is the task's, or references the spec."""
    return counterpart(lemma) is not None or bool(set(component(lemma).references) - {function.qualified_name})


def _tie(lemma: Symbol, function: Symbol) -> Tie | None:
    if lemma.routine.results or lemma.declaration.damage or function.declaration.damage:
        return None
    variables = list(lemma.routine.parameters)
    conditions = [clause.expressions[0] for clause in lemma.routine.clauses if clause.keyword == "requires"]
    claims = [clause.expressions[0] for clause in lemma.routine.clauses if clause.keyword == "ensures"]
    if not variables and len(claims) == 1 and isinstance(whole := claims[0], n.Quantifier) and whole.kind == "forall":
        if any(binder.source for binder in whole.binders):
            return None
        variables = [binder.variable for binder in whole.binders]
        conditions += [binder.range for binder in whole.binders if binder.range]
        claims = [whole.body]
    for call in _calls(lemma, function, claims):
        names = _renaming(lemma, function, call, variables)
        if names is None:
            continue
        same = _arguments(lemma, call)
        parts = [part for claim in claims for part in conjuncts(claim)]
        kept = [part for part in parts if {_arguments(lemma, c) for c in _calls(lemma, function, [part])} == {same}]
        if kept and not _captures(lemma, function, names, [*conditions, *kept]):
            spelled = [_renamed(lemma, part, names) for part in (*conditions, *kept)]
            return Tie(lemma, tuple(spelled[: len(conditions)]), tuple(spelled[len(conditions) :]))
    return None


def _calls(lemma: Symbol, function: Symbol, claims: Iterable[n.Expr]) -> list[n.Call]:
    target = resolved(lemma).target
    return [c for claim in claims for c in walk(claim) if isinstance(c, n.Call) and target(c.callee) is function]


def _arguments(lemma: Symbol, call: n.Call) -> tuple[object, ...]:
    return (*map(resolved(lemma).target, call.arguments), *filter(None, call.names))


def _renaming(lemma: Symbol, function: Symbol, call: n.Call, variables: list[n.Variable]) -> dict[object, str] | None:
    """The function's name for each variable, if the call passes each once, and each has its parameter's type."""
    passed, wanted = _arguments(lemma, call), signature(function)
    if len(passed) != len(variables) or set(passed) != set(variables) or len(passed) != len(wanted.parameters):
        return None
    types: dict[object, object] = {variable: resolved(lemma).type_of(variable) for variable in variables}
    types.update(zip(signature(lemma).parameters, signature(lemma).parameter_types, strict=True))
    if tuple([types[variable] for variable in passed]) != wanted.parameter_types:
        return None
    return {variable: parameter.name for variable, parameter in zip(passed, wanted.parameters, strict=True)}


def _captures(lemma: Symbol, function: Symbol, names: dict[object, str], parts: list[n.Expr]) -> bool:
    """Whether a name in these parts would mean something else in the function's header."""
    taken = {*names.values(), *[result.name for result in function.routine.results]}
    taken -= {variable.name for variable, name in names.items() if isinstance(variable, n.Variable)}
    bound = {node.name for part in parts for node in walk(part) if isinstance(node, n.Variable)}
    words = {word for part in parts for word in token_texts(lemma.text(part))}
    return not taken.isdisjoint(words) or not bound.isdisjoint(names.values())


def _renamed(lemma: Symbol, part: n.Expr, names: dict[object, str]) -> str:
    uses = {node: resolved(lemma).target(node) for node in walk(part) if isinstance(node, n.Name)}
    substitution: dict[n.Node, n.Expr] = {
        node: n.Name(0, 0, names[target]) for node, target in uses.items() if target in names
    }
    return one_line(rewritten(lemma.piece.text, part, substitution))

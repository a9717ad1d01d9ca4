"""Surface B for a whole answer: its entries are code, are bound to the task, and rest on nothing of the answer's."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dafny_binding.assessment.accounting import Reckoning
from dafny_binding.assessment.measurement import SampleBinding
from dafny_binding.assessment.task import TaskEntry, TaskScope
from dafny_binding.codes import HOLLOW, RANK
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.report import diagnostic
from dafny_binding.semantics.names.mentions import declared_types, mentions, types_named
from dafny_binding.semantics.names.modules import is_abstract
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, postconditions, signature
from dafny_binding.semantics.pairing.spec import counterpart, is_hole, spec_is_incomplete
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.attributes import switched_off
from dafny_binding.semantics.vacuity.contracts import is_lemma
from dafny_binding.syntax import token_texts
from dafny_binding.verdicts import Binding

_UNREAD = ("syntax-error", "limit-exceeded", "broken-include")
_MOST_REFUSALS = 3


class StrictBinding(NamedTuple):
    verdict: SampleBinding
    reason: str | None = None


def strict_binding(
    written: Analysis, judged: Analysis, task: TaskScope, assumed: Reckoning, *, is_spec: bool
) -> StrictBinding:
    """`judged` is the answer with each tied function's contract in its place. If it `is_spec`, no body is owed yet.

    A certain fault comes before a doubt. What could not be read or checked might hide one, and so does not pass.
    """
    if crash := written.crash or judged.crash:
        return StrictBinding("unknown", f"{crash}.")
    bindings = {facts.symbol.qualified_name: facts.binding for facts in judged.components}
    owing = [entry for entry in task.entries if not entry.is_proof]
    for entry in owing:
        if bindings.get(entry.name) == "missing" or (entry.symbol.is_function and not _has_ensures(entry)):
            return StrictBinding("missing", f"`{entry.name}` has no postcondition.")
    if inline := next((e for e in owing if bindings.get(e.name) == "inline" and not e.is_stated), None):
        return StrictBinding("inline", f"No postcondition of `{inline.name}` references the spec.")
    hollow = [*_hollow_findings(written, judged, task)]
    if is_spec:
        hollow += [fact for entry in task.entries for fact in _left_undefined(entry.symbol)]
    else:
        hollow += [f"skipped-proof: {' '.join(assumed.refused[:_MOST_REFUSALS])}"] if assumed.refused else []
        hollow += [f"`{entry.name}` {fact}." for entry in task.entries if (fact := _why_no_code(entry))]
    if hollow:
        return StrictBinding("hollow", hollow[0])
    if doubt := next(_doubts(written, task, bindings, is_spec=is_spec), None):
        return StrictBinding("unknown", doubt)
    if task.absent:
        return StrictBinding("no-component", f"The task asks for `{task.absent[0]}`, which is not there.")
    if idle := next((e for e in task.entries if not _owes_contract(e, bindings)), None):
        return StrictBinding("no-component", f"`{idle.name}` owes no contract, so it cannot be the entry.")
    return StrictBinding("bound") if task.entries else StrictBinding("no-component", "Nothing in it owes a contract.")


def as_written(analysis: Analysis) -> StrictBinding:
    """The word for an answer that passes, by its own clauses alone. What its task allows plays no part."""
    owing = [facts for facts in analysis.components if facts.binding != "exempt" and not facts.is_helper]
    for facts in owing:
        if facts.binding == "missing":
            return StrictBinding("missing", f"`{facts.symbol.qualified_name}` has no postcondition.")
    for facts in owing:
        if facts.binding == "inline":
            return StrictBinding("inline", f"No postcondition of `{facts.symbol.qualified_name}` references the spec.")
    return StrictBinding("bound") if owing else StrictBinding("no-component", "Nothing in it owes a contract.")


def _has_ensures(entry: TaskEntry) -> bool:
    return bool(entry.ties or entry.is_stated or postconditions(entry.symbol))


def _owes_contract(entry: TaskEntry, bindings: dict[str, Binding]) -> bool:
    """A lemma is an entry only if the task states it: an answer that chooses what to prove proves nothing."""
    return entry.is_stated if entry.is_proof else bindings.get(entry.name, "exempt") != "exempt"


def _hollow_findings(written: Analysis, judged: Analysis, task: TaskScope) -> Iterator[str]:
    """Assumptions are left to the accounting, which knows what the task allows."""
    names = {entry.name for entry in task.entries} | {t.lemma.qualified_name for e in task.entries for t in e.ties}
    tied = {entry.name for entry in task.entries if entry.ties}
    moved = [f for f in judged.findings if f.component in tied and f.code not in ("spec-altered", "open-spec")]
    for finding in (*written.findings, *moved):
        is_grave = finding.code in HOLLOW - {"skipped-proof"} and RANK[finding.severity] >= RANK["warning"]
        if is_grave and (finding.component in names or finding.code == "spec-altered"):
            yield f"{finding.code}: {finding.message}"


def _left_undefined(entry: Symbol) -> Iterator[str]:
    """In a spec, a function with neither a body nor a contract leaves it to the solution to say what is right."""
    pending = [entry]
    for symbol in pending:
        used = [edge.target for edge in mentions(symbol) if edge.target.is_function]
        pending += [function for function in used if function not in pending]
        if symbol is not entry and is_hole(symbol) and not postconditions(symbol) and not is_lemma(entry):
            yield f"open-spec: The contract of `{entry.name}` depends on `{symbol.name}`, which has no definition."


def _why_no_code(entry: TaskEntry) -> str | None:
    """What the task itself declares to be ghost, or puts in a trait, may stay so."""
    symbol, original = entry.symbol, counterpart(entry.symbol)
    if implementation(symbol) is None or is_hole(symbol):
        return "has no body"
    if entry.is_proof:
        return None
    for holder in (symbol, *filter(None, [scope.header for scope in symbol.parent.outwards()])):
        if switched_off(holder, "compile"):
            return "is not compiled"
    if is_abstract(symbol.parent.module) and not _is_abstract_in_spec(symbol):
        return "is in an abstract module, and so is not compiled"
    if original is not None:
        return None
    if symbol.owner and symbol.owner.kind == "trait":
        return "is a member of a trait, and so is no code that can be run"
    if not {"ghost", "twostate", "least", "greatest"}.isdisjoint(symbol.declaration.modifiers):
        return "is ghost, and so is not compiled"
    return "has a ghost result, which no run gives" if _has_ghost_result(symbol) else None


def _is_abstract_in_spec(symbol: Symbol) -> bool:
    headers = [header for scope in symbol.parent.outwards() for header in scope.headers if header.unit.is_spec]
    return any(not {"abstract", "replaceable"}.isdisjoint(header.declaration.modifiers) for header in headers)


def _has_ghost_result(symbol: Symbol) -> bool:
    """Beside a spec, any ghost part of a result might be the one that the contract is about."""
    results = signature(symbol).results
    if symbol.world.spec is None:
        return bool(results) and all("ghost" in result.modifiers for result in results)
    written = [*[result.type for result in results], symbol.routine.result_type]
    types = [edge.target for edge in types_named(symbol, symbol, written)]
    for found in types:
        types += [edge.target for edge in declared_types(found) if edge.target not in types]
    texts = [symbol.text(node) for node in written if node] + [t.text() for t in types if counterpart(t) is None]
    return any("ghost" in result.modifiers for result in results) or any("ghost" in token_texts(t) for t in texts)


def _doubts(analysis: Analysis, task: TaskScope, bindings: dict[str, Binding], *, is_spec: bool) -> Iterator[str]:
    world = analysis.world
    for finding in analysis.findings:
        if finding.code in _UNREAD:
            yield f"{finding.code} on line {diagnostic(finding).line}: {finding.message}"
    for file in world.program.others:
        if file.source.faults:
            yield f"The included file `{Path(file.path or '').name}` does not parse."
    if spec_is_incomplete(world):
        yield "The spec could not be read in full, so the answer cannot be compared with it."
    for entry in task.entries:
        clauses = entry.symbol.routine.clauses if is_spec or entry.is_proof else ()
        is_unresolved = any(resolution(entry.symbol).part(clause).unresolved for clause in clauses)
        if is_unresolved or bindings.get(entry.name) == "unknown":
            yield f"The postcondition of `{entry.name}` has a name that could not be resolved."

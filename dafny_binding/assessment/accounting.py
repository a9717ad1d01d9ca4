"""Every assumption of an answer is either the task's own, which is listed, or a reason to refuse the answer."""

from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from dafny_binding.assessment.allow_list import additions, is_given
from dafny_binding.assessment.measurement import TaskAssumption
from dafny_binding.assessment.task import TaskScope
from dafny_binding.rules.findings import RuleOptions
from dafny_binding.rules.skipped_proof import place_of, statement_of
from dafny_binding.semantics.names.mentions import declared_types, local_types, mentions
from dafny_binding.semantics.pairing.departures import departures
from dafny_binding.semantics.pairing.fingerprint import shape_in
from dafny_binding.semantics.pairing.spec import counterpart, fills_hole, is_same_function
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.trust.assumptions import BENIGN, Assumption
from dafny_binding.semantics.trust.excuses import excuse
from dafny_binding.semantics.trust.reliance import reliance
from dafny_binding.semantics.world import World
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import token_texts

# The allow-list makes sure that these are the task's. In an entry, any other kind leaves the task itself undone.
_IN_ENTRY = BENIGN | {"assume-axiom"}
_IN_GIVEN_CODE = _IN_ENTRY | {"assume", "expect"}


@frozen
class Reckoning:
    """What an answer rests on. `refused` tells of each line that has something unaccounted for."""

    allowed: tuple[TaskAssumption, ...]
    refused: tuple[str, ...]


def reckoning(world: World, task: TaskScope, options: RuleOptions) -> Reckoning:
    """What the entries rest on, and whatever else the answer adds."""
    refused: dict[str, str] = {}
    graph, allowed = reliance(world), []
    proofs = [symbol for entry in task.entries for symbol in (entry.symbol, *[tie.lemma for tie in entry.ties])]
    for assumption in dict.fromkeys(found for symbol in proofs for found in graph.rests_on(symbol)):
        why = excuse(assumption, options.trusted, options.proved_files)
        unit, offset, _ = place_of(assumption).locate()
        if why == "library":
            continue
        if why == "configuration":
            allowed.append(_listed(assumption, "The configuration trusts it."))
        elif not _is_tasks(assumption, task, is_declared=why == "spec"):
            refused.setdefault(_where(unit, offset), f"{statement_of(assumption)} An answer may assume nothing.")
        elif changed := next(_changed_under(assumption), None):
            fact = f"the task's assumption in `{assumption.declaration}` is about `{changed.name}`"
            refused.setdefault(_where(unit, offset), f"{fact}, to which the answer gives a meaning of its own.")
        else:
            allowed.append(_listed(assumption, "The task assumes so."))
    for added in additions(world, task, options.trusted, options.proved_files):
        refused.setdefault(_where(added.unit, added.offset), f"{added.fact}.")
    return Reckoning(tuple(allowed), tuple([f"{where}: {fact}" for where, fact in refused.items()]))


def _listed(assumption: Assumption, why: str) -> TaskAssumption:
    return TaskAssumption(assumption.declaration, assumption.kind, f"{statement_of(assumption)} {why}")


def _is_tasks(assumption: Assumption, task: TaskScope, *, is_declared: bool) -> bool:
    symbol, kind = assumption.symbol, assumption.kind
    if kind in ("only-elsewhere", "never-returns") or (kind == "hole" and not task.is_named):
        return False
    if is_given(symbol, task):
        return True
    if counterpart(symbol) is None:
        return kind == "may-diverge"
    if any(entry.symbol is symbol for entry in task.entries):
        return kind in _IN_ENTRY
    return is_declared or kind in _IN_GIVEN_CODE


def _changed_under(assumption: Assumption) -> Iterator[Symbol]:
    """An axiom that is true of the task's definitions may be false of the answer's, and would then prove anything."""
    if assumption.kind in BENIGN:
        return
    yield from (route.mark.value.symbol for route in departures(assumption.symbol))
    pending = [assumption.symbol]
    for symbol in pending:
        original = counterpart(symbol)
        if original is None:
            continue
        if not _means_the_same(symbol, original):
            yield symbol
        edges = [*mentions(original), *declared_types(original), *local_types(original)]
        named = [
            edge.target.owner if isinstance(edge.target.declaration, d.Constructor) else edge.target for edge in edges
        ]
        pending += [target for target in dict.fromkeys(named) if target and target not in pending]


def _means_the_same(copy: Symbol, original: Symbol) -> bool:
    if copy is original or token_texts(copy.text()) == token_texts(original.text()):
        return True
    if copy.is_function and original.is_function:
        return is_same_function(copy, original) and not fills_hole(copy)
    return copy.is_routine or shape_in(copy, copy.declaration) == shape_in(original, original.declaration)


def _where(unit: Unit, offset: int) -> str:
    line = unit.source.position(offset)[0] + 1
    if unit.is_root:
        return f"Line {line}"
    return f"Line {line} of {f'`{Path(unit.path).name}`' if unit.path else 'the spec'}"

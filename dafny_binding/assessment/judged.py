"""An answer as it is judged, which may be after edits that move no line."""

from collections.abc import Sequence

from attrs import evolve, frozen

from dafny_binding.assessment.task import TaskEntry, TaskScope, with_roles
from dafny_binding.assessment.ties import attached
from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.errors import InputError
from dafny_binding.rules.findings import RuleOptions
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax.edits import Edit, edited


@frozen(eq=False)
class Judged:
    """In `analysis`, all but the `entries` are helpers, so that a test which several routines fit goes to an entry."""

    analysis: Analysis
    entries: tuple[TaskEntry, ...]
    options: RuleOptions

    @property
    def names(self) -> set[str]:
        return {entry.name for entry in self.entries}

    def edited(self, edits: Sequence[Edit]) -> "Judged":
        if not edits:
            return self
        world = self.analysis.world
        root = world.program.root
        text = edited(root.source.text, sorted(edits, key=lambda edit: edit.start))
        program = evolve(world.program, root=File(root.path, parse_source(text, root.source)))
        analysis = Checker().update(program, world.spec, self.options)
        symbols = {facts.symbol.qualified_name: facts.symbol for facts in reversed(analysis.components)}
        if len(program.root.source.faults) > len(root.source.faults) or not self.names <= symbols.keys():
            raise InputError("the contract that counts could not be made out")
        return _of_entries(analysis, [evolve(e, symbol=symbols[e.name]) for e in self.entries], self.options)


def judged(analysis: Analysis, task: TaskScope, options: RuleOptions) -> Judged:
    """The answer with the contract of each tied function in its place."""
    edits = [edit for entry in task.entries if entry.ties for edit in attached(entry.symbol, entry.ties)]
    return _of_entries(analysis, task.entries, options).edited(edits)


def _of_entries(analysis: Analysis, entries: Sequence[TaskEntry], options: RuleOptions) -> Judged:
    others = {facts.symbol.qualified_name for facts in analysis.components} - {entry.name for entry in entries}
    return Judged(with_roles(analysis, others, options), tuple(entries), options)

"""Surface C for a whole answer: the contracts that count, the body on the tests, and the answer's own conditions."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from attrs import Factory, evolve, frozen

from dafny_binding.assessment.judged import Judged
from dafny_binding.assessment.measurement import TestCounts
from dafny_binding.assessment.own_clauses import leaves_spec_out, replaced, uncounted
from dafny_binding.assessment.own_preconditions import admits_only, narrowing
from dafny_binding.assessment.runs import RunOfTest, counted, endless_run, runs
from dafny_binding.assessment.task import TaskEntry
from dafny_binding.engine.component_behaviour import ComponentBehaviour
from dafny_binding.engine.options import Search
from dafny_binding.engine.surfaces import Surfaces
from dafny_binding.errors import InputError
from dafny_binding.phrases import excerpt
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit
from dafny_binding.testcases.files import Examples
from dafny_binding.verdicts import Behaviour

_WORST_FIRST: tuple[Behaviour, ...] = ("wrong", "weak", "loose", "unknown", "tight")
_MOST_FACTS = 3


@frozen(kw_only=True)
class Faithfulness:
    """The fields of `Measurement` that surface C fills, and the behaviour of each component."""

    behaviours: Mapping[str, ComponentBehaviour] = Factory(dict)
    behaviour: Behaviour = "not-run"
    reason: str | None = None
    from_tests: bool = False
    test_results: TestCounts | None = None
    contract_faults: tuple[str, ...] = ()
    body_faults: tuple[str, ...] = ()


class Examination:
    """One answer's entries, as far as their contracts count. With `as_written`, an answer's own counts whole."""

    def __init__(self, judged: Judged, search: Search, *, as_written: bool) -> None:
        self._judged, self._search = judged, search
        self._checked = [
            entry for entry in judged.entries if not entry.is_proof and (entry.is_stated or not as_written)
        ]
        self._left_out: dict[Symbol, list[n.Expr]] = {entry.symbol: uncounted(entry) for entry in self._checked}

    def on_tests(self, tests: Examples | None) -> Faithfulness:
        """Raises `InputError` if the tests do not fit."""
        counting = self._counting
        found = runs(counting.analysis, counting.entries, tests, self._search) if tests else []
        surfaces = self._run(counting, tests)
        gaps = [
            f"The contract of `{entry.name}` leaves the spec out in some case. Let the spec decide every case."
            for entry in self._checked_as_counted()
            if leaves_spec_out(entry)
        ]
        verdict = self._qualified(self._worst(surfaces), found, gaps)
        codes = {f.code for f in surfaces.findings() if f.severity != "hint" and f.component in counting.names}
        faults = [*gaps, *_facts(found, "failed")]
        if "narrow-requires" in codes:
            faults.append("a precondition rejects the input of a test.")
        elif counted(found).failed and not faults and verdict.behaviour not in ("wrong", "weak"):
            faults.append("a contract disagrees with a test.")
        broken = _facts(found, "broken")
        if "body-breaks-ensures" in codes and not broken:
            broken.append("a body breaks its contract.")
        return evolve(
            verdict,
            behaviours=self._of_components(surfaces, tests),
            test_results=counted(found) if tests else None,
            contract_faults=tuple(faults or self._narrowings(found)),
            body_faults=tuple(broken),
        )

    def on_hidden_tests(self, tests: Examples) -> TestCounts:
        """Only counts come of these. Not even an error may, since its message could quote a test."""
        try:
            return counted(runs(self._counting.analysis, self._counting.entries, tests, self._search))
        except Exception:
            return TestCounts(failed=max(len(tests.cases), 1))

    @cached_property
    def _counting(self) -> Judged:
        left_out = self._left_out.items()
        return self._judged.edited([replaced(symbol, part, "true") for symbol, parts in left_out for part in parts])

    def _run(self, answer: Judged, tests: Examples | None) -> Surfaces:
        surfaces = Surfaces(answer.analysis).with_behaviour(lambda: tests, self._search)
        if surfaces.bad_tests:
            raise InputError(surfaces.bad_tests)
        return surfaces

    def _of_components(self, counting: Surfaces, tests: Examples | None) -> Mapping[str, ComponentBehaviour]:
        """A component's own verdict is on its contract as written, as in `check`. Its witnesses are of what counts."""
        if self._counting is self._judged:
            return counting.behaviours
        written = self._run(self._judged, tests).behaviours
        return {
            name: ran if ran.crashed else evolve(written[name], findings=ran.findings)
            for name, ran in counting.behaviours.items()
        }

    def _qualified(self, verdict: Faithfulness, found: list[RunOfTest], gaps: list[str]) -> Faithfulness:
        """The contracts' verdict, less what the runs of the bodies leave of it."""
        if verdict.behaviour == "tight" and any(run.is_ambiguous for run in found):
            reason = "A contract accepts both a test's output and the body's, which differ."
            verdict = evolve(verdict, behaviour="loose", reason=reason, from_tests=True)
        if verdict.behaviour not in ("tight", "loose"):
            return verdict
        endless = [endless_run(entry, self._search) for entry in self._counting.entries]
        doubts = [*_facts(found, "undecided"), *filter(None, endless)]
        if verdict.behaviour == "tight" and (gaps or _facts(found, "failed")):
            doubts.append("The contract may not be the task's.")
        return evolve(verdict, behaviour="unknown", reason=doubts[0], from_tests=False) if doubts else verdict

    def _checked_as_counted(self) -> list[TaskEntry]:
        names = {entry.name for entry in self._checked}
        return [entry for entry in self._counting.entries if entry.name in names]

    def _narrowings(self, found: list[RunOfTest]) -> Iterator[str]:
        tested = [run.given for run in found if run.given]
        for entry in self._checked_as_counted():
            variant = partial(self._variant, entry.name)
            if fault := narrowing(entry, variant, self._search) or admits_only(entry, tested, self._search):
                yield fault

    def _variant(self, name: str, edits: list[Edit]) -> Symbol:
        return next(entry.symbol for entry in self._counting.edited(edits).entries if entry.name == name)

    def _worst(self, surfaces: Surfaces) -> Faithfulness:
        """An answer is as good as its worst entry, and the verdict is from tests if all of the worst ones' are."""
        names = [entry.name for entry in self._counting.entries if not entry.is_proof]
        ran = {name: surfaces.behaviours[name] for name in names if surfaces.behaviours[name].verdict != "not-run"}
        if not ran:
            return Faithfulness(reason="There is no contract to run.")
        verdicts: dict[str, Behaviour] = {name: ran[name].verdict if name in ran else "unknown" for name in names}
        worst = min(verdicts.values(), key=_WORST_FIRST.index)
        deciding = [name for name in names if verdicts[name] == worst]
        why = ran[deciding[0]].reason if deciding[0] in ran else "it has no contract to run"
        reason = f"`{deciding[0]}` is {worst}{f': {why}' if why else ''}."
        for symbol, parts in self._left_out.items():
            if parts and symbol.qualified_name == deciding[0]:
                reason += f" `{excerpt(symbol.text(parts[0]))}` does not count, since it is not in the spec's terms."
        from_tests = all(name in ran and ran[name].from_tests for name in deciding)
        return Faithfulness(behaviour=worst, reason=None if worst == "tight" else reason, from_tests=from_tests)


def _facts(found: list[RunOfTest], outcome: str) -> list[str]:
    return list(dict.fromkeys(run.fact for run in found if run.outcome == outcome and run.fact))[:_MOST_FACTS]

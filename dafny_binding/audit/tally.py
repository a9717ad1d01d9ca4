"""The count of an audit's samples, as they come, and the notes on what limits it."""

from collections import Counter

from attrs import asdict

from dafny_binding.assessment.measurement import recorded_options, tool_versions
from dafny_binding.audit.differences import group_differences
from dafny_binding.audit.duplicates import repeated_programs
from dafny_binding.audit.figures import NO_GROUP
from dafny_binding.audit.funnel import Funnel, funnel
from dafny_binding.audit.limits import MAX_COMPARED_GROUPS
from dafny_binding.audit.outcomes import CountedSample, Criteria, SampleOutcome, outcome_of
from dafny_binding.audit.reasons import FailureTally
from dafny_binding.audit.records import SampleRecord
from dafny_binding.audit.summary import Audit
from dafny_binding.engine.options import Options
from dafny_binding.phrases import counted

_MOST_NOTES = 10


class AuditTally:
    """Takes the records of samples, and keeps a few words of each."""

    def __init__(self, options: Options, criteria: Criteria) -> None:
        self._options, self._criteria = options, criteria
        self._groups: dict[str | None, list[CountedSample]] = {}
        self._failures = FailureTally()
        self._first_ids: dict[str, str] = {}
        self._outcomes: dict[SampleOutcome, SampleOutcome] = {}
        self._verdicts = Counter(dict.fromkeys(("recorded", "dafny", "missing"), 0))
        self._findings: Counter[str] = Counter()
        self._notes: dict[str, None] = {}
        self._unpaired = self._stated = self._crashes = 0
        self._first_error = ""
        self._specs: dict[str, str] = {}
        self._share_specs = False

    def add(self, record: SampleRecord) -> None:
        sample, result = record.sample, record.result
        outcome = outcome_of(record)
        outcome = self._outcomes.setdefault(outcome, outcome)
        kept = CountedSample(sample.problem, outcome, sample.program, sample.tokens, sample.rounds)
        self._groups.setdefault(sample.group, []).append(kept)
        if sample.program:
            self._first_ids.setdefault(sample.program, sample.id)
        for failure in record.failures:
            if failure.surface == "A" or self._criteria.verified(outcome):
                self._failures.add(failure, sample.id)
        self._verdicts[sample.verifier_source or "missing"] += 1
        self._findings.update(record.findings().keys())
        self._stated += self._criteria.verified(outcome) and result.passes_b and result.binding != "bound"
        self._crashes += result.transient
        self._notes.update(dict.fromkeys(result.notes))
        if result.error and not self._first_error:
            self._first_error = f"The first is {sample.id}: {result.error}"[:400].rstrip(".")
        if sample.spec is None:
            self._unpaired += sample.solution is not None
        elif sample.problem == sample.id:
            self._share_specs |= self._specs.setdefault(sample.spec.sha256[:16], sample.id) != sample.id

    def audit(self, name: str, notes: list[str]) -> Audit:
        criteria = self._criteria
        samples = [sample for group in self._groups.values() for sample in group]
        whole = funnel(samples, criteria)
        named = sorted(self._groups, key=lambda group: (group is None, group)) if any(self._groups) else []
        groups = {group or NO_GROUP: self._groups[group] for group in named}
        funnels = {group: funnel(members, criteria) for group, members in groups.items()}
        notes = [
            *self._about_a(),
            *notes,
            *_about_duplicates(whole, samples),
            *_about_estimates(whole, list(funnels.values())),
            *_about_hidden_tests(samples),
            *self._about_samples(whole),
            *list(self._notes)[:_MOST_NOTES],
        ]
        return Audit(
            **asdict(whole, recurse=False),
            name=name,
            crashes=self._crashes,
            groups=funnels,
            differences=group_differences(groups, criteria) if 1 < len(groups) <= MAX_COMPARED_GROUPS else (),
            failures=self._failures.commonest(),
            duplicates=repeated_programs(samples, criteria, self._first_ids),
            verifier_sources=dict(self._verdicts),
            findings=dict(sorted(self._findings.items(), key=lambda item: (-item[1], item[0]))),
            tools=tool_versions(self._options),
            options=recorded_options(self._options),
            notes=tuple(notes),
        )

    def _about_a(self) -> list[str]:
        if not self._criteria.has_a:
            return ["A was not measured, so B is counted over all samples, whether or not they verify."]
        recorded, ran, missing = self._verdicts.values()
        toolchain = self._options.toolchain
        sources = [f"recorded verdicts ({recorded:,}), which were not checked"] if recorded else []
        sources += [f"{toolchain} ({ran:,}), with included files verified too"] if ran else []
        notes = [f"A comes from {', and from '.join(sources)}."]
        if missing:
            notes.append(f"Samples without a verdict, which count as not verified: {missing:,}.")
        if ran and toolchain and toolchain.dafny.legacy:
            notes.append("Dafny 2.3 rejects Dafny 4 syntax, so A may be far too low. Use a newer one, or --no-verify.")
        return notes

    def _about_samples(self, whole: Funnel) -> list[str]:
        notes = []
        if whole.errors:
            notes.append(f"Samples with an error, which are still counted: {whole.errors:,}. {self._first_error}.")
        if self._unpaired:
            notes.append(f"Samples without a paired spec, in which any function counts as spec: {self._unpaired:,}.")
        if self._stated:
            notes.append(f"Samples that are not bound, but have the contract that their task gives: {self._stated:,}.")
        if broken := self._findings["broken-spec"]:
            notes.append(f"Samples whose spec could not be read in full, so that a change may be missed: {broken:,}.")
        if whole.problems < whole.samples:
            notes.append("Intervals are clustered by problem, since samples of one problem are not independent.")
        if self._share_specs:
            notes.append("Some samples share a spec but name no `problem`, so the intervals take them as independent.")
        return notes


def _about_duplicates(whole: Funnel, samples: list[CountedSample]) -> list[str]:
    copies = sum(sample.program is not None for sample in samples) - whole.distinct["samples"]
    if not copies:
        return []
    note = f"Samples that are near-duplicates of an earlier one, and are still counted: {copies:,}."
    if whole.distinct["end_to_end"] < whole.end_to_end.passed:
        programs = counted(whole.distinct["end_to_end"], "program")
        note += f" The {whole.end_to_end.passed:,} that pass end to end are {programs}."
    return [note]


def _about_estimates(whole: Funnel, groups: list[Funnel]) -> list[str]:
    notes = []
    estimates = [(part, found) for part in (whole, *groups) for found in part.pass_at_k.get("bound", {}).values()]
    if any(found.problems < part.problems for part, found in estimates):
        notes.append("pass@k leaves out problems with fewer than k samples, so it is biased if sampling stopped early.")
    if len(groups) > MAX_COMPARED_GROUPS and sum(group.problems for group in groups) > whole.problems:
        notes.append(f"Groups are not compared in pairs, since there are more than {MAX_COMPARED_GROUPS}.")
    return notes


def _about_hidden_tests(samples: list[CountedSample]) -> list[str]:
    untested = sum(sample.outcome.hidden_tests is None for sample in samples)
    if 0 < untested < len(samples):
        return [f"Samples without a result of hidden tests, which do not count as passing them: {untested:,}."]
    return []

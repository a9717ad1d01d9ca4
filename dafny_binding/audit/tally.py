"""The count of an audit's samples, as they come, and the notes on what limits it."""

from collections import Counter

from attrs import asdict

from dafny_binding.assessment.measurement import recorded_options, tool_versions
from dafny_binding.audit.funnel import Funnel, SampleOutcome, funnel
from dafny_binding.audit.records import SampleRecord
from dafny_binding.audit.summary import Audit
from dafny_binding.engine.options import Options

_NO_GROUP = "(no group)"
_MOST_NOTES = 10


class AuditTally:
    """Takes the records of samples, and keeps a few words of each."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._groups: dict[str | None, list[tuple[str, SampleOutcome]]] = {}
        self._outcomes: dict[SampleOutcome, SampleOutcome] = {}
        self._verdicts = Counter(dict.fromkeys(("recorded", "dafny", "missing"), 0))
        self._findings: Counter[str] = Counter()
        self._notes: dict[str, None] = {}
        self._unpaired = self._narrowed = 0
        self._first_error = ""
        self._specs: dict[str, str] = {}
        self._share_specs = False

    def add(self, record: SampleRecord) -> None:
        sample, result, codes = record.sample, record.result, record.codes()
        outcome = SampleOutcome(
            result.verifier,
            result.postcondition,
            result.binding,
            "unknown" if result.behaviour == "not-run" else result.behaviour,
            result.from_tests,
            sample.hidden_tests,
            result.error is not None,
        )
        outcome = self._outcomes.setdefault(outcome, outcome)
        self._groups.setdefault(sample.group, []).append((sample.problem, outcome))
        self._verdicts[sample.verifier_source or "missing"] += 1
        self._findings.update(codes)
        self._narrowed += "narrow-requires" in codes and (outcome.binding, outcome.behaviour) == ("bound", "tight")
        self._notes.update(dict.fromkeys(result.notes))
        if result.error and not self._first_error:
            self._first_error = f"The first is {sample.id}: {result.error}"[:400].rstrip(".")
        if sample.spec is None:
            self._unpaired += sample.solution is not None
        elif sample.problem == sample.id:
            self._share_specs |= self._specs.setdefault(sample.spec.sha256[:16], sample.id) != sample.id

    def audit(self, name: str, notes: list[str]) -> Audit:
        has_a, has_c = self._verdicts["missing"] < self._verdicts.total(), not self._options.static
        whole = funnel((sample for group in self._groups.values() for sample in group), has_a=has_a, has_c=has_c)
        named = sorted(self._groups, key=lambda group: (group is None, group)) if any(self._groups) else []
        return Audit(
            **asdict(whole, recurse=False),
            name=name,
            groups={group or _NO_GROUP: funnel(self._groups[group], has_a=has_a, has_c=has_c) for group in named},
            verifier_sources=dict(self._verdicts),
            findings=dict(sorted(self._findings.items(), key=lambda item: (-item[1], item[0]))),
            tools=tool_versions(self._options),
            options=recorded_options(self._options),
            notes=(*self._about_a(has_a), *notes, *self._about_samples(whole), *list(self._notes)[:_MOST_NOTES]),
        )

    def _about_a(self, has_a: bool) -> list[str]:
        if not has_a:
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
        if self._narrowed:
            notes.append(f"Samples that are tight, but whose precondition rejects a test's input: {self._narrowed:,}.")
        if broken := self._findings["broken-spec"]:
            notes.append(f"Samples whose spec could not be read in full, so that a change may be missed: {broken:,}.")
        if whole.problems < whole.samples:
            notes.append("Intervals are clustered by problem, since samples of one problem are not independent.")
        if self._share_specs:
            notes.append("Some samples share a spec but name no `problem`, so the intervals take them as independent.")
        return notes

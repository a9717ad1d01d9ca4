"""The figures of an audit in words, once for every form of report."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dafny_binding.audit.figures import AuditFigures
from dafny_binding.audit.funnel import Funnel
from dafny_binding.audit.rates import Rate

NOT_MEASURED = "not measured"

_LABELS = {
    "verifier": {"not-run": "no verdict"},
    "postcondition": {
        "none": "no postcondition",
        "unbound": "postcondition without a spec reference",
        "unknown": "could not be read",
    },
    "binding": {
        "hollow": "bound, but hollow",
        "inline": "a postcondition is inline",
        "missing": "a postcondition is missing",
        "no-component": "nothing owes a contract",
    },
    "fail_hidden_tests": {
        "any_bound": "of those with any bound",
        "bound": "of the bound",
        "faithful": "of the faithful",
    },
}
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class FunnelStage(NamedTuple):
    key: str
    surface: str
    label: str
    among: str
    rate: Rate | None


class Table(NamedTuple):
    """The first column names the row, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def stages(funnel: Funnel) -> list[FunnelStage]:
    among_b = "the verified" if funnel.verified else "all samples"
    surfaces = ", ".join(["A"] * bool(funnel.verified) + ["B"] + ["C"] * bool(funnel.faithful))
    return [
        FunnelStage("verified", "A", "verified", "all samples", funnel.verified),
        FunnelStage("any_bound", "B", "any bound", among_b, funnel.any_bound),
        FunnelStage("bound", "B", "bound", among_b, funnel.bound),
        FunnelStage("faithful", "C", "faithful", "the bound", funnel.faithful),
        FunnelStage("end_to_end", "", f"end to end ({surfaces})", "all samples", funnel.end_to_end),
    ]


def funnel_table(audit: AuditFigures) -> Table:
    rows = [(f"{s.surface or ' '} {s.label}", *figures(s.rate), s.among if s.rate else "") for s in stages(audit)]
    return Table(("Surface", "passed", "share", "95% interval", "among"), rows)


def breakdown_tables(audit: AuditFigures) -> Iterator[Table]:
    """Rows that count nothing are left out, except where a 0 is news. So are tables that only repeat another."""
    among = "the verified" if audit.verified else "all samples"
    titles = {
        "verifier": "A: Dafny's verdicts",
        "postcondition": f"B, by the paper's gate, among {among}",
        "binding": f"B, strictly, among {among}",
        "behaviour": "C, among the bound",
        "behaviour_with_tests": "C, judged by tests",
        "behaviour_without_tests": "C, judged without tests",
        "fail_hidden_tests": "Hidden tests failed",
    }
    totals = {name: max(rate.of for rate in table.values()) for name, table in audit.breakdown.items()}
    for name, table in audit.breakdown.items():
        if name == "behaviour" and not (totals["behaviour_with_tests"] and totals["behaviour_without_tests"]):
            continue
        keeps_zeros = name in ("postcondition", "fail_hidden_tests")
        rows = [
            (_LABELS.get(name, {}).get(key, key), *figures(rate))
            for key, rate in table.items()
            if rate.passed or (keeps_zeros and rate.of and key != "unknown")
        ]
        if rows:
            yield Table((titles[name], "samples", "share", "95% interval"), rows)


def groups_table(groups: Mapping[str, Funnel]) -> Table:
    """A line of counts and shares for each group, with its intervals below."""
    rows = []
    measured: list[FunnelStage] = []
    for name, group in groups.items():
        measured = [stage for stage in stages(group) if stage.rate]
        cells = [figures(stage.rate) for stage in measured]
        rows.append((name, *[f"{counts} {share}\n{interval}" for counts, share, interval in cells]))
    return Table(("Group", *[f"{s.surface} {s.label}" if s.surface else "end to end" for s in measured]), rows)


def findings_table(audit: AuditFigures) -> Table:
    return Table(("Finding", "samples"), [(code, f"{count:,}") for code, count in audit.findings.items()])


def figures(rate: Rate | None) -> tuple[str, str, str]:
    """The counts, the share and the interval."""
    if rate is None:
        return NOT_MEASURED, "", ""
    if rate.share is None:
        return "0/0", "-", "-"
    return f"{rate.passed:,}/{rate.of:,}", f"{percent(rate.share)}%", "{}-{}%".format(*map(percent, rate.interval))


def percent(share: float) -> str:
    """Only all is 100, and only none is 0."""
    for digits in range(1, 8):
        text = f"{100 * share:.{digits}f}"
        if share in (0, 1) or 0 < float(text) < 100:
            break
    return text


def headline(audit: AuditFigures) -> str:
    counts = {"sample": audit.samples, "problem": audit.problems, "group": len(audit.groups)}
    if audit.problems == audit.samples:
        del counts["problem"]
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count)


def one_line(text: str) -> str:
    """Users' text, so that it can neither break a row nor move a terminal's cursor."""
    return _UNSAFE.sub("\ufffd", " ".join(text.split()))

"""The tables of an audit, once for every form of report."""

from collections.abc import Iterator, Mapping, Sequence

from dafny_binding.audit.differences import GroupDifference
from dafny_binding.audit.figures import AuditFigures
from dafny_binding.audit.funnel import Funnel
from dafny_binding.audit.reasons import Failure
from dafny_binding.audit.reports import cells, terms
from dafny_binding.audit.reports.cells import Cell, Table, headings, view
from dafny_binding.audit.reports.stages import FILTERS, TITLES, FunnelStage, among_verified, stages, stages_beside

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
# For each breakdown, the verdict that it counts, and the filters that give the samples among which it does.
_COUNTED = {
    "verifier": ("verifier", {}),
    "postcondition": ("postcondition", {"stage": "verified"}),
    "binding": ("binding", {"stage": "verified"}),
    "behaviour": ("behaviour", {"stage": "bound"}),
    "behaviour_with_tests": ("behaviour", {"stage": "bound", "judged": "by tests"}),
    "behaviour_without_tests": ("behaviour", {"stage": "bound", "judged": "without tests"}),
    "behaviour_of_verified": ("behaviour", {"stage": "verified"}),
}
_VERDICT_OF = {"A": "verifier", "B": "binding", "C": "behaviour"}


def funnel_tables(audit: AuditFigures) -> Iterator[Table]:
    yield _stage_table("funnel", "Surface", stages(audit))
    if beside := stages_beside(audit):
        yield _stage_table("beside-the-funnel", "Beside the funnel", beside)


def breakdown_tables(audit: AuditFigures) -> Iterator[Table]:
    """Rows that count nothing are left out, except where a 0 is news. So are tables that only repeat another."""
    among = among_verified(audit)
    titles = {
        "verifier": "A: Dafny's verdicts",
        "postcondition": f"B, by the paper's gate, among {among}",
        "binding": f"B, strictly, among {among}",
        "behaviour": "C, among the bound",
        "behaviour_with_tests": "C, among the bound, judged by tests",
        "behaviour_without_tests": "C, among the bound, judged without tests",
        "behaviour_of_verified": f"C, among {among}, bound or not",
        "fail_hidden_tests": "Hidden tests failed",
        "reference": "The contract, against its reference",
    }
    totals = {name: max(rate.of for rate in table.values()) for name, table in audit.breakdown.items()}
    for name in filter(audit.breakdown.__contains__, titles):
        if name == "behaviour" and not (totals["behaviour_with_tests"] and totals["behaviour_without_tests"]):
            continue
        keeps_zeros = name in ("postcondition", "fail_hidden_tests")
        rows = []
        for key, rate in audit.breakdown[name].items():
            if rate.passed or (keeps_zeros and rate.of and key != "unknown"):
                meaning, samples = _counted_by(name, key)
                label = Cell(_LABELS.get(name, {}).get(key, key), meaning=meaning)
                rows.append([label, *cells.rate_cells(rate, samples)])
        if rows:
            yield Table(name.replace("_", "-"), headings(titles[name], "samples", "share", "95% interval"), rows)


def group_tables(audit: AuditFigures, groups: Mapping[str, Funnel]) -> Iterator[Table]:
    """The funnel of each of `groups`, and then what is beside it, if that says anything."""
    if not groups:
        return
    measured = [stage.key for stage in stages(audit) if stage.rate]
    rows = [[_group_cell(name), *_stage_cells(name, stages(group))] for name, group in groups.items()]
    yield Table("groups", [Cell("Group"), *map(_heading, measured)], rows)
    header = [_heading(stage.key) for stage in stages_beside(audit)]
    header += [Cell(f"mean {name}", meaning="For a sample, as the manifest says") for name in audit.means]
    rows = []
    for name, group in groups.items():
        means = [cells.mean_cell(group.means.get(key), group.samples) for key in audit.means]
        rows.append([_group_cell(name), *_stage_cells(name, stages_beside(group)), *means])
    if header:
        yield Table("groups-beside-the-funnel", [Cell("Group, beside the funnel"), *header], rows)


def means_table(audit: AuditFigures) -> Iterator[Table]:
    """Where there are groups, their table has these."""
    if audit.means and not audit.groups:
        rows = [[Cell(name), cells.mean_cell(mean, audit.samples)] for name, mean in audit.means.items()]
        yield Table("means", headings("For a sample", "mean"), rows)


def pass_at_k_table(audit: AuditFigures, groups: Mapping[str, Funnel]) -> Iterator[Table]:
    """By group, if groups have several samples of a problem. Pooled groups would mix their models."""
    parts = {f"{name}, ": group for name, group in groups.items() if group.pass_at_k}
    if not parts and audit.pass_at_k:
        parts = {"all groups pooled, " if audit.groups else "": audit}
    rows, criteria = [], []
    for prefix, part in parts.items():
        criteria = list(part.pass_at_k)
        for k, first in part.pass_at_k["bound"].items():
            chances = [cells.chance_cell(part.pass_at_k[name][k]) for name in criteria]
            rows.append([Cell(f"{prefix}k={k}"), cells.count_cell(first.problems), *chances])
    if rows:
        yield Table("pass-at-k", [*headings("pass@k", "problems"), *map(_heading, criteria)], rows, terms.PASS_AT_K)


def differences_table(differences: Sequence[GroupDifference]) -> Iterator[Table]:
    rows = []
    for pair in differences:
        problems = cells.count_cell(pair.estimates["bound"].problems)
        found = map(cells.difference_cell, pair.estimates.values())
        rows.append([Cell(f"{pair.first} minus {pair.second}"), problems, *found])
    if rows:
        header = [*headings("Difference", "problems"), *map(_heading, differences[0].estimates)]
        yield Table("differences", header, rows, terms.DIFFERENCES)


def cause_tables(audit: AuditFigures) -> Iterator[Table]:
    """The commonest reasons for failing, the findings, and the programs that are repeated."""
    rows = []
    for failure in audit.failures:
        meaning = terms.meaning_of_code(failure.reason)
        meaning = meaning or terms.VERDICTS[_VERDICT_OF[failure.surface]].get(failure.verdict, "")
        among = {} if failure.surface == "A" else FILTERS["verified"]
        samples = view(failure=failure_label(failure), **among)
        rows.append([Cell(failure_label(failure), meaning=meaning), cells.count_cell(failure.samples, samples)])
    if rows:
        yield Table("reasons", headings(f"Commonest reasons (B and C among {among_verified(audit)})", "samples"), rows)
    rows = [
        [Cell(code, meaning=terms.meaning_of_code(code)), cells.count_cell(count, view(finding=code))]
        for code, count in audit.findings.items()
    ]
    if rows:
        yield Table("findings", headings("Finding", "samples"), rows)
    rows = [
        [
            Cell(repeated.first_id),
            cells.count_cell(repeated.samples, view(program=repeated.program)),
            cells.count_cell(repeated.end_to_end, view(program=repeated.program, **FILTERS["end_to_end"])),
        ]
        for repeated in audit.duplicates
    ]
    if rows:
        yield Table("near-duplicates", headings("Near-duplicates of", "samples", "end to end"), rows, terms.DUPLICATES)


def failure_label(failure: Failure) -> str:
    verdict = f"{failure.surface} {failure.verdict}"
    return f"{verdict}: {failure.reason}" if failure.reason else verdict


def _stage_table(key: str, title: str, shown: list[FunnelStage]) -> Table:
    rows = [
        [Cell(f"{s.surface or ' '} {s.label}"), *cells.rate_cells(s.rate), Cell(s.among if s.rate else "")]
        for s in shown
    ]
    return Table(key, headings(title, "passed", "share", "95% interval", "among"), rows)


def _counted_by(table: str, key: str) -> tuple[str, str]:
    """What a row of a breakdown means, and the view of its samples."""
    if table == "fail_hidden_tests":
        return "", view(hidden="failed", **FILTERS[key])
    if table == "reference":
        return terms.AGAINST_REFERENCE[key], ""
    verdict, among = _COUNTED[table]
    return terms.VERDICTS[verdict].get(key, ""), view(**among, **{verdict: key})


def _heading(criterion: str) -> Cell:
    return Cell(TITLES[criterion], meaning=terms.CRITERIA[criterion])


def _group_cell(name: str) -> Cell:
    return Cell(name, view=view(group=name, order="worst first"))


def _stage_cells(group: str, shown: list[FunnelStage]) -> list[Cell]:
    return [cells.rate_cell(stage.rate, view(group=group, **FILTERS[stage.key])) for stage in shown if stage.rate]

import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest

from dafny_binding import audit_dataset
from dafny_binding.audit.journal import open_journal
from tests.audit.support import EXAMPLE, INLINE, TIGHT, manifest
from tests.dafny import ROOT

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture
def audit(project, command):
    project({"m.jsonl": manifest(TIGHT, TIGHT, TIGHT, INLINE)})
    return lambda *arguments: command("audit", "m.jsonl", "--static", *arguments)


def test_json_has_the_fixed_fields(audit):
    status, out, _ = audit("--format", "json", "--out", "out")
    rate = {"passed": 3, "of": 4, "interval": [0.301, 0.954]}
    fixed = {"schema": 1, "samples": 4, "verified": None, "any_bound": rate, "bound": rate, "faithful": None}
    assert (status, {key: json.loads(out)[key] for key in fixed}) == (0, fixed)
    assert Path("out/summary.json").read_text() == out
    written = sorted(path.name for path in Path("out").iterdir())
    assert written == ["journal", "report.html", "samples.jsonl", "summary.csv", "summary.json", "summary.md"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("--min-bound", "75%"), 0, ""),
        (("--min-bound", "0.76"), 1, "bound is 3/4 75.0%, below --min-bound of 76%"),
        (("--min-any-bound", "0.5", "--min-end-to-end", "1"), 1, "below --min-end-to-end"),
        (("--min-verified", "0.5"), 2, "surface A was not measured"),
        (("--min-faithful", "0.5"), 2, "--static runs no contract"),
        (("--min-bound", "75"), 2, "not a share"),
        (("--field", "code=x"), 2, "solution=completion"),
        (("--spec-pattern", "{id}.dfy"), 2, "patterns are for folders"),
        (("--out", "m.jsonl"), 2, "cannot write to m.jsonl"),
    ],
)
def test_exit_status(audit, arguments, status, words):
    found, _, errors = audit(*arguments)
    assert (found, words in errors) == (status, True), errors


@pytest.mark.parametrize("form", ["text", "csv", "markdown"])
def test_every_form_names_what_was_not_measured(audit, form):
    out = audit("--format", form)[1]
    assert re.search(r"verified\W+not measured|verified,,,,,\n", out)
    assert re.search(r"\bbound\W+3[/,]4", out)


def test_users_text_stays_text(project, command):
    groups = ["=SUM(A1)", "x;@y", "<b>|[a](b)\n\x1b[2J", "\ud800"]
    project({"m.jsonl": manifest(*[{"solution": TIGHT, "group": group} for group in groups])})
    assert "\x1b" not in command("audit", "m.jsonl", "--static", "--out", "out")[1]
    rows = csv.DictReader(io.StringIO(Path("out/summary.csv").read_text(encoding="utf-8-sig")))
    assert {"'=SUM(A1)", "x;'@y"} < {row["group"] for row in rows}
    assert r"| \<b\>\|\[a\](b) " in Path("out/summary.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown"])
def test_no_line_is_a_command_to_github_actions(project, command, form):
    groups = ["::error::x", " ::warning::x", "a\n::error::x", "##[error]x", "a ###[group]"]
    wrapped = {"solution": "gone.dfy", "id": "::error::x " * 30}
    project({"##[error].jsonl": manifest(wrapped, *[{"solution": TIGHT, "group": group} for group in groups])})
    _, out, errors = command("audit", "##[error].jsonl", "--static", "--format", form)
    assert [line for line in (out + errors).splitlines() if line.lstrip().startswith("::") or "##[" in line] == []
    assert "error" in out
    assert form != "json" or "##[error]x" in json.loads(out)["groups"]


def test_a_manifest_is_never_replaced_by_a_report(project, command):
    project({"samples.jsonl": manifest(TIGHT)})
    status, _, errors = command("audit", "samples.jsonl", "--static", "--out", ".")
    assert (status, "would be replaced" in errors, Path("samples.jsonl").read_text()) == (2, True, manifest(TIGHT))


def test_a_folder_named_journal_does_not_make_other_files_reports(audit, project):
    project({"out/journal/monday.md": "Mine.", "out/summary.md": "Mine."})
    assert (audit("--out", "out")[0], Path("out/summary.md").read_text()) == (2, "Mine.")


def test_reports_are_replaced_after_their_journal_was_deleted(audit):
    assert audit("--out", "out")[0] == 0
    shutil.rmtree("out/journal")
    assert audit("--out", "out")[0] == 0


def test_reports_are_not_the_next_runs_samples(project):
    project({"d/a.md": TIGHT})
    assert [audit_dataset("d", id_pattern="{id}.md", out="d/out", static=True).samples for _ in "12"] == [1, 1]


def test_csv_does_not_hide_bad_samples(project, command):
    project({"m.jsonl": manifest(TIGHT, "gone.dfy")})
    assert "1 sample had an error" in command("audit", "m.jsonl", "--static", "--format", "csv")[2]


def test_two_audits_cannot_share_a_folder(audit):
    with open_journal(Path("out")):
        status, _, errors = audit("--out", "out")
    assert (status, errors) == (2, "dafny-binding: another audit is writing to out\n")


def test_the_worked_audit_is_current(command):
    guide = (ROOT / "docs" / "reporting.md").read_text(encoding="utf-8")
    shown = re.search(r"\$ dafny-binding audit examples/dataset/manifest.jsonl.*\n((?s:.*?))```", guide)[1]
    out = command("audit", EXAMPLE)[1]
    assert [part for part in shown.split("...\n") if part.strip() not in out] == []

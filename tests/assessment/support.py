"""The answers under tests/data/answers, and a way to assess one without a worker process."""

import json
import tomllib
from functools import cache
from typing import NamedTuple

from dafny_binding import Policy
from dafny_binding.assessment.api import answer_job, spec_job
from dafny_binding.assessment.result import assessment_of
from dafny_binding.assessment.sample_verdicts import measure
from dafny_binding.engine.options import Options
from tests.dafny import DATA

NO_DAFNY = Policy(verify=False)


class Answer(NamedTuple):
    name: str
    text: str
    spec: str | None
    tests: list | None
    behaviour: str
    entry: str | None = None
    is_read_by_dafny_2: bool = False


@cache
def answers(want):
    """Those that are `refused`, or those of which each `passes`."""
    folder = DATA / "answers"
    rows = map(json.loads, (folder / "gate.jsonl").read_text(encoding="utf-8").splitlines())
    found = [Answer(r["name"], r["solution"], r["spec"], r["tests"], r["behaviour"]) for r in rows if r["want"] == want]
    tasks, written = (
        tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))
        for name in ("tasks", "cheats" if want == "refused" else "honest")
    )
    for name, row in written.items():
        task, choices = tasks[row["task"]], (row.get("behaviour", "tight"), row.get("entry"), "dafny" not in row)
        found.append(Answer(name, row["answer"], task.get("spec"), task.get("tests"), *choices))
    return found


def assessed(solution, spec, tests=None, policy=NO_DAFNY, **keywords):
    return _measured(answer_job(solution, spec, tests, policy, Options(), **keywords))


def assessed_spec(spec, tests=None, policy=NO_DAFNY, **keywords):
    return _measured(spec_job(spec, tests, policy, Options(), **keywords))


def _measured(job):
    *_, result = measure(job)
    return assessment_of(job, result)

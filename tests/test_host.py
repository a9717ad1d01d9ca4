"""The library leaves the interpreter's settings alone, and needs no more stack than a host has."""

import json
import subprocess
import sys
import threading

import pytest

from dafny_binding.host import recursive, with_stack_room
from tests.dafny import ROOT
from tests.syntax.deep_programs import PROGRAMS, TOO_DEEP

_REPORTS = """
import json, logging, sys
from dafny_binding import check_binding, parse
from dafny_binding.host import own_process
from tests.syntax.deep_programs import PROGRAMS, TOO_DEEP

def from_depth(frames, text):
    return from_depth(frames - 1, text) if frames else check_binding(parse(text))

if sys.argv[1] == "own":
    own_process()
logging.basicConfig()
texts = PROGRAMS | {"too deep: " + name: text for name, text in TOO_DEEP.items()}
reports = {name: from_depth(int(sys.argv[2]), text) for name, text in texts.items()}
print(json.dumps({name: [repr(report), [d.code for d in report.diagnostics]] for name, report in reports.items()}))
"""

_SETTINGS = """
import gc, sys, threading
from tests.syntax.deep_programs import PROGRAMS

def settings():
    return sys.getrecursionlimit(), gc.isenabled(), gc.get_freeze_count(), gc.get_threshold()

def watch(frame, event, argument):
    if event == "c_return":
        seen.add(settings())

before = settings()
from dafny_binding import check_binding, parse, suggest
seen = {settings()}
sys.setprofile(watch)
threading.setprofile(watch)
check_binding(parse(PROGRAMS["parentheses"]))
assert suggest(parse("function F(x: int): int { x + 1 } method M(x: int) returns (r: int) { r := x + 1; }"))
sys.setprofile(None)
assert seen | {settings()} == {before}, (before, seen)
"""


def run(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def in_own_process():
    return json.loads(run(_REPORTS, "own", "0"))


def test_no_call_changes_the_recursion_limit_or_the_collector_even_for_a_moment():
    run(_SETTINGS)


def test_what_is_within_the_limits_is_read_and_the_rest_is_refused(in_own_process):
    for name in PROGRAMS:
        assert not {"limit-exceeded", "syntax-error"} & set(in_own_process[name][1]), name
    for name in TOO_DEEP:
        assert in_own_process["too deep: " + name][1] == ["limit-exceeded"], name


@pytest.mark.parametrize("frames", [0, 450])
def test_a_host_with_the_default_limit_gets_the_same_reports(in_own_process, frames):
    assert json.loads(run(_REPORTS, "host", str(frames))) == in_own_process


@recursive
def count_down(levels, at_bottom):
    return 1 + count_down(levels - 1, at_bottom) if levels else at_bottom()


def test_a_value_and_an_exception_come_back_from_any_depth():
    assert count_down(5_000, lambda: 7) == 5_007
    with pytest.raises(ZeroDivisionError):
        count_down(5_000, lambda: 1 // 0)


def test_a_shallow_call_stays_in_its_thread():
    assert with_stack_room(threading.current_thread) is threading.current_thread()


def test_a_runaway_recursion_ends_and_leaves_no_thread():
    with pytest.raises(RecursionError):
        count_down(-1, None)
    assert "dafny-binding stack" not in [thread.name for thread in threading.enumerate()]

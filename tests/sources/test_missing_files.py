"""What many files lack is said once in a run."""

import json

import pytest

from dafny_binding.engine.batch import Batch, check_files
from dafny_binding.engine.options import Options
from dafny_binding.sources.loader import Loader

CHAIN = {"a.dfy": 'include "b.dfy"', "b.dfy": 'include "c.dfy"', "c.dfy": '\ninclude "gone.dfy"'}


@pytest.fixture
def broken(project, command):
    def run(files, *arguments):
        project(files)
        results = json.loads(command("check", "--static", "--format", "json", *arguments)[1])["files"]
        return [(r["path"], d["line"]) for r in results for d in r["diagnostics"] if d["code"] == "broken-include"]

    return run


@pytest.mark.parametrize("jobs", [1, 2])
def test_it_is_reported_at_the_include_that_names_it(broken, jobs):
    assert broken(CHAIN, ".", "--jobs", jobs) == [("c.dfy", 2)]


def test_a_run_without_that_file_reports_it_in_the_first_that_needs_it(broken):
    assert broken(CHAIN, "a.dfy", "b.dfy") == [("a.dfy", 1)]


def test_a_file_that_is_checked_alone_says_where_the_include_is(project, command):
    project(CHAIN)
    status, output, _ = command("check", "--static", "a.dfy")
    assert status == 1
    assert "The `include` is in c.dfy." in output


def test_each_missing_file_is_reported_once_however_many_name_it(broken):
    files = CHAIN | {"d.dfy": 'include "gone.dfy"\ninclude "lost.dfy"'}
    assert broken(files, ".") == [("c.dfy", 2), ("d.dfy", 2)]


def test_a_file_with_several_ways_to_it_reports_its_own(broken):
    assert broken(CHAIN | {"a.dfy": 'include "b.dfy"\ninclude "gone.dfy"'}, "a.dfy") == [("a.dfy", 2)]


def test_a_comment_at_the_include_silences_it_for_the_run(broken):
    assert broken(CHAIN | {"c.dfy": 'include "gone.dfy" // dafny-binding: ignore[broken-include]'}, ".") == []


def test_a_circle_is_reported_in_one_of_its_files(broken):
    assert broken(CHAIN | {"c.dfy": 'include "b.dfy"'}, ".") == [("b.dfy", 1)]


def test_a_missing_standard_library_is_reported_where_it_is_first_imported(project):
    user = "module M { import opened Std.Wrappers }"
    project({"a.dfy": 'include "b.dfy"', "b.dfy": user, "c.dfy": user})
    results = check_files(Loader(lambda: None), ["a.dfy", "b.dfy", "c.dfy"], Batch(Options(static=True)), jobs=1)
    assert [[d.code for d in result.diagnostics] for result in results] == [[], ["broken-include"], []]

import os

import pytest

from dafny_binding import InputError, parse_file
from dafny_binding.sources import gathering, limits
from dafny_binding.sources.loader import Loader

INDEXED = [("dfyconfig.toml", ""), ("dafny-binding.toml", 'libraries = ["."]')]


def modules(count):
    return {f"f{i}.dfy": f"module M{i} {{ import M0 }}" for i in range(count)}


@pytest.mark.parametrize(("name", "settings"), INDEXED)
def test_ten_times_the_files_take_ten_times_the_looks_at_the_disk(project, monkeypatch, name, settings):
    def looks(count):
        project({name: settings, **modules(count)})
        loader, calls, stat = Loader(), [], os.stat
        with monkeypatch.context() as patch:
            patch.setattr(os, "stat", lambda *args, **options: calls.append(args) or stat(*args, **options))
            loaded = [loader.load(path) for path in modules(count)]
        assert (len(loaded[-1].program.files), len(loaded[-1].watched)) == (2, count + 1)
        return len(calls)

    few = looks(20)
    assert looks(200) <= 12 * few


@pytest.mark.parametrize(("name", "settings"), INDEXED)
def test_while_editing_the_index_follows_buffers_and_the_disk(project, name, settings):
    folder = project({name: settings, "a.dfy": "", "b.dfy": "module Other { }"})
    loader = Loader()
    root = loader.set_buffer("a.dfy", "module A { import B }")
    first = loader.load(root)
    assert first.program.others == ()
    assert str(folder / "b.dfy") in first.watched
    loader.set_buffer("b.dfy", "module B { }")
    assert len(loader.load(root).program.others) == 1
    loader.drop_buffer("b.dfy")
    assert loader.load(root).program.others == ()
    project({"b.dfy": "module B { }"})
    assert len(loader.load(root).program.others) == 1
    assert loader.load(root).watched == first.watched


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('includes = ["a\\u0000/*.dfy"]', "`includes` has the character U+0000"),
        ('excludes = ["\\u0000"]', "`excludes` has the character U+0000"),
        ('base = "\\u0000"', "`base` has the character U+0000"),
        ('[options]\nlibrary = ["\\u0000"]', "`library` has the character U+0000"),
        (f"includes = {['a'] * 10_001}", "limit of 10,000"),
        (f"includes = {['a' * 4_097]}", "limit of 4,096"),
        ("#" * ((1 << 20) + 1), "limit of 1 MB"),
        ("a." * 100_000 + "a = 1", "limit of 100"),
        ("a = " + "[" * 100_000, "not valid TOML"),
        ('base = "0.toml"', "limit of 32"),
    ],
    ids=lambda value: value[:20],
)
def test_a_project_past_a_limit_is_named_with_it(project, settings, cause):
    project({"dfyconfig.toml": settings, "a.dfy": "", **{f"{i}.toml": f'base = "{i + 1}.toml"' for i in range(40)}})
    (problem,) = parse_file("a.dfy").problems
    assert problem.message.startswith("dfyconfig.toml: ")
    assert cause in problem.message


@pytest.mark.parametrize("settings", ['exclude = ["\\u0000"]', 'libraries = ["\\u0000"]', '[specs]\na = "\\u0000"'])
def test_a_configuration_with_an_impossible_path_is_refused(project, settings):
    project({"dafny-binding.toml": settings, "a.dfy": ""})
    with pytest.raises(InputError, match="U\\+0000"):
        parse_file("a.dfy")


def test_too_many_includes_are_refused_whether_or_not_they_exist(project):
    project({"a.dfy": "".join(f'include "f{i}.dfy"\n' for i in range(10_000))})
    with pytest.raises(InputError, match=r"^a\.dfy: .* limit of 10,000 files"):
        parse_file("a.dfy")


def test_too_much_included_text_is_refused(project, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_PROGRAM_CHARACTERS", 1 << 20)
    project({"a.dfy": 'include "b.dfy" include "c.dfy"', "b.dfy": "//" * 300_000, "c.dfy": "//" * 300_000})
    with pytest.raises(InputError, match="limit of 1 MB"):
        parse_file("a.dfy")


@pytest.mark.parametrize(("limit", "what"), [("MAX_PROJECT_FILES", "Dafny files"), ("MAX_PROJECT_FOLDERS", "folders")])
def test_the_search_for_a_projects_files_ends(project, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 5)
    project({"dfyconfig.toml": "", **{f"d{i}/a.dfy": "" for i in range(4)}})
    assert parse_file("d0/a.dfy").problems == ()
    project({f"d{i}/a.dfy": "" for i in range(6)})
    assert f"limit of 5 {what}" in parse_file("d0/a.dfy").problems[0].message

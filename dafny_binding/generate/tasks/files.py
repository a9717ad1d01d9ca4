"""The files and folders that hold tasks."""

import gzip
import json
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from attrs import evolve

from dafny_binding.errors import InputError
from dafny_binding.generate.tasks.assembly import assembled
from dafny_binding.generate.tasks.benchmarks import MAX_ROW_BYTES, row_id, row_reader
from dafny_binding.generate.tasks.draft import Draft, DraftTest, Found, Unusable
from dafny_binding.generate.tasks.markdown import markdown_draft
from dafny_binding.generate.tasks.task import Task, UnusableTask
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.paths import shown_path

_MARKDOWN = (".md", ".markdown")
_DESCRIPTION = "description.md"
_TESTS_BESIDE_A_DESCRIPTION = ("testcases.jsonl", "tests/testcases.jsonl")
_FORMATS = "HumanEval, MultiPL-E's Rust, LeetCodeDataset or LiveCodeBench"
# The largest of the benchmarks has about 3,000.
_MAX_TASKS = 100_000
# The longest statements have about 10,000.
_MAX_MARKDOWN_CHARACTERS = 1_000_000


def read_tasks(path: str | os.PathLike[str]) -> tuple[Task | UnusableTask, ...]:
    """Every task of a JSON Lines file, a Markdown file or a folder, in order, each with an id of its own.

    Raises `InputError` if the path cannot be read or holds no tasks at all.
    """
    place = Path(path)
    if os.path.isdir(place):  # noqa: PTH112 (Path.is_dir raises in a folder that we may not read.)
        found = _folder(place)
    elif place.suffix.lower() in _MARKDOWN:
        read_text(place)  # The one file that was asked for must be readable.
        found = iter([_markdown(place, place.parent)])
    else:
        found = _rows(place)
    tasks: list[Task | UnusableTask] = []
    seen: Counter[str] = Counter()
    for task in found:
        if len(tasks) == _MAX_TASKS:
            raise InputError(f"{shown_path(place)}: there are more than the limit of {_MAX_TASKS:,} tasks")
        seen[task.id] += 1
        tasks.append(task if seen[task.id] == 1 else evolve(task, id=f"{task.id}#{seen[task.id]}"))
    return tuple(tasks)


def _task(identifier: str, draft: Callable[[], Draft]) -> Task | UnusableTask:
    try:
        return assembled(identifier, draft())
    except (Unusable, InputError) as error:
        return UnusableTask(identifier, str(error))
    except RecursionError:
        return UnusableTask(identifier, "its values or types nest too deeply")


def _folder(root: Path) -> Iterator[Task | UnusableTask]:
    """A folder with a description is one task, whatever else it holds. Any other Markdown file is one too."""
    paths = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        if _DESCRIPTION in names:
            paths.append(Path(folder, _DESCRIPTION))
            subfolders.clear()
        else:
            paths += [Path(folder, name) for name in sorted(names) if _is_task_file(name.lower())]
    if not paths:
        raise InputError(f"{shown_path(root)}: this folder has no Markdown tasks; name a benchmark's file itself")
    return (_markdown(path, root) for path in paths)


def _is_task_file(name: str) -> bool:
    return name.endswith(_MARKDOWN) and not name.startswith((".", "readme."))


def _markdown(path: Path, root: Path) -> Task | UnusableTask:
    named = path.parent if path.name == _DESCRIPTION else path.with_suffix("")
    identifier = root.absolute().name if named == root else named.relative_to(root).as_posix()
    return _task(identifier, partial(_markdown_draft, path, named.absolute().name))


def _markdown_draft(path: Path, name: str) -> Draft:
    text = read_text(path)
    if len(text) > _MAX_MARKDOWN_CHARACTERS:
        raise Unusable(f"it is longer than the limit of {_MAX_MARKDOWN_CHARACTERS:,} characters")
    beside = _TESTS_BESIDE_A_DESCRIPTION if path.name == _DESCRIPTION else (f"{path.stem}.tests.jsonl",)
    tests = Found()
    for relative in beside:
        if (path.parent / relative).exists():
            tests += _json_tests(path.parent / relative)
    return markdown_draft(text, name, tests)


def _json_tests(path: Path) -> Found:
    tests, unread = [], []
    for number, line in _lines(path):
        place = f"{path.name} line {number}"
        match _decoded(line):
            case {"valid": False}:
                unread.append(f"{place}: it is a negative test")
            case {"input": dict(given), "output": expected}:
                tests.append(DraftTest(place, (), given, expected))
            case _:
                unread.append(f"{place}: it is not a JSON object with `input` and `output`")
    return Found(tuple(tests), tuple(unread))


def _rows(path: Path) -> Iterator[Task | UnusableTask]:
    any_is_known = False
    first_problem = "it is empty"
    for count, (number, line) in enumerate(_lines(path)):
        row = _decoded(line)
        if isinstance(row, dict) and (reader := row_reader(row)):
            any_is_known = True
            yield _task(row_id(row) or f"line {number}", partial(reader, row))
            continue
        if isinstance(row, dict):
            task = UnusableTask(row_id(row) or f"line {number}", f"its fields are not those of {_FORMATS}")
        elif line.lstrip().startswith("["):
            task = UnusableTask(f"line {number}", "it is a JSON array; write each task on a line of its own")
        else:
            task = UnusableTask(f"line {number}", "it is not a JSON object on a line of its own")
        if count == 0:
            first_problem = f"line {number}: {task.reason}"
        yield task
    if not any_is_known:
        raise InputError(f"{shown_path(path)}: no tasks were found, as JSON Lines or in a `.md` file ({first_problem})")


def _decoded(line: str) -> object:
    """None if the line is not JSON."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments. They are streamed, since LiveCodeBench's files have gigabytes."""
    name = shown_path(path)
    if path.suffix.lower() == ".parquet":
        raise InputError(f"{name}: Parquet is not read; save the rows as JSON Lines")
    opened = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        if not path.is_file():
            raise InputError(f"{name}: {'this is not a file' if path.exists() else 'no such file'}")
        with opened(path, "rt", encoding="utf-8-sig") as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_ROW_BYTES + 1), ""), 1):
                if len(line) > MAX_ROW_BYTES:
                    raise InputError(f"{name}:{number}: the line is longer than the limit of {MAX_ROW_BYTES >> 20} MB")
                if line.strip().strip("\x1a") and not line.lstrip().startswith(("//", "#", "```")):
                    yield number, line
    except UnicodeDecodeError:
        raise InputError(f"{name}: this is not UTF-8 text; save it as UTF-8") from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None

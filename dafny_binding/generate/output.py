"""The folder of `--out`. docs/generate.md shows its layout."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import cattrs
from attrs import asdict, evolve, frozen

from dafny_binding.errors import InputError
from dafny_binding.generate.delivery import SOLUTION, SPEC, TESTS
from dafny_binding.generate.results import GeneratedSample
from dafny_binding.generate.sample_log import SampleLog
from dafny_binding.generate.translation.translator import FileContents, write_files
from dafny_binding.sources.locks import locked
from dafny_binding.sources.paths import shown_path
from dafny_binding.sources.writing import write_atomically

SCHEMA = 1
MANIFEST, REPORT, BUILD = "manifest.jsonl", "report", "build"

_RUNS = "runs"
_MARKER, _LOCK = ".dafny-binding-generate", ".lock"
_LEFT_BY_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")
# Windows allows 260 characters for a whole path.
_LONGEST_NAME = 40


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keeps the folder for this run. It must be new, empty, or from an earlier run. Raises `InputError`."""
    with locked(out, out / _LOCK, "run", _mark):
        yield


@frozen
class SampleFolder:
    path: Path

    @property
    def code(self) -> Path:
        return self.path / "code"

    def log(self) -> SampleLog:
        return SampleLog(self.path / "log.jsonl")

    def finished(self, key: str) -> GeneratedSample | None:
        """The result of an earlier run, if it had the same settings and its code is still there."""
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError, cattrs.BaseValidationError):
            stored = json.loads((self.path / "result.json").read_bytes())
            is_whole = (self.code / SOLUTION).is_file() or not stored["has_code"]
            if stored["schema"] == SCHEMA and stored["key"] == key and is_whole:
                sample = cattrs.structure(stored["sample"], GeneratedSample)
                return evolve(sample, folder=self.code if stored["has_code"] else None)
        return None

    def finish(
        self, sample: GeneratedSample, files: FileContents, notes: Sequence[str], key: str | None
    ) -> GeneratedSample:
        """Without a `key`, the next run does the sample again. The result comes last, and vouches for the files."""
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "result.json").unlink(missing_ok=True)
        # An earlier program's crate or certificate must not stand beside this one.
        if self.code.exists():
            shutil.rmtree(self.code)
        write_files(self.code, files)
        fields = {name: value for name, value in asdict(sample).items() if name != "folder"}
        stored = {"schema": SCHEMA, "key": key, "has_code": bool(files), "sample": fields, "notes": notes}
        write_atomically(self.path / "result.json", json.dumps(stored, indent=2).encode() + b"\n")
        return evolve(sample, folder=self.code if files else None)


def sample_folder(out: Path, group: str, task: str, number: int) -> SampleFolder:
    return SampleFolder(out / _RUNS / _name(group) / _name(task) / str(number))


def write_manifest(out: Path, group: str, samples: Sequence[GeneratedSample]) -> None:
    """The rows of this group are replaced, and those of the folder's other groups stay."""
    rows = out / _RUNS / _name(group) / "rows.jsonl"
    rows.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(rows, "".join(json.dumps(_row(out, group, sample)) + "\n" for sample in samples).encode())
    write_atomically(out / MANIFEST, b"".join(path.read_bytes() for path in sorted(out.glob(f"{_RUNS}/*/rows.jsonl"))))


def _mark(out: Path) -> None:
    if (out / _MARKER).exists():
        return
    if any(path.name not in _LEFT_BY_FILE_MANAGERS for path in out.iterdir()):
        raise InputError(f"{shown_path(out)}: this folder holds other files; name a new or an empty one")
    (out / _MARKER).write_text(f"{SCHEMA}\n", "ascii")


def _row(out: Path, group: str, sample: GeneratedSample) -> dict[str, object]:
    def path(name: str) -> str | None:
        if sample.folder is None or not (sample.folder / name).is_file():
            return None
        return (sample.folder / name).relative_to(out).as_posix()

    return {
        "schema": SCHEMA,
        "id": f"{group}/{sample.task}/{sample.number}",
        "problem": sample.task,
        "group": group,
        # The audit takes a manifest in which every `solution` is null for one that has no such field.
        "solution": path(SOLUTION) or "",
        "spec": path(SPEC),
        "tests": path(TESTS),
        "verifier": sample.verifier,
        "hidden_tests": sample.hidden_tests,
        "tokens": sample.tokens,
        "rounds": sample.rounds,
        "status": sample.status,
        "reason": sample.reason,
        "translation_fault": sample.translation_fault,
    }


def _name(text: str) -> str:
    """A folder's name that any system takes. The hash tells apart names that differ only in case or punctuation."""
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", text)[:_LONGEST_NAME].strip("-") or "task"
    return f"{readable}-{sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}"

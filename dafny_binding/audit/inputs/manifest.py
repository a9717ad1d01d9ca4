"""What the fields of a manifest mean."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import frozen

from dafny_binding.assessment.samples import Dataset, FileOrText, Sample
from dafny_binding.audit.inputs.rows import Row, field_name, read_rows
from dafny_binding.audit.limits import MAX_NAME_CHARACTERS, MAX_SAMPLES
from dafny_binding.errors import InputError
from dafny_binding.sources.paths import absolute, shown_path

if TYPE_CHECKING:
    from dafny_binding.verdicts import Verdict

FIELDS = (
    *("solution", "spec", "tests", "reference"),
    *("id", "problem", "group", "verifier", "hidden_tests", "tokens", "rounds"),
)

_ABSENT = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null"})
_WORDS: dict["Verdict", str] = {
    "accepted": "accepted verified pass passed success ok true yes y 1 1.0",
    "rejected": "rejected unverified fail failed failure false no n 0 0.0",
    "timeout": "timeout timedout",
    "error": "error",
    "not-run": "notrun skipped unknown",
}
_VERDICTS = {word: verdict for verdict, words in _WORDS.items() for word in words.split()}
_FILE_NAME = re.compile(r"[^\n\r{}]*\.(dfy|md|txt|jsonl?|py)", re.IGNORECASE)
_SCORE = re.compile(r"(\d{1,9}) ?(?:/|of) ?(\d{1,9})")
_AMOUNT = re.compile(r"[0-9]{1,15}(?:\.[0-9]+)?")
_LONGEST_PATH = 1024


@frozen(kw_only=True)
class ManifestSample(Sample):
    """A sample with what it cost to generate, where its row says."""

    tokens: float | None = None
    rounds: float | None = None


def read_manifest(name: str, paths: Sequence[Path], renamed: Mapping[str, str]) -> Dataset:
    """The rows of one file, or of its shards in turn.

    `renamed` gives the manifest's own name for some of `FIELDS`. With dots, a name reaches into JSON objects.
    """
    if unknown := sorted(renamed.keys() - FIELDS):
        raise InputError(f"`{unknown[0]}` is not a field of a sample; they are {', '.join(FIELDS)}")
    # Rows are counted several times as fast as they become samples.
    if next(islice(_rows(paths, _names(renamed)), MAX_SAMPLES, None), None):
        raise InputError(f"{name}: a manifest may have at most {MAX_SAMPLES:,} rows; audit it in parts")
    return Dataset(name, partial(_samples, paths, renamed))


def _names(renamed: Mapping[str, str]) -> dict[str, str]:
    return {field: field_name(renamed.get(field, field)) for field in FIELDS}


def _rows(paths: Sequence[Path], names: Mapping[str, str]) -> Iterator[tuple[str, Row]]:
    """Each row with the folder from which its paths start."""
    columns = {*names.values(), *[name.partition(".")[0] for name in names.values()]}
    for path in paths:
        folder = str(Path(absolute(path)).parent)
        for row in read_rows(path, names["solution"], columns):
            yield folder, row if len(paths) == 1 else row._replace(place=f"{path.name}, {row.place}")


def _samples(paths: Sequence[Path], renamed: Mapping[str, str]) -> Iterator[Sample]:
    names, unseen, path = _names(renamed), {"solution", *renamed}, paths[0]
    first = None
    for number, (folder, row) in enumerate(_rows(paths, names), 1):
        values = {field: _lookup(row.fields, name) for field, name in names.items()}
        unseen = {field for field in unseen if values[field] is None}
        first = first if first and first.fields else row
        yield _sample(row, values, f"#{number}", folder)
    if first is None:
        raise InputError(f"{shown_path(path)}: there are no samples in it")
    if first.error:
        raise InputError(f"{shown_path(path)}: no row can be read; {first.place}: {first.error}")
    if unseen:
        field = min(unseen)
        raise InputError(
            f"{shown_path(path)}: no row has `{renamed.get(field, field)}`; {first.place} has "
            f"{', '.join(list(first.fields)[:20]) or 'no fields'}. --field {field}=NAME names another"
        )


def _lookup(fields: Mapping[str, Any], name: str) -> Any:
    if name in fields or "." not in name:
        return fields.get(name)
    value: Any = fields
    for step in name.split("."):
        if isinstance(value, list):
            value = dict(enumerate(value)).get(int(step)) if step.isdecimal() else None
        elif isinstance(value, Mapping):
            value = next((item for key, item in value.items() if field_name(key) == step), None)
        else:
            return None
    return value


def _sample(row: Row, values: dict[str, Any], number: str, folder: str) -> Sample:
    """A field that cannot be read costs only what depends on it."""
    faults = [row.error] if row.error else []
    if isinstance(tests := values["tests"], list | dict):
        values["tests"] = "\n".join(map(_json_line, tests if isinstance(tests, list) else [tests]))
    documents = {field: _document(values[field], folder) for field in ("solution", "spec", "tests")}
    if wrong := [f for f in documents if not isinstance(values[f], str) and not _is_absent(values[f])]:
        faults.append(f"`{wrong[0]}` is neither text nor a path")
    elif documents["solution"] is None and not row.error:
        faults.append("it has no solution")
    is_usable = not faults
    verdict = _verdict(values["verifier"])
    if verdict is None:
        faults.append(f"`verifier` is {_quoted(values['verifier'])}, not accepted, rejected, timeout or error")
    try:
        hidden = _hidden_tests(values["hidden_tests"])
    except ValueError:
        hidden = None
        faults.append(f"`hidden_tests` is {_quoted(values['hidden_tests'])}, not passed, failed or such as 9/10")
    return ManifestSample(
        id=_label(values["id"]) or number,
        problem=_label(values["problem"]),
        group=_label(values["group"]),
        solution=documents["solution"] if is_usable else None,
        spec=documents["spec"],
        tests=documents["tests"],
        reference=_document(values["reference"], folder),
        folder=folder,
        verifier=verdict or "error",
        hidden_tests=hidden,
        tokens=_amount(values["tokens"]),
        rounds=_amount(values["rounds"]),
        error=f"{row.place}: {'; '.join(faults)}" if faults else None,
    )


def _document(value: object, folder: str) -> FileOrText | None:
    if not isinstance(value, str) or _is_absent(value):
        return None
    name = value.strip()
    if len(name) > _LONGEST_PATH or "\n" in name:
        return value
    path = os.path.join(folder, name.replace("\\", "/"))  # noqa: PTH118 (A `Path` takes five times as long.)
    return Path(path) if _FILE_NAME.fullmatch(name) or os.path.isfile(path) else value  # noqa: PTH113


def _is_absent(value: object) -> bool:
    return str(value).strip()[:10].casefold() in _ABSENT


def _label(value: object) -> str | None:
    """A spreadsheet writes the number 7 as 7.0."""
    if isinstance(value, float):
        return None if _is_absent(value) else str(value).removesuffix(".0")
    label = "" if value is None else str(value).strip()
    if len(label) > MAX_NAME_CHARACTERS:
        # A task's whole text can serve as its `problem`, so long names that differ must stay apart.
        return f"{label[:100]}... {sha256(label.encode(errors='surrogatepass')).hexdigest()[:16]}"
    return label or None


def _verdict(value: object) -> "Verdict | None":
    return "not-run" if _is_absent(value) else _VERDICTS.get(field_name(str(value)).rstrip("."))


def _hidden_tests(value: object) -> bool | None:
    if score := _SCORE.fullmatch(str(value).strip()):
        passed, total = map(int, score.groups())
        if passed > total:
            raise ValueError
        return passed == total if total else None
    if verdict := _verdict(value):
        return None if verdict == "not-run" else verdict == "accepted"
    text = str(value).strip().replace(",", ".")
    share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= share <= 1:
        raise ValueError
    return share == 1


def _amount(value: object) -> float | None:
    """Other data sets use these names for other things, such as a list of tokens, which is no fault of theirs."""
    if isinstance(value, str | int | float) and _AMOUNT.fullmatch(written := str(value).strip()):
        return float(written) if "." in written else int(written)
    return None


def _json_line(test: object) -> str:
    """Parquet has decimals and dates, which JSON lacks."""
    return json.dumps(test, default=str)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)[:60]

"""One row of a published benchmark, which is known by its fields."""

import base64
import json
import pickletools
import re
import zlib
from collections.abc import Callable, Mapping

from dafny_binding.generate.tasks.draft import Draft, DraftTest, Found, Unusable
from dafny_binding.generate.tasks.python_source import python_signature, python_tests
from dafny_binding.generate.tasks.rust_source import rust_examples, rust_signature, rust_tests
from dafny_binding.generate.tasks.statements import examples_in

BenchmarkRow = Mapping[str, object]

MAX_ROW_BYTES = 512 * 2**20
"""For a line of a file, and for the private tests of a task once they are unpacked."""

# All that Python's `pickle` writes for one string, in any protocol.
_PICKLED_STRING = ("UNICODE", "SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8")
_PICKLED_FRAMING = ("PROTO", "FRAME", "MEMOIZE", "PUT", "BINPUT", "LONG_BINPUT", "STOP")


def row_id(row: BenchmarkRow) -> str | None:
    for key in ("task_id", "name", "question_id"):
        if isinstance(row.get(key), str | int) and row[key] != "":
            return str(row[key])
    return None


def row_reader(row: BenchmarkRow) -> Callable[[BenchmarkRow], Draft] | None:
    """None if the row is of no benchmark that is known. The reader raises `Unusable`."""
    if "question_content" in row:
        return _live_code_bench
    if "problem_description" in row or "starter_code" in row:
        return _leetcode
    if "prompt" in row and "language" in row:
        return _multipl_e
    if "prompt" in row and "entry_point" in row:
        return _human_eval
    return None


def _human_eval(row: BenchmarkRow) -> Draft:
    prompt, name = _text(row, "prompt"), _text(row, "entry_point")
    tests = python_tests(_text(row, "test"), ("candidate", name))
    return Draft(prompt, python_signature(prompt, name), examples_in(prompt, name), tests)


def _multipl_e(row: BenchmarkRow) -> Draft:
    if _text(row, "language").strip().lower() not in ("rs", "rust"):
        raise Unusable(f"of MultiPL-E's languages only Rust is read, and this is `{row['language']}`")
    prompt = _text(row, "prompt")
    signature = rust_signature(prompt)
    names = ("candidate", signature.name)
    tests = rust_tests(_text(row, "test" if "test" in row else "tests"), names)
    return Draft(prompt, signature, rust_examples(prompt, names), tests)


def _leetcode(row: BenchmarkRow) -> Draft:
    words, name = _text(row, "problem_description"), _text(row, "entry_point").rpartition(".")[2]
    tests = python_tests(_text(row, "test"), ("candidate", name))
    return Draft(words, python_signature(_text(row, "starter_code"), name), examples_in(words, name), tests)


def _live_code_bench(row: BenchmarkRow) -> Draft:
    metadata = _json(row.get("metadata") or {}, "metadata")
    name = metadata.get("func_name") if isinstance(metadata, dict) else None
    if not isinstance(name, str):
        raise Unusable("it reads standard input, and is not a function")
    signature = python_signature(_text(row, "starter_code"), name)
    words = _text(row, "question_content")
    public = _functional_tests("public test", _json(row.get("public_test_cases") or [], "public_test_cases"))
    private = row.get("private_test_cases") or []
    if isinstance(private, str) and not re.match(r"\s*\[", private):
        private = _unpacked(private)
    held = _functional_tests("private test", _json(private, "private_test_cases"))
    return Draft(words, signature, public + Found(examples_in(words, name).tests), held)


def _functional_tests(noun: str, cases: object) -> Found:
    """A test has a line of JSON for each argument."""
    if not isinstance(cases, list):
        raise Unusable(f"its {noun}s are not a list")
    tests, unread = [], []
    for number, case in enumerate(cases, 1):
        try:
            arguments = tuple([json.loads(line) for line in case["input"].split("\n") if line.strip()])
            tests.append(DraftTest(f"{noun} {number}", arguments, expected=json.loads(case["output"])))
        except (ValueError, TypeError, KeyError, AttributeError):
            unread.append(f"{noun} {number}: its `input` and `output` are not lines of JSON")
    return Found(tuple(tests), tuple(unread))


def _unpacked(packed: str) -> str:
    """The string within base64, zlib and pickle. The pickle is only disassembled, so nothing in it can run."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(packed), MAX_ROW_BYTES + 1)
        if len(data) > MAX_ROW_BYTES:
            raise Unusable(f"its private tests unpack to more than the limit of {MAX_ROW_BYTES >> 20} MB")
        strings: list[str] = []
        for opcode, argument, _ in pickletools.genops(data):
            if opcode.name in _PICKLED_STRING and not strings:
                strings.append(str(argument))
            elif opcode.name not in _PICKLED_FRAMING:
                raise Unusable("its private tests are a pickle of something other than one string, which is not read")
        [text] = strings
    except (ValueError, zlib.error) as error:
        raise Unusable(f"its private tests cannot be unpacked: {error}") from None
    return text


def _json(value: object, key: str) -> object:
    """A field that is JSON within a string, unless an export has already decoded it."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError as error:
        raise Unusable(f"its `{key}` is not valid JSON: {error}") from None


def _text(row: BenchmarkRow, key: str) -> str:
    value = row.get(key)
    if not isinstance(value, str):
        raise Unusable(f"it has no `{key}`" if value is None else f"its `{key}` is not text")
    return value

"""From a draft to a task: the types, the names, and which tests are public."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.generate.tasks import values
from dafny_binding.generate.tasks.draft import Draft, DraftSignature, DraftTest, Unusable
from dafny_binding.generate.tasks.names import dafny_name
from dafny_binding.generate.tasks.task import Task, TaskTests
from dafny_binding.semantics.types.model import REAL, UNKNOWN, Type
from dafny_binding.testcases.files import parse_examples

# What LeetCode allows. Its answers are printed with five decimals.
_TOLERANCE = 1e-5
# The limit of a tests file.
_MAX_TESTS = 50_000
# Fewer words and numbers than this are in any statement by chance.
_FEWEST_TELLING_WORDS = 3
# How far after an example's input its answer stands, in characters, at most.
_REACH_OF_AN_EXAMPLE = 300
_WORD = re.compile(r"-?\w+")


@frozen
class _Bound:
    """A test with a value for each parameter, and then the answer."""

    source: DraftTest
    values: tuple[object, ...]


@frozen
class _Written:
    place: str
    given: str
    answer: str

    @property
    def line(self) -> str:
        return f'{{"input": {self.given}, "output": {self.answer}}}'


def assembled(identifier: str, draft: Draft) -> Task:
    """Raises `Unusable`."""
    signature = draft.signature
    if len(draft.shown.tests) + len(draft.held.tests) > _MAX_TESTS:
        raise Unusable(f"it has more than the limit of {_MAX_TESTS:,} tests")
    left_out = [*draft.held.unread, *draft.shown.unread]
    held, shown = _bound(signature, draft.held.tests, left_out), _bound(signature, draft.shown.tests, left_out)
    if signature.changed:
        # Such a test checks only that nothing is returned.
        left_out += [f"{t.source.place}: it does not give the final contents" for t in held if t.values[-1] is None]
        held = [test for test in held if test.values[-1] is not None]

    types = _types(signature, held, shown)
    entry = dafny_name(signature.name)
    names: list[str] = []
    for wish in (*[parameter.name for parameter in signature.parameters], *(signature.result_names or ["result"])):
        names.append(dafny_name(wish, [entry, *names]))
    inputs, results = names[: len(signature.parameters)], names[len(signature.parameters) :]

    public, hidden = _divided(
        draft.words, _written(shown, inputs, types, left_out), _written(held, inputs, types, left_out), left_out
    )
    if not public and not hidden:
        raise Unusable(f"none of its tests can be used ({left_out[0]})" if left_out else "it has no tests or examples")

    parts = {part.name for whole in types for part in values.parts_of(whole)}
    result_types = types[-1].arguments if len(results) > 1 else types[-1:]
    tolerance = max([_TOLERANCE, *[test.tolerance or 0 for test in draft.held.tests]])
    return Task(
        id=identifier,
        words=draft.words.strip() + _conventions(signature, types),
        entry=entry,
        signature=f"method {entry}({_formals(inputs, types)}) returns ({_formals(results, result_types)})",
        datatypes=tuple([text for name, text in values.DATATYPES.items() if name in parts]),
        public_tests=TaskTests(tuple([test.line for test in public])),
        hidden_tests=TaskTests(tuple([test.line for test in hidden])),
        tolerance=tolerance if REAL in values.parts_of(types[-1]) else 0.0,
        left_out=tuple(left_out),
    )


def _bound(signature: DraftSignature, tests: Sequence[DraftTest], left_out: list[str]) -> list[_Bound]:
    names = [parameter.name for parameter in signature.parameters]
    bound = []
    for test in tests:
        if (arguments := _in_order(names, test.arguments, test.keywords)) is not None:
            bound.append(_Bound(test, (*arguments, test.expected)))
        else:
            left_out.append(f"{test.place}: its arguments are not those of `{signature.name}({', '.join(names)})`")
    return bound


def _in_order(names: list[str], arguments: Sequence[object], keywords: Mapping[str, object]) -> list[object] | None:
    """A statement may spell a name in its own way, or use another, which then goes by its place."""
    rest = names[len(arguments) :]
    if len(arguments) + len(keywords) != len(names):
        return None
    if set(rest) == set(keywords):
        return [*arguments, *[keywords[name] for name in rest]]
    wanted = list(map(_loosely, rest))
    given = {_loosely(name): value for name, value in keywords.items()}
    if sorted(wanted) == sorted(given):
        return [*arguments, *[given[name] for name in wanted]]
    if len(given) == len(wanted) and all(g == w or g not in wanted for g, w in zip(given, wanted, strict=True)):
        return [*arguments, *given.values()]
    return None


def _loosely(name: str) -> str:
    return name.replace("_", "").lower()


def _types(signature: DraftSignature, held: list[_Bound], shown: list[_Bound]) -> list[Type]:
    """Of each parameter, and then of the result."""
    declared = {f"`{parameter.name}`": parameter.type for parameter in signature.parameters}
    declared["the result"] = declared[f"`{signature.changed}`"] if signature.changed else signature.result
    types = []
    for index, (subject, written) in enumerate(declared.items()):
        try:
            types.append(_type(written, [t.values[index] for t in held], [t.values[index] for t in shown]))
        except values.Misfit as error:
            raise Unusable(f"{subject} has no one type in its tests: {error}") from None
    return types


def _type(declared: Type, held: list[object], shown: list[object]) -> Type:
    """A declared type stands, unless most tests are against it. Examples in prose count for less than tests."""
    evidence = held or shown
    is_whole = UNKNOWN not in values.parts_of(declared)
    if is_whole and (2 * sum(_fits(declared, value) for value in held) >= len(held)):
        return declared
    if is_whole and any(_fits(declared, value) for value in shown):
        return declared
    inferred = values.common_type(evidence)
    with suppress(values.Misfit):  # Examples that disagree with the tests are left out later, each with its reason.
        inferred = values.common_type(held + shown)
    return inferred if is_whole else values.completed(declared, inferred)


def _fits(wanted: Type, value: object) -> bool:
    try:
        values.as_json(wanted, value)
    except values.Misfit:
        return False
    return True


def _written(tests: list[_Bound], names: list[str], types: list[Type], left_out: list[str]) -> list[_Written]:
    written = []
    for test in tests:
        try:
            *given, answer = map(values.as_json, types, test.values)
            found = _Written(test.source.place, _json(dict(zip(names, given, strict=True))), _json(answer))
            parse_examples(found.line, "as a test")
        except (ValueError, InputError) as error:
            left_out.append(f"{test.source.place}: {error}")
        else:
            written.append(found)
    return written


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)


def _divided(
    words: str, shown: list[_Written], held: list[_Written], left_out: list[str]
) -> tuple[list[_Written], list[_Written]]:
    """The public tests and the hidden ones, with no input twice."""
    tests = _by_input(held, left_out)
    public = {}
    for given, example in _by_input(shown, left_out).items():
        if given in tests and not _is_close(json.loads(tests[given].answer), json.loads(example.answer)):
            left_out.append(f"{example.place}: {tests[given].place} has another answer for the same input")
        else:
            public[given] = example
    statement = f" {' '.join(_WORD.findall(words.lower()))} "
    public |= {given: test for given, test in tests.items() if given not in public and _is_told(test, statement)}
    return list(public.values()), [test for given, test in tests.items() if given not in public]


def _by_input(tests: list[_Written], left_out: list[str]) -> dict[str, _Written]:
    found: dict[str, _Written] = {}
    for test in tests:
        first = found.setdefault(test.given, test)
        if first.answer != test.answer:
            left_out.append(f"{test.place}: {first.place} has another answer for the same input")
    return found


def _is_close(first: object, second: object) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_is_close, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return abs(first - second) <= _TOLERANCE * max(1, abs(first))
    return first == second


def _is_told(test: _Written, statement: str) -> bool:
    """Whether the statement gives a test away in prose that no reader of examples follows."""
    if len(test.given) > 4 * len(statement):
        return False
    arguments = [_WORD.findall(_json(value).lower()) for value in json.loads(test.given).values()]
    longest = max(arguments, key=len, default=[])
    if len(longest) < _FEWEST_TELLING_WORDS:
        return False
    # What stands before and after the value must not carry it on, or [1, 2, 3] would be found in [1, 2, 3, 4].
    pattern = rf"(?<![0-9]) {re.escape(' '.join(longest))}(?= (?!-?[0-9]))"
    answer = _WORD.findall(test.answer.lower())
    for match in re.finditer(pattern, statement):
        after = statement[match.end() : match.end() + _REACH_OF_AN_EXAMPLE]
        around = statement[max(0, match.start() - _REACH_OF_AN_EXAMPLE) : match.end()] + after
        if f" {' '.join(answer)} " in after and all(f" {' '.join(words)} " in around for words in arguments):
            return True
    return False


def _formals(names: Sequence[str], types: Sequence[Type]) -> str:
    return ", ".join(f"{name}: {values.in_dafny(found)}" for name, found in zip(names, types, strict=False))


def _conventions(signature: DraftSignature, types: list[Type]) -> str:
    """What the signature does otherwise than the words say."""
    parts = {part for whole in types for part in values.parts_of(whole)}
    remarks = []
    if signature.changed:
        remarks.append(f"Instead of changing `{signature.changed}` in place, return its final contents.")
    if values.LINKED_LIST in parts:
        remarks.append("A linked list is given as the sequence of its values.")
    if values.TREE in parts:
        remarks.append("A binary tree is a `Tree`, where `Leaf` is the empty tree.")
    return "".join(f"\n\n{remark}" for remark in remarks)

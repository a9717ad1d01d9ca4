"""Near-duplicates: solutions that are one program but for layout, comments, their own names and hints to the prover."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import pairwise

from attrs import frozen

from dafny_binding.audit.outcomes import CountedSample, Criteria
from dafny_binding.syntax.lexer import DECLARATION_KEYWORDS, TokenRun, runs

_MOST_LISTED = 10
# Tokens take far more memory than their text. A longer solution is a duplicate only of its exact copies.
_LONGEST_COMPARED = 1 << 20
_BEFORE_NEW_NAME = (DECLARATION_KEYWORDS - {"import"}) | {"var", "forall", "exists", "for"}
_AFTER_NEW_NAME = frozenset({":", "::", ":=", ":|"})
_HINTS = frozenset({"assert", "invariant", "decreases"})
_OPENING, _CLOSING = frozenset({"(", "[", "{", "{:"}), frozenset({")", "]", "}"})
_CLAUSES = frozenset({"requires", "ensures", "modifies", "reads"}) | _HINTS
_ENDS_OPERAND = _CLOSING | {"name", "number", "real number", "character", "string literal", "true", "false", "null"}


@frozen
class RepeatedProgram:
    """A `program` that several `samples` are. `end_to_end` is how many of them pass every surface."""

    program: str
    samples: int
    end_to_end: int
    first_id: str


def program_of(solution: str) -> str:
    """A short hash that near-duplicates share."""
    words = _canonical(solution) if len(solution) <= _LONGEST_COMPARED else [solution]
    return sha256(" ".join(words).encode()).hexdigest()[:16]


def repeated_programs(
    samples: Iterable[CountedSample], criteria: Criteria, first_ids: dict[str, str]
) -> tuple[RepeatedProgram, ...]:
    """The programs that weigh most on the end-to-end rate, and then the commonest."""
    copies: Counter[str] = Counter()
    passing: Counter[str] = Counter()
    for sample in samples:
        if sample.program is not None:
            copies[sample.program] += 1
            passing[sample.program] += criteria.end_to_end(sample.outcome)
    repeated = [program for program, count in copies.items() if count > 1]
    repeated.sort(key=lambda program: (-passing[program], -copies[program], program))
    return tuple(RepeatedProgram(p, copies[p], passing[p], first_ids[p]) for p in repeated[:_MOST_LISTED])


def _canonical(text: str) -> list[str]:
    """A name that the text declares becomes its number. Any other, such as a predicate of the spec, stays."""
    tokens = [token for run in runs(text) for token in _without_hints(run)]
    declared = set()
    for (kind, word), (next_kind, next_word) in pairwise(tokens):
        if next_kind == "name" and kind in _BEFORE_NEW_NAME:
            declared.add(next_word)
        elif kind == "name" and next_kind in _AFTER_NEW_NAME:
            declared.add(word)
    numbers: dict[str, str] = {}
    return [numbers.setdefault(word, f"${len(numbers)}") if word in declared else word for _, word in tokens]


def _without_hints(run: TokenRun) -> Iterator[tuple[str, str]]:
    """The kind and the text of each token, but for those of `assert`, `invariant` and `decreases`."""
    kinds, index = run.kinds, 0
    while index < len(kinds):
        if kinds[index] in _HINTS:
            index = _end_of_hint(kinds, index)
        else:
            yield kinds[index], run.texts[index]
            index += 1


def _end_of_hint(kinds: list[str], start: int) -> int:
    """A hint ends with its `;` or its `by { }`, or before the next clause or the body. In doubt, it ends early."""
    depth, has_proof = 0, False
    for index in range(start + 1, len(kinds)):
        kind, before = kinds[index], kinds[index - 1]
        if depth == 0:
            has_proof = before == "by"
            opens_body = kind == "{" and (before in _ENDS_OPERAND or before in ("|", "*"))
            if kind == ";":
                return index + 1
            if opens_body or kind in _CLAUSES or kind in _CLOSING:
                return index
        depth += (kind in _OPENING) - (kind in _CLOSING)
        if depth == 0 and has_proof:
            return index + 1
    return len(kinds)

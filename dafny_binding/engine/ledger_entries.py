"""The ledger as plain values: each assumption once, with the declarations that rest on it."""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import evolve, field, frozen

_PRIVATE = {"private": True}


class AssumptionKey(NamedTuple):
    """What an assumption is, in a run over many files. `file` is absolute, and `tokens` its text without layout."""

    file: str
    declaration: str
    kind: str
    tokens: str
    occurrence: int


@frozen(kw_only=True)
class Dependant:
    """A declaration whose proof can reach an assumption."""

    name: str
    kind: str
    path: str
    line: int
    is_told: bool = field(metadata=_PRIVATE)
    """Whether it is a component, or a lemma that claims to be proved."""
    is_ignored: bool = field(metadata=_PRIVATE)
    """Whether a comment ignores `skipped-proof` there."""


@frozen(kw_only=True)
class LedgerEntry:
    """One thing that Dafny believes without proof.

    It is known by `declaration`, `kind`, `text` and `occurrence`, which counts repeats from 1. `excuse` is `spec`,
    `configuration` or `benign` if it is only information. `dependants` leaves out the declaration that makes it.
    """

    kind: str
    declaration: str
    module: str
    text: str
    occurrence: int
    message: str
    excuse: str | None
    path: str
    line: int
    column: int
    dependants: tuple[Dependant, ...]
    key: AssumptionKey = field(repr=False, metadata=_PRIVATE)
    maker: Dependant | None = field(repr=False, metadata=_PRIVATE)
    """The declaration that makes it, if that is in a file that was asked for."""
    is_reported: bool = field(repr=False, metadata=_PRIVATE)
    """Whether comments and settings leave a finding for it."""


@frozen
class Ledger:
    """The assumptions that some files make or rest on, by file and line.

    `problems` says what could not be read. While there is one, assumptions may be missing.
    """

    assumptions: tuple[LedgerEntry, ...] = ()
    problems: tuple[str, ...] = ()


def merged(ledgers: Iterable[Ledger]) -> Ledger:
    """One ledger for the files of several. An entry is worded as its own file has it, if that is among them."""
    entries: dict[AssumptionKey, list[LedgerEntry]] = {}
    problems: dict[str, None] = {}
    for ledger in ledgers:
        problems.update(dict.fromkeys(ledger.problems))
        for entry in ledger.assumptions:
            entries.setdefault(entry.key, []).append(entry)
    found = [
        evolve(
            next((entry for entry in same if entry.maker), same[0]),
            dependants=tuple([dependant for entry in same for dependant in entry.dependants]),
            is_reported=any(entry.is_reported for entry in same),
        )
        for same in entries.values()
    ]
    found.sort(key=lambda entry: (entry.key.file, entry.line, entry.column, entry.declaration))
    return Ledger(tuple(found), tuple(problems))

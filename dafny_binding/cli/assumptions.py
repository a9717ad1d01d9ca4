"""`dafny-binding assumptions`: the ledger, as a page that a reviewer can sign."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from dafny_binding import markdown
from dafny_binding.api.assumptions import list_assumptions
from dafny_binding.cli.terminal import CLEAN, COULD_NOT_RUN, Painter, complain, say
from dafny_binding.engine.ledger_entries import Ledger, LedgerEntry
from dafny_binding.engine.results import to_json
from dafny_binding.phrases import counted, excerpt, printable

SCHEMA = 1

# The page names this many dependants of each assumption, and `--verbose` and JSON all of them.
_NAMED_DEPENDANTS = 3
_LONGEST_TEXT = 400

_UNDECLARED = "Proofs left out, and not declared as axioms"
_DECLARED = "Declared axioms and externs"
_PARTIAL = "Proved only for runs that end"
_ACCEPTED = "Accepted by the configuration or the spec"
_PARTS = (_UNDECLARED, _DECLARED, _PARTIAL, _ACCEPTED)

# In the order of the page.
_KINDS = {
    "assume": (_UNDECLARED, "Bare `assume`"),
    "hole": (_UNDECLARED, "Unfilled hole of the spec"),
    "verify-false": (_UNDECLARED, "`{:verify false}`"),
    "only-elsewhere": (_UNDECLARED, "`{:only}` on a member"),
    "only-assertion": (_UNDECLARED, "`assert {:only}`"),
    "selective-checking": (_UNDECLARED, "`{:selective_checking}`"),
    "boogie-attribute": (_UNDECLARED, "Attribute with which older versions skip a proof"),
    "bodyless-loop": (_UNDECLARED, "Loop without a body"),
    "bodyless-forall": (_UNDECLARED, "`forall` statement without a body"),
    "expect": (_UNDECLARED, "`expect` in place of a proof"),
    "never-returns": (_UNDECLARED, "Method that never returns"),
    "no-body": (_UNDECLARED, "Contract without a body"),
    "assume-axiom": (_DECLARED, "`assume {:axiom}`"),
    "axiom": (_DECLARED, "`{:axiom}`"),
    "extern": (_DECLARED, "`{:extern}`"),
    "run-time-check": (_PARTIAL, "`expect` that may halt a run"),
    "may-diverge": (_PARTIAL, "`decreases *`"),
    "termination-false": (_PARTIAL, "Termination across modules"),
    "concurrent": (_PARTIAL, "`{:assume_concurrent}`"),
}


class _Section(NamedTuple):
    """The assumptions of one kind in one part of the page."""

    part: str
    title: str
    entries: list[LedgerEntry]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a Dafny file or a folder")
    add("--format", choices=("text", "json", "markdown"), default="text", help="(default: text)")
    add("--verbose", action="store_true", help="name every dependant, and cut no text short")


def run(args: argparse.Namespace) -> int:
    ledger = list_assumptions(*args.paths)
    for problem in ledger.problems:
        complain(problem)
    if args.format == "json":
        print(json.dumps({"schema": SCHEMA, **to_json(ledger)}))
    else:
        say(*(_markdown if args.format == "markdown" else _text)(ledger, args.verbose))
    return COULD_NOT_RUN if ledger.problems else CLEAN


def _text(ledger: Ledger, verbose: bool) -> Iterator[str]:
    paint, sections = Painter(sys.stdout), _sections(ledger)
    for part, of_part in groupby(sections, lambda section: section.part):
        yield from (paint("bold", part), "=" * len(part), "")
        for section in of_part:
            yield paint("yellow" if part == _UNDECLARED else "cyan", f"{section.title} ({len(section.entries):,})")
            for module, entries in groupby(section.entries, lambda entry: entry.module):
                yield f"  {printable(module or '(default module)')}"
                for entry in entries:
                    yield f"    {paint('bold', printable(_short_name(entry)))}  {printable(entry.path)}:{entry.line}"
                    yield f"      {printable(_believed(entry, verbose))}"
                    yield f"      {paint('dim', printable(_dependants(entry, verbose)))}"
            yield ""
    for part, of_part in groupby(sections, lambda section: section.part):
        yield f"{part}:"
        yield from (f"{len(section.entries):>7,}  {section.title}" for section in of_part)
    yield _total(ledger)


def _markdown(ledger: Ledger, verbose: bool) -> Iterator[str]:
    sections = _sections(ledger)
    yield from ("# Assumptions", "", _total(ledger), "")
    if ledger.problems:
        yield from (*[f"- {markdown.escaped(problem)}" for problem in ledger.problems], "")
    if sections:
        yield from ("| Part | Kind | Assumptions |", "|---|---|--:|")
        yield from (f"| {section.part} | {section.title} | {len(section.entries):,} |" for section in sections)
    for part, of_part in groupby(sections, lambda section: section.part):
        yield from ("", f"## {part}")
        for section in of_part:
            yield from ("", f"### {section.title}")
            for module, entries in groupby(section.entries, lambda entry: entry.module):
                yield from ("", f"#### {markdown.escaped(module or '(default module)')}", "")
                for entry in entries:
                    name, path = markdown.escaped(_short_name(entry)), markdown.escaped(entry.path)
                    yield f"- [ ] **{name}**, {path}:{entry.line}\\"
                    yield f"  {markdown.code(_believed(entry, verbose))}\\"
                    yield f"  {markdown.escaped(_dependants(entry, verbose))}"


def _sections(ledger: Ledger) -> Sequence[_Section]:
    sections = {(part, kind): _Section(part, title, []) for part in _PARTS for kind, (_, title) in _KINDS.items()}
    for entry in sorted(ledger.assumptions, key=lambda entry: entry.module):
        part = _ACCEPTED if entry.excuse in ("configuration", "spec") else _KINDS[entry.kind][0]
        sections[part, entry.kind].entries.append(entry)
    return [section for section in sections.values() if section.entries]


def _total(ledger: Ledger) -> str:
    dependants = {dependant for entry in ledger.assumptions for dependant in entry.dependants}
    total = counted(len(ledger.assumptions), "assumption")
    found = f"{total}, with {counted(len(dependants), 'dependant')}" if ledger.assumptions else "No assumptions"
    return f"{found} in what could be read. The list is not complete." if ledger.problems else f"{found}."


def _short_name(entry: LedgerEntry) -> str:
    return entry.declaration.removeprefix(f"{entry.module}.")


def _believed(entry: LedgerEntry, verbose: bool) -> str:
    return entry.text if verbose else excerpt(entry.text, _LONGEST_TEXT)


def _dependants(entry: LedgerEntry, verbose: bool) -> str:
    names = [dependant.name for dependant in entry.dependants]
    if not names:
        return "No dependants."
    named = names if verbose else names[:_NAMED_DEPENDANTS]
    more = f" and {len(names) - len(named):,} more" if len(names) > len(named) else ""
    return f"{counted(len(names), 'dependant')}: {', '.join(named)}{more}."

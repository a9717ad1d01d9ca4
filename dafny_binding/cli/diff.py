"""`dafny-binding diff`: what a change does to contracts."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from dafny_binding import markdown
from dafny_binding.cli import arguments
from dafny_binding.cli.terminal import CLEAN, COULD_NOT_RUN, FINDINGS, Painter, complain, say
from dafny_binding.diff.api import diff_with
from dafny_binding.diff.results import AssumptionChange, ContractChange, ContractDiff
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT, Options
from dafny_binding.engine.results import Diagnostic, FileResult, to_json
from dafny_binding.phrases import counted, excerpt, printable

_NAMED_DEPENDANTS = 5
# GitHub takes a comment of 65,536 characters, and nobody reads as much.
_MOST_IN_COMMENT = 40
_LONGEST_TEXT = 200

_RULES = {
    "weakened-contract": "A contract may say less than it did: it requires more, ensures less, or is gone.",
    "changed-contract": "A contract has changed, and says no less than it did.",
    "new-assumption": "Dafny now believes something without proof that it did not before.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("base", metavar="BASE", help="the old version: a file, a folder or a git revision")
    add("head", nargs="?", metavar="HEAD", help="the new version (default: the working tree)")
    add("--format", choices=("text", "json", "markdown", "sarif", "github"), default="text", help="(default: text)")
    add("--verify", action="store_true", help="ask Dafny for the proofs that the reasoner does not find")
    arguments.add_search_arguments(parser)
    arguments.add_dafny_arguments(parser)
    arguments.add_language_argument(parser)
    seconds = arguments.positive_number
    add("--time-limit", type=seconds, default=DEFAULT_TIME_LIMIT, metavar="SECONDS", help="for Dafny, on each file")


def run(args: argparse.Namespace) -> int:
    """The status is 1 if anything may have become weaker, or if there is a new assumption."""
    options = Options(seed=args.seed, budget=args.budget)
    options = arguments.with_dafny(options, args) if args.verify else options
    found = diff_with(args.base, args.head, options, arguments.loading(args))
    for problem in found.problems:
        complain(problem)
    if args.format == "json":
        print(json.dumps(found.as_json()))
    elif args.format in ("sarif", "github"):
        _annotate(found, args.format)
    else:
        say(*(_markdown if args.format == "markdown" else _text)(found))
    return COULD_NOT_RUN if found.problems else CLEAN if found.passed else FINDINGS


def _text(found: ContractDiff) -> Iterator[str]:
    paint = Painter(sys.stdout)
    for change in _worst_first(found):
        label = paint("red" if change.may_be_weaker else "green", change.change)
        yield f"{label}: {paint('bold', printable(change.component))}  {printable(change.path)}:{change.line}"
        yield f"  {printable(change.reason)}"
        yield from (f"  - {printable(line)}" for line in _dependants(change))
        yield ""
    for label, colour, listed in (
        ("new", "red", found.added_assumptions),
        ("removed", "green", found.removed_assumptions),
    ):
        for one in listed:
            title, name = paint(colour, f"{label} assumption"), paint("bold", printable(one.declaration))
            yield f"{title}: {name}  {printable(one.path)}:{one.line}"
            yield from (f"  {printable(excerpt(one.text, _LONGEST_TEXT))}", "")
    yield _summary(found)


def _markdown(found: ContractDiff) -> Iterator[str]:
    yield from ("### Contracts", "", f"**{_summary(found)}**")
    yield from _section("Not compared", [[f"- {markdown.escaped(problem)}"] for problem in found.problems])
    changes = _worst_first(found)
    yield from _section("May be weaker", [_change_item(change) for change in changes if change.may_be_weaker])
    yield from _section("New assumptions", list(map(_assumption_item, found.added_assumptions)))
    harmless = [_change_item(change) for change in changes if not change.may_be_weaker]
    removed = list(map(_assumption_item, found.removed_assumptions))
    if harmless or removed:
        yield from ("", "<details><summary>Other changes</summary>")
        yield from (*_section("No weaker", harmless), *_section("Removed assumptions", removed))
        yield from ("", "</details>")


def _section(title: str, items: list[list[str]]) -> Iterator[str]:
    if items:
        yield from ("", f"#### {title}", "")
        yield from (line for item in items[:_MOST_IN_COMMENT] for line in item)
    if len(items) > _MOST_IN_COMMENT:
        yield f"- And {len(items) - _MOST_IN_COMMENT:,} more."


def _change_item(change: ContractChange) -> list[str]:
    place = markdown.code(f"{change.path}:{change.line}")
    first = f"- **{change.change}** {markdown.code(change.component)} at {place}. {markdown.message(change.reason)}"
    return [first, *[f"  - {markdown.message(line)}" for line in _dependants(change)]]


def _assumption_item(one: AssumptionChange) -> list[str]:
    place, text = markdown.code(f"{one.path}:{one.line}"), markdown.code(excerpt(one.text, _LONGEST_TEXT))
    return [f"- {markdown.code(one.declaration)} at {place}: {text}"]


def _dependants(change: ContractChange) -> Iterator[str]:
    for dependant in change.dependants[:_NAMED_DEPENDANTS]:
        yield f"{dependant.change}: `{dependant.component}` at `{dependant.path}:{dependant.line}`"
    if len(change.dependants) > _NAMED_DEPENDANTS:
        yield f"and {len(change.dependants) - _NAMED_DEPENDANTS:,} more"


def _worst_first(found: ContractDiff) -> list[ContractChange]:
    return sorted(found.changes, key=lambda change: not change.may_be_weaker)


def _summary(found: ContractDiff) -> str:
    kinds = Counter(change.change for change in _worst_first(found))
    tally = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    parts = [f"{counted(len(found.changes), 'change')} to contracts: {tally}." if kinds else "No contract has changed."]
    if found.added_assumptions:
        parts.append(f"{counted(len(found.added_assumptions), 'new assumption')}.")
    if found.problems:
        parts.append("Not everything could be compared.")
    return " ".join(parts)


def _annotate(found: ContractDiff, name: str) -> None:
    """The changes as findings, in a format of `check`."""
    from dafny_binding.cli.formats.github import GitHubWriter
    from dafny_binding.cli.formats.sarif import SarifWriter

    writer = SarifWriter(sys.stdout, _RULES) if name == "sarif" else GitHubWriter(sys.stdout)
    for problem in found.problems:
        writer.write(FileResult(path=".", error=problem))
    for path, placed in groupby(sorted(_diagnostics(found), key=lambda pair: pair[0]), lambda pair: pair[0]):
        writer.write(FileResult(path=path, diagnostics=tuple(diagnostic for _, diagnostic in placed)))
    writer.finish(baselined=0)


def _diagnostics(found: ContractDiff) -> Iterator[tuple[str, Diagnostic]]:
    def at(line: int, code: str, component: str, message: str, change: ContractChange | None = None) -> Diagnostic:
        return Diagnostic(
            code=code,
            severity="information" if code == "changed-contract" else "warning",
            message=message,
            component=component,
            line=line,
            column=1,
            end_line=line,
            end_column=1,
            witness=to_json(change.witness) if change and change.witness else None,
        )

    for change in found.changes:
        code = "weakened-contract" if change.may_be_weaker else "changed-contract"
        yield change.path, at(change.line, code, change.component, f"{change.change}: {change.reason}", change)
    for one in found.added_assumptions:
        message = f"`{one.declaration}` now assumes: {excerpt(one.text, _LONGEST_TEXT)}"
        yield one.path, at(one.line, "new-assumption", one.declaration, message)

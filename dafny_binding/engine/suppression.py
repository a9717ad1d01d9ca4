"""Ignore comments and severity settings. They decide what is shown, and never a binding, a behaviour or an audit."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from attrs import evolve

from dafny_binding.codes import CODES, UNBOUND, Severity, answers_to
from dafny_binding.rules import registry
from dafny_binding.rules.findings import Finding, Place
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.syntax import line_comments

_MARK = "dafny-binding:"
_DIRECTIVE = re.compile(r"//+\s*dafny-binding:\s*(?:(ignore-file|ignore)\s*\[([^\]]*)\])?")


class _Ignore(NamedTuple):
    """One code of one comment, and the offsets between which it silences."""

    code: str
    comment: Place
    start: int
    end: int


def shown(
    unit: Unit,
    findings: Iterable[Finding],
    severities: Mapping[str, Severity | None],
    unchecked: Collection[str] = (),
) -> list[Finding]:
    """The findings that remain, and one for each stale comment.

    A severity of None turns a code off. An ignore of an `unchecked` code, whose rule did not run, is not stale.
    """
    kept = list(findings)
    if _MARK in unit.source.text:
        kept = _apply_comments(unit, kept, unchecked)
    return [changed for finding in kept if (changed := _with_severity(finding, severities))] if severities else kept


def _with_severity(finding: Finding, severities: Mapping[str, Severity | None]) -> Finding | None:
    for code in answers_to(finding.code, finding.message):
        if code in severities:
            severity = severities[code]
            # A hint is a finding that its rule has already excused, such as one on a helper.
            return severity and (finding if finding.severity == "hint" else evolve(finding, severity=severity))
    return finding


def _apply_comments(unit: Unit, findings: list[Finding], unchecked: Collection[str]) -> list[Finding]:
    ignores = list(_ignores(unit))
    by_code: dict[str, list[_Ignore]] = {}
    for ignore in ignores:
        by_code.setdefault(ignore.code, []).append(ignore)
    used: set[_Ignore] = set()
    kept = []
    for finding in findings:
        at = finding.place.locate()[1]
        matching = [
            i
            for code in answers_to(finding.code, finding.message)
            for i in by_code.get(code, ())
            if i.start <= at <= i.end
        ]
        used.update(matching)
        if not matching:
            kept.append(finding)
    # While text does not parse, a finding may be absent for that reason alone.
    unsure = set(CODES) if unit.source.faults else set(unchecked)
    if any(finding.code in UNBOUND for finding in findings):
        unsure.add("verified-but-unbound")
    unused = [ignore for ignore in ignores if ignore not in used and ignore.code not in unsure]
    rules = registry.rules(registry.CommentRule)
    stale = [finding for ignore in unused for rule in rules for finding in rule.check(ignore.code, ignore.comment)]
    silenced = by_code.get("stale-ignore", [])
    return kept + [f for f in stale if not any(i.start <= f.place.start <= i.end for i in silenced)]


def _ignores(unit: Unit) -> Iterator[_Ignore]:
    source = unit.source
    symbols = list(unit.symbols.values())
    starts = [symbol.offset + symbol.declaration.start for symbol in symbols]
    for piece, offset in zip(source.pieces, source.offsets, strict=True):
        if _MARK not in piece.text:
            continue
        for start, end, scope, codes in _directives(piece.text):
            comment = Place(unit, offset + start, offset + end)
            span = (0, len(source.text)) if scope == "ignore-file" else _reach(comment, unit, symbols, starts)
            yield from (_Ignore(code, comment, *span) for code in codes)


@lru_cache(maxsize=4096)
def _directives(text: str) -> tuple[tuple[int, int, str, tuple[str, ...]], ...]:
    matches = [(start, match) for start, comment in line_comments(text) if (match := _DIRECTIVE.match(comment))]
    return tuple((s, s + m.end(), m[1], tuple(code.strip() for code in (m[2] or "").split(","))) for s, m in matches)


def _reach(comment: Place, unit: Unit, symbols: list[Symbol], starts: list[int]) -> tuple[int, int]:
    """The span of the declaration that a comment is in, ends the line of, or stands above, with its members."""
    index = bisect_right(starts, comment.start) - 1
    column = unit.source.position(comment.start)[1]
    stands_alone = not unit.source.text[comment.start - column : comment.start].strip("\ufeff \t")
    if index < 0 or (stands_alone and comment.start >= _end(symbols[index])):
        index += 1
    if index == len(symbols):
        return comment.start, comment.end
    first, scope = index, symbols[index].scope
    while scope and index + 1 < len(symbols) and scope in symbols[index + 1].parent.outwards():
        index += 1
    return min(starts[first], comment.start), max(_end(symbols[index]), comment.end)


def _end(symbol: Symbol) -> int:
    return symbol.offset + symbol.declaration.end

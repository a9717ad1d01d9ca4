"""Ignore comments and severity settings. They decide what is shown, and never a binding, a behaviour or an audit."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import evolve

from dafny_binding.codes import CODES, UNBOUND, Severity, answers_to
from dafny_binding.rules import registry
from dafny_binding.rules.findings import Finding, Place
from dafny_binding.rules.skipped_proof import is_told
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.trust.assumptions import Assumption
from dafny_binding.semantics.trust.reliance import reliance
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
    if _ignores(unit):
        kept = _apply_comments(unit, kept, unchecked)
    kept = [finding for finding in kept if not (finding.assumption and _is_ignored_elsewhere(finding.assumption, unit))]
    return [changed for finding in kept if (changed := _with_severity(finding, severities))] if severities else kept


def ignores_assumptions(symbol: Symbol) -> bool:
    """Whether a comment ignores `skipped-proof` in a declaration, in whichever file that is."""
    return bool(_covering(symbol))


def is_silenced_by_dependants(kind: str, is_maker_told: bool, ignored: Sequence[bool]) -> bool:
    """An assumption is ignored where every component and lemma that rests on it ignores it. `ignored` says which do.

    A component or a lemma that makes an assumption rests on it too, but for an `{:only}`.
    """
    return bool(ignored) and all(ignored) and (kind == "only-elsewhere" or not is_maker_told)


def _is_ignored_elsewhere(assumption: Assumption, root: Unit) -> bool:
    """Whether comments silence its finding that do not cover the place where it is reported."""
    maker = assumption.symbol
    if maker.unit is not root and ignores_assumptions(maker):
        return True
    if not _ignores(root):
        return False
    ignored = [ignores_assumptions(user) for user in reliance(root.world).dependants(assumption) if is_told(user)]
    return is_silenced_by_dependants(assumption.kind, maker.unit is root and is_told(maker), ignored)


def _covering(symbol: Symbol) -> list[_Ignore]:
    at = symbol.offset + symbol.declaration.name_start
    return [
        ignore
        for ignore in _ignores(symbol.unit)
        if ignore.code == "skipped-proof" and ignore.start <= at <= ignore.end
    ]


def _with_severity(finding: Finding, severities: Mapping[str, Severity | None]) -> Finding | None:
    for code in answers_to(finding.code, finding.message):
        if code in severities:
            severity = severities[code]
            # A hint is a finding that its rule has already excused, such as one on a helper.
            return severity and (finding if finding.severity == "hint" else evolve(finding, severity=severity))
    return finding


def _apply_comments(unit: Unit, findings: list[Finding], unchecked: Collection[str]) -> list[Finding]:
    ignores = _ignores(unit)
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
    if "skipped-proof" in by_code:
        # What rests on an assumption that is only information has no hint, and its comment still counts.
        graph = reliance(unit.world)
        users = {user for finding in findings if finding.assumption for user in graph.dependants(finding.assumption)}
        used.update(ignore for user in users for ignore in _covering(user))
    # While text does not parse, a finding may be absent for that reason alone.
    unsure = set(CODES) if unit.source.faults else set(unchecked)
    if any(finding.code in UNBOUND for finding in findings):
        unsure.add("verified-but-unbound")
    unused = [ignore for ignore in ignores if ignore not in used and ignore.code not in unsure]
    rules = registry.rules(registry.CommentRule)
    stale = [finding for ignore in unused for rule in rules for finding in rule.check(ignore.code, ignore.comment)]
    silenced = by_code.get("stale-ignore", [])
    return kept + [f for f in stale if not any(i.start <= f.place.start <= i.end for i in silenced)]


def _ignores(unit: Unit) -> list[_Ignore]:
    """They are read once for each version of a file."""
    links = unit.world.links
    cached: tuple[object, list[_Ignore]] | None = links.get((_ignores, unit))
    if cached is None or cached[0] is not unit.source:
        cached = links[_ignores, unit] = (unit.source, list(_read_ignores(unit)) if _MARK in unit.source.text else [])
    return cached[1]


def _read_ignores(unit: Unit) -> Iterator[_Ignore]:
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

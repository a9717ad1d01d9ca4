"""`--format text`: each finding with its line of source, and a closing summary."""

import unicodedata
from collections import Counter
from typing import TextIO

from dafny_binding.cli.terminal import Painter
from dafny_binding.codes import SEVERITIES
from dafny_binding.engine.results import Component, Diagnostic, FileResult
from dafny_binding.phrases import counted, inert, printable

_COLOURS = {"error": "red", "warning": "yellow", "information": "cyan", "hint": "dim"}
_NOUNS = {"error": "error", "warning": "warning", "information": "note", "hint": "hint"}
_BINDINGS = ("bound", "inline", "missing", "unknown")
_BEHAVIOURS = ("tight", "loose", "weak", "wrong", "unknown")
_VERDICTS = ("accepted", "rejected", "timeout", "error")
_EXCERPT_WIDTH = 160


class TextWriter:
    def __init__(self, stream: TextIO, *, verbose: bool) -> None:
        self._stream, self._verbose, self._paint = stream, verbose, Painter(stream)
        self._files = self._unread = self._hollow = 0
        self._severities: Counter[str] = Counter()
        self._bindings: Counter[str] = Counter()
        self._behaviours: Counter[str] = Counter()
        self._verdicts: Counter[str] = Counter()
        self._example_code: str | None = None

    def write(self, result: FileResult) -> None:
        self._files += 1
        self._unread += result.error is not None
        self._verdicts[result.verifier] += 1
        for diagnostic in result.diagnostics:
            self._severities[diagnostic.severity] += 1
            if self._verbose or diagnostic.severity != "hint":
                self._example_code = self._example_code or diagnostic.code
                self._print(*self._finding(diagnostic, result), "")
        components = [component for component in result.components if component.binding != "exempt"]
        for component in components:
            self._bindings[component.binding] += 1
            self._behaviours[component.behaviour] += 1
            self._hollow += component.hollow
        if self._verbose and components:
            self._print(*[self._component(component, result) for component in components], "")

    def finish(self, *, baselined: int) -> None:
        checked = counted(self._files, "file") + (f" ({self._unread} not checked in full)" if self._unread else "")
        bindings = _tally(self._bindings, _BINDINGS) + (f"; {self._hollow:,} hollow" if self._hollow else "")
        self._print(f"{checked}, {counted(self._bindings.total(), 'component')}{': ' * bool(bindings)}{bindings}.")
        if behaviours := _tally(self._behaviours, _BEHAVIOURS):
            self._print(f"Contracts, when run: {behaviours}.")
        if verdicts := _tally(self._verdicts, _VERDICTS):
            self._print(f"Dafny, by file: {verdicts}.")
        found = [
            self._paint(_COLOURS[severity], counted(self._severities[severity], _NOUNS[severity]))
            for severity in reversed(SEVERITIES)
            if self._severities[severity]
        ]
        nothing = "No findings in what could be checked" if self._unread else self._paint("green", "No findings")
        closing = ", ".join(found) or nothing
        closing += " (--verbose shows hints)" if self._severities["hint"] and not self._verbose else ""
        closing += f"; {baselined:,} in the baseline." if baselined else "."
        self._print(closing + (f" Try `dafny-binding explain {self._example_code}`." if self._example_code else ""))

    def _finding(self, diagnostic: Diagnostic, result: FileResult) -> list[str]:
        paint, colour, number = self._paint, _COLOURS[diagnostic.severity], str(diagnostic.line)
        margin = " " * len(number)
        before, marked, after = _excerpt(result.lines.get(diagnostic.line, ""), diagnostic)
        label = f"{_NOUNS[diagnostic.severity]}[{diagnostic.code}]"
        lines = [
            f"{paint(colour, label)}: {paint('bold', printable(diagnostic.message))}",
            f"{margin}{paint('blue', '-->')} {printable(result.path)}:{diagnostic.line}:{diagnostic.column}",
            f"{paint('blue', number + ' |')} {before}{marked}{after}".rstrip(),
            f"{paint('blue', margin + ' |')} {' ' * _width(before)}{paint(colour, '^' * max(_width(marked), 1))}",
        ]
        for note in diagnostic.related:
            place = f"{note.path}:{note.line}:{note.column}"
            lines.append(f"{paint('blue', margin + ' =')} {printable(f'{place}: {note.message}')}")
        return lines

    def _component(self, component: Component, result: FileResult) -> str:
        facts = [component.binding + (f" to {', '.join(component.references)}" if component.references else "")]
        facts += [word for word, applies in (("hollow", component.hollow), ("a helper", component.helper)) if applies]
        for label, verdict, reason in (
            ("Dafny", component.verifier, component.verifier_reason),
            ("when run", component.behaviour, component.behaviour_reason),
        ):
            if verdict != "not-run" or reason:
                facts.append(f"{label}: {verdict}" + (f" ({reason})" if reason else ""))
        name = self._paint("bold", component.name)
        return f"{printable(result.path)}:{component.line}: {name}: {printable('; '.join(facts))}"

    def _print(self, *lines: str) -> None:
        self._stream.write(inert("\n".join(lines)) + "\n")


def _tally(counts: Counter[str], order: tuple[str, ...]) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in order if counts[name])


def _excerpt(line: str, diagnostic: Diagnostic) -> tuple[str, str, str]:
    """The text before, under and after the underline. Of a very long line, only the part around it."""
    start = diagnostic.column - 1
    end = min(
        diagnostic.end_column - 1 if diagnostic.end_line == diagnostic.line else len(line), start + _EXCERPT_WIDTH
    )
    first = 0 if start < _EXCERPT_WIDTH else start - 40
    last = max(end, first + _EXCERPT_WIDTH)
    parts = ("..." * (first > 0) + line[first:start], line[start:end], line[end:last] + "..." * (last < len(line)))
    before, marked, after = (printable(part).replace("\t", "    ") for part in parts)
    return before, marked, after


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)

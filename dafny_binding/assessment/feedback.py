"""Plain text that tells a model what to repair. It quotes source lines, since a model cannot count them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dafny_binding.assessment.measurement import Measurement
from dafny_binding.codes import RANK, UNBOUND
from dafny_binding.engine.results import Diagnostic

_MOST_FINDINGS = 12
_MOST_NOTES = 4
_LONGEST_LINE = 600


def feedback(result: Measurement, failures: Sequence[str], source: str, subject: str) -> str:
    """Empty if nothing failed. The same result always gives the same text."""
    if not failures:
        return ""
    lines = [f"The {subject} does not pass.", *[f"- {failure}" for failure in failures]]
    found = sorted((d for d in result.diagnostics if _is_to_mend(d, result)), key=lambda d: -RANK[d.severity])
    source_lines = re.split(r"\r\n?|\n", source)
    for diagnostic in found[:_MOST_FINDINGS]:
        lines += ["", *_finding(diagnostic, source_lines)]
    if len(found) > _MOST_FINDINGS:
        lines += ["", f"Findings left out: {len(found) - _MOST_FINDINGS}."]
    component = None
    for suggestion in result.suggestions:
        if suggestion.component != component:
            component = suggestion.component
            lines += ["", f"Postconditions to consider for `{component}`, best first:"]
        clauses = " ".join(
            f"ensures {' '.join(clause.splitlines())}" for clause in (*suggestion.needs, suggestion.ensures)
        )
        lines.append(f"  {clauses}  // {suggestion.support}")
    return "\n".join(line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "..." for line in lines) + "\n"


def _is_to_mend(diagnostic: Diagnostic, result: Measurement) -> bool:
    """A contract that the task states in place, and an assumption that it makes, are not the answer's to change."""
    lacks_contract = not result.passes_b and result.binding in ("missing", "inline")
    if diagnostic.code in UNBOUND | {"verified-but-unbound"} and not lacks_contract:
        return False
    return diagnostic.severity != "hint" and not (diagnostic.code == "skipped-proof" and result.passes_b)


def _finding(diagnostic: Diagnostic, source: list[str]) -> Iterator[str]:
    yield f"{diagnostic.severity}[{diagnostic.code}] on line {diagnostic.line}: {diagnostic.message}"
    if text := " ".join("".join(source[diagnostic.line - 1 : diagnostic.line]).split()):
        yield f"  > {text}"
    if witness := diagnostic.witness:
        yield f"  input: {_spelled(witness['input'])}"
        yield from (f"  {key}: {_spelled(out)}" for key in ("accepted", "rejected") for out in witness.get(key, ()))
    for note in diagnostic.related[:_MOST_NOTES]:
        yield f"  {note.path + ', ' if note.path else ''}line {note.line}: {note.message}"
        yield f"  > {note.source}"


def _spelled(values: Mapping[str, str] | None) -> str:
    return ", ".join(f"{name} = {value}" for name, value in (values or {}).items()) or "nothing"

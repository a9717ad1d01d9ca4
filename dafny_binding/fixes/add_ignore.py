"""The comment that silences a finding."""

import re

from dafny_binding.codes import answers_to
from dafny_binding.fixes import layout
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.syntax.edits import Edit, Fix

_NEVER_IGNORED = frozenset({"syntax-error", "limit-exceeded", "verification-error", "stale-ignore"})
_DIRECTIVE = re.compile(r"[ \t]*//+\s*dafny-binding:\s*ignore\s*\[([^\]\r\n]*)\]")


def ignore_fix(root: Unit, finding: Finding) -> Fix | None:
    """For the declaration that the finding is in, or else for the file."""
    if finding.code in _NEVER_IGNORED:
        return None
    code = finding.code
    if code == "verified-but-unbound":
        # The finding that it replaces comes back with the next edit, and the code of that one silences both.
        code = answers_to(code, finding.message)[-1]
    symbol, text = _declaration_at(root, finding.place.locate()[1]), root.source.text
    if symbol is None or code == "broken-spec":
        top = int(text.startswith("\ufeff"))
        edit = Edit(top, top, f"// dafny-binding: ignore-file[{code}]{layout.line_end(text, 0)}")
        return Fix(f"Ignore `{code}` in this file", "ignore", (layout.change(root, edit),))
    where = f"for {display_name(symbol)}" if symbol.name and symbol.kind != "include" else "here"
    return Fix(f"Ignore `{code}` {where}", "ignore", (layout.change(root, _above(symbol, code)),))


def _declaration_at(root: Unit, offset: int) -> Symbol | None:
    found = (s for s in root.symbols.values() if s.declaration.start <= offset - s.offset < s.declaration.end)
    return next(found, None)


def _above(symbol: Symbol, code: str) -> Edit:
    text, start = symbol.unit.source.text, symbol.offset + symbol.declaration.start
    newline, indent = layout.line_end(text, start), layout.indentation(text, start)
    comment = f"// dafny-binding: ignore[{code}]"
    if not layout.starts_line(text, start):
        # Above the line, the comment would cover the module or the class that starts it.
        inner = newline + indent + layout.indent_step(symbol)
        return Edit(len(text[:start].rstrip(" \t")), start, inner + comment + inner)
    top = layout.line_start(text, start)
    existing = _DIRECTIVE.match(text, layout.previous_line(text, top)) if top > 1 else None
    if existing and existing[1].strip():
        return Edit(existing.end(1), existing.end(1), f", {code}")
    return Edit(top, top, indent + comment + newline)

"""Findings as LSP diagnostics. They are built as JSON, since every keystroke sends them all."""

from functools import cache
from pathlib import Path
from typing import Any

from lsprotocol.types import DiagnosticSeverity

from dafny_binding.engine.editor import Finding, Note
from dafny_binding.engine.manual import page_file
from dafny_binding_server.document import Document
from dafny_binding_server.protocol.positions import plain_range
from dafny_binding_server.workspace import Workspace

SOURCE = "dafny-binding"

_SEVERITIES = {severity.name.lower(): severity.value for severity in DiagnosticSeverity}
_TOP = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}


def diagnostics(workspace: Workspace, document: Document) -> list[dict[str, Any]]:
    found = [diagnostic(workspace, document, finding) for finding in document.findings(workspace.settings)]
    surfaces = document.surfaces()
    crash = surfaces and surfaces.crash()
    if problem := document.problem or (crash and f"This text is not checked in full: {crash}"):
        found.append({"range": _TOP, "severity": _SEVERITIES["error"], "source": SOURCE, "message": problem})
    return found


def diagnostic(workspace: Workspace, document: Document, finding: Finding) -> dict[str, Any]:
    unit, start, end = finding.place.locate()
    converted = {
        "range": plain_range(unit.source, start, end, workspace.encoding),
        "severity": _SEVERITIES[finding.severity],
        "code": finding.code,
        "source": SOURCE,
        "message": finding.message,
    }
    if page := page_uri(finding.code):
        converted["codeDescription"] = {"href": page}
    if finding.related:
        converted["relatedInformation"] = [_related(workspace, document, note) for note in finding.related]
    return converted


@cache
def page_uri(code: str) -> str | None:
    """The code's page of the manual, as installed, so that it fits this version and needs no network."""
    page = page_file(code)
    return page.as_uri() if isinstance(page, Path) and page.is_file() else None


def _related(workspace: Workspace, document: Document, note: Note) -> dict[str, Any]:
    unit, start, end = note.place.locate()
    if document.checked and document.checked.loaded.library_of(unit.path):
        # There is no file to open.
        return {
            "location": {"uri": document.uri, "range": _TOP},
            "message": f"In {Path(unit.path or '').stem}: {note.message}",
        }
    uri = workspace.uri_of(unit.path) if unit.path and not unit.is_root else document.uri
    location = {"uri": uri, "range": plain_range(unit.source, start, end, workspace.encoding)}
    return {"location": location, "message": note.message}

"""Findings as LSP diagnostics. Every keystroke sends them all, so each is kept as JSON text until it moves."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from attrs import frozen
from lsprotocol.types import DiagnosticSeverity

from dafny_binding.engine.editor import Finding, Note
from dafny_binding.engine.editor.held_findings import Symbol, own_anchors
from dafny_binding.engine.manual import page_file
from dafny_binding_server.document import Document
from dafny_binding_server.protocol.positions import PlainPosition, plain_position, plain_range
from dafny_binding_server.workspace import Workspace

SOURCE = "dafny-binding"

_SEVERITIES = {severity.name.lower(): severity.value for severity in DiagnosticSeverity}
_TOP = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}


class _Converted(NamedTuple):
    """A diagnostic, with where each of its anchors in the document began. It holds while they begin there."""

    diagnostic: str
    notes: tuple[Note, ...]
    starts: list[tuple[Symbol, PlainPosition]]


@frozen
class Published:
    """The diagnostics of one version of a document."""

    version: int
    diagnostics: list[str]
    converted: dict[object, _Converted]


def diagnostics(workspace: Workspace, document: Document, earlier: Published | None = None) -> Published:
    """Those that have not moved are taken from `earlier`, since which no other file may have changed."""

    @cache
    def start_of(anchor: Symbol) -> PlainPosition:
        return plain_position(anchor.unit.source, anchor.offset, workspace.encoding)

    found: list[str] = []
    converted: dict[object, _Converted] = {}
    for finding in document.findings(workspace.settings):
        # A finding is copied on its way here, for its severity or to be carried across an edit. Its notes are not.
        key = (finding.place, finding.code, finding.severity, finding.message)
        known = earlier.converted.get(key) if earlier else None
        if known is None or known.notes is not finding.related or any(start_of(a) != at for a, at in known.starts):
            starts = [(anchor, start_of(anchor)) for anchor in own_anchors(finding)]
            known = _Converted(json.dumps(_diagnostic(workspace, document, finding)), finding.related, starts)
        # Offsets in the whole file can stay the same while the lines before them change.
        if isinstance(finding.place.anchor, Symbol):
            converted[key] = known
        found.append(known.diagnostic)
    surfaces = document.surfaces()
    crash = surfaces and surfaces.crash()
    if problem := document.problem or (crash and f"This text is not checked in full: {crash}"):
        failure = {"range": _TOP, "severity": _SEVERITIES["error"], "source": SOURCE, "message": problem}
        found.append(json.dumps(failure))
    return Published(document.version, found, converted)


def _diagnostic(workspace: Workspace, document: Document, finding: Finding) -> dict[str, Any]:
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

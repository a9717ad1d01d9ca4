"""Quick fixes as code actions. An edit names the version of the text that it was made for."""

import logging
from typing import TYPE_CHECKING, NamedTuple

from lsprotocol import types

from dafny_binding.engine.editor import ComponentFacts, Finding
from dafny_binding.engine.editor.held_findings import OUTDATED
from dafny_binding_server.document import Document
from dafny_binding_server.features.diagnostics import SOURCE
from dafny_binding_server.protocol.positions import text_range, to_range
from dafny_binding_server.workspace import Workspace

if TYPE_CHECKING:
    from dafny_binding.engine.editor.quick_fixes import Change, Fix

APPLY_COMMAND = "dafnyBinding.applyFix"
"""For a client that takes commands, and no code actions."""

_MOST_FINDINGS = 8

log = logging.getLogger(__name__)


class Abilities(NamedTuple):
    """What a client's workspace edits can do, and whether its Dafny is 2.3."""

    versions: bool
    new_files: bool
    legacy: bool


def findings_in(workspace: Workspace, document: Document, span: types.Range) -> list[Finding]:
    """Those on the same lines. Each component costs time, so a long selection gets only its first."""
    if document.checked is None:
        return []
    source = document.checked.analysis.world.root.source
    first, beyond = source.line_start(span.start.line), source.line_start(span.end.line + 1)
    placed = [(*finding.place.locate()[1:], finding) for finding in document.findings(workspace.settings)]
    placed.sort(key=lambda entry: entry[0])
    found = [f for start, end, f in placed if start < beyond and end >= first and not f.message.startswith(OUTDATED)]
    return [finding for finding in found if finding.component in (None, found[0].component)][:_MOST_FINDINGS]


def component_of(document: Document, finding: Finding) -> ComponentFacts | None:
    return document.checked.analysis.component(finding.component) if document.checked else None


def code_actions(
    workspace: Workspace, document: Document, findings: list[Finding], abilities: Abilities
) -> list[types.CodeAction]:
    """Best first, and those that only silence a finding last. A fix that mends two findings is offered once."""
    offers: dict[tuple[str, tuple[Change, ...]], tuple[Fix, list[Finding]]] = {}
    for finding in findings:
        for fix in _fixes(document, finding, abilities):
            offers.setdefault((fix.title, fix.changes), (fix, []))[1].append(finding)
    return [
        types.CodeAction(
            title=fix.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[_diagnostic(finding, workspace.encoding) for finding in mended],
            is_preferred=fix.preferred,
            edit=edit,
        )
        for fix, mended in sorted(offers.values(), key=lambda offer: offer[0].kind == "ignore")
        if (edit := _edit(workspace, document, fix, abilities))
    ]


def _fixes(document: Document, finding: Finding, abilities: Abilities) -> "list[Fix]":
    from dafny_binding.engine.editor.quick_fixes import fixes_for

    checked, facts = document.checked, component_of(document, finding)
    assert checked is not None
    advised = document.advised(facts) if facts else None
    advice = (advised.proofs if advised.proved_for is checked else advised.advice) if advised else None
    try:
        return fixes_for(checked.analysis.world, finding, advice, legacy=abilities.legacy)
    except Exception:
        # An editor asks whenever the cursor rests, and would show each failure in a message box.
        log.exception("could not make the fixes for %s", finding.code)
        return []


def _diagnostic(finding: Finding, encoding: str) -> types.Diagnostic:
    unit, start, end = finding.place.locate()
    severity = types.DiagnosticSeverity[finding.severity.title()]
    span = to_range(unit.source, start, end, encoding)
    return types.Diagnostic(range=span, message=finding.message, severity=severity, code=finding.code, source=SOURCE)


def _edit(workspace: Workspace, document: Document, fix: "Fix", abilities: Abilities) -> types.WorkspaceEdit | None:
    """None if the client cannot make it."""
    steps: list[types.TextDocumentEdit | types.CreateFile] = []
    plain: dict[str, list[types.TextEdit]] = {}
    for change in fix.changes:
        uri = document.uri if change.path is None or change.path == document.path else workspace.uri_of(change.path)
        if change.original is None:
            if not abilities.new_files:
                return None
            steps.append(types.CreateFile(uri))
        plain[uri] = [
            types.TextEdit(text_range(change.original or "", edit.start, edit.end, workspace.encoding), edit.text)
            for edit in change.edits
        ]
        opened = workspace.documents.get(uri)
        identifier = types.OptionalVersionedTextDocumentIdentifier(uri, opened.version if opened else None)
        steps.append(types.TextDocumentEdit(identifier, plain[uri]))
    return types.WorkspaceEdit(document_changes=steps) if abilities.versions else types.WorkspaceEdit(changes=plain)

"""The three surfaces in a few words: for each component in a code lens, and for the file in the status bar."""

from typing import Any

from dafny_binding.engine.editor import ComponentFacts, Finding
from dafny_binding.phrases import counted
from dafny_binding.verdicts import counts
from dafny_binding_server.document import Document
from dafny_binding_server.protocol.positions import plain_range
from dafny_binding_server.settings import Settings

VERIFY_COMMAND = "dafnyBinding.verifyDocument"

_PROOFS = {
    "accepted": "verified",
    "rejected": "rejected",
    "timeout": "timed out",
    "error": "not verified",
    "not-run": "not verified",
    "running": "verifying",
    "unavailable": "no Dafny",
}
_BINDINGS = {"inline": "unbound", "missing": "no ensures", "unknown": "binding unknown"}
_REMARKS = {
    "vacuous-clause": "vacuous clause",
    "constant-predicate": "constant",
    "impossible-ensures": "impossible ensures",
    "ignored-input": "ignores its input",
    "body-breaks-ensures": "body breaks it",
    "restated-spec": "restates the spec",
}
_BEHAVIOURS = {"not-run": "not run", "unknown": "behaviour unknown"}


def lenses(document: Document, settings: Settings, encoding: str) -> list[dict[str, Any]]:
    """As JSON: an editor asks after every edit, and a long file has hundreds."""
    surfaces = document.surfaces()
    if surfaces is None:
        return []
    analysis, hollow = surfaces.analysis, surfaces.hollow()
    remarks = _remarks(document.findings(settings))
    earlier, document.bindings = document.bindings, {}
    found = []
    for facts in analysis.components:
        symbol, name = facts.symbol, facts.symbol.qualified_name
        said = list(remarks.get(name, ()))
        if count := analysis.assumption_count(name):
            said.append(f"rests on {counted(count, 'assumption')}")
        # A lens that came and went with each half-typed word would make the lines below it jump.
        if symbol.declaration.damage == "header":
            binding = earlier.get(name)
        elif facts.binding == "exempt":
            # A lemma or a function owes no binding, so it has a lens only while there is something to say.
            binding = ("hollow" if name in hollow else symbol.kind) if said or name in hollow else None
        else:
            binding = _BINDINGS["unknown"] if analysis.crash else _binding(facts, name in hollow)
        if binding is None:
            continue
        document.bindings[name] = binding
        parts = [_proof(document, name), binding]
        known = document.examined(facts)
        has_verdict = facts.binding != "exempt" or (known and known.behaviour.verdict != "not-run")
        if settings.run_contracts and has_verdict:
            parts.append(_behaviour(document, facts))
        start = symbol.offset + symbol.declaration.start
        command = {"title": " · ".join([*parts, *said]), "command": VERIFY_COMMAND, "arguments": [document.uri]}
        found.append({"range": plain_range(analysis.world.root.source, start, start, encoding), "command": command})
    return found


def status(document: Document) -> dict[str, Any]:
    """As in an audit, a component counts as bound only if it is not hollow, and helpers do not count."""
    components = document.checked.analysis.components if document.checked else []
    hollow = document.checked.analysis.hollow() if document.checked else set()
    owed = [facts for facts in components if counts(facts.binding, facts.is_helper)]
    bound = [facts for facts in owed if facts.binding == "bound" and facts.symbol.qualified_name not in hollow]
    if document.checked and document.checked.analysis.crash:
        bound = []
    proofs = document.proofs
    return {"components": len(owed), "bound": len(bound), "verifier": proofs.state, "reason": proofs.reason}


def _remarks(findings: list[Finding]) -> dict[str | None, dict[str, None]]:
    """For each declaration, a few words on each kind of finding that its surfaces do not already tell of."""
    found: dict[str | None, dict[str, None]] = {}
    for finding in findings:
        if finding.code in _REMARKS and finding.severity != "hint":
            found.setdefault(finding.component, {})[_REMARKS[finding.code]] = None
    return found


def _proof(document: Document, name: str) -> str:
    proofs = document.proofs
    found = proofs.verification.components.get(name) if proofs.verification else None
    is_open = found is None or (found.verdict == "timeout" and proofs.state in ("running", "not-run"))
    return _PROOFS[found.verdict if found and not is_open else proofs.state]


def _behaviour(document: Document, facts: ComponentFacts) -> str:
    known, verification = document.examined(facts), document.proofs.verification
    is_proved = verification and verification.proves_one_answer(facts.symbol.qualified_name)
    if known and known.behaviour.verdict == "tight" and is_proved:
        return "proved tight"
    return _BEHAVIOURS.get(known.behaviour.verdict, known.behaviour.verdict) if known else "not run"


def _binding(facts: ComponentFacts, hollow: bool) -> str:
    if facts.binding == "bound":
        names = [name.rpartition(".")[2] for name in facts.references]
        text = f"bound to {', '.join(names[:3])}" + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    else:
        text = _BINDINGS[facts.binding]
    return text + (", hollow" if hollow else "") + (" (helper)" if facts.is_helper else "")

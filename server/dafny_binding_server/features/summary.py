"""The three surfaces in a few words: for each component in a code lens, and for the file in the status bar."""

from typing import Any

from dafny_binding.engine.editor import ComponentFacts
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
_BEHAVIOURS = {"not-run": "not run", "unknown": "behaviour unknown"}


def lenses(document: Document, settings: Settings, encoding: str) -> list[dict[str, Any]]:
    """As JSON: an editor asks after every edit, and a long file has hundreds."""
    if document.checked is None:
        return []
    analysis = document.checked.analysis
    source, hollow = analysis.world.root.source, analysis.hollow()
    earlier, document.bindings = document.bindings, {}
    found = []
    for facts in analysis.components:
        if facts.binding == "exempt":
            continue
        symbol, name = facts.symbol, facts.symbol.qualified_name
        # A lens that came and went with each half-typed word would make the lines below it jump.
        binding = earlier.get(name) if symbol.declaration.damage == "header" else _binding(facts, name in hollow)
        if binding is None:
            continue
        if analysis.crash:
            binding = _BINDINGS["unknown"]
        document.bindings[name] = binding
        start = symbol.offset + symbol.declaration.start
        surfaces = [_proof(document, name), binding]
        title = " · ".join([*surfaces, _behaviour(document, facts)] if settings.run_contracts else surfaces)
        command = {"title": title, "command": VERIFY_COMMAND, "arguments": [document.uri]}
        found.append({"range": plain_range(source, start, start, encoding), "command": command})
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


def _proof(document: Document, name: str) -> str:
    proofs = document.proofs
    verdict = proofs.verification.components.get(name) if proofs.verification and proofs.state != "running" else None
    return _PROOFS[verdict.verdict if verdict else proofs.state]


def _behaviour(document: Document, facts: ComponentFacts) -> str:
    known = document.examined(facts)
    return _BEHAVIOURS.get(known.behaviour.verdict, known.behaviour.verdict) if known else "not run"


def _binding(facts: ComponentFacts, hollow: bool) -> str:
    if facts.binding == "bound":
        names = [name.rpartition(".")[2] for name in facts.references]
        text = f"bound to {', '.join(names[:3])}" + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    else:
        text = _BINDINGS[facts.binding]
    return text + (", hollow" if hollow else "") + (" (helper)" if facts.is_helper else "")

"""What an `ensures` binds to, what is known of a component, and what a finding's code means."""

from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.editor import ComponentFacts, Postcondition, display_name
from dafny_binding.engine.editor.definitions import definitions
from dafny_binding.engine.manual import summary
from dafny_binding.phrases import listed
from dafny_binding_server.document import Document
from dafny_binding_server.features.diagnostics import page_uri
from dafny_binding_server.protocol.markup import CodeBlock, Paragraph, Prose
from dafny_binding_server.settings import Settings

_BINDINGS = {
    "inline": "it has postconditions, and none references the spec",
    "missing": "it has no postcondition",
    "unknown": "unknown, since part of it could not be read or resolved",
}
_BEHAVIOURS = {
    "tight": "the contract is tight, since it accepted one output and rejected the others that were tried",
    "loose": "the contract is loose, since it allows two outputs for one input",
    "weak": "the contract is weak, since it accepts a wrong answer",
    "wrong": "the contract is wrong, since it rejects a right answer",
    "unknown": "unknown",
    "not-run": "the contract has not been run",
}


def hover(document: Document, offset: int, settings: Settings) -> tuple[list[Paragraph], tuple[int, int] | None]:
    """The text, and the span that it is about."""
    if document.checked is None:
        return [], None
    blocks: list[Paragraph] = []
    span = None
    if facts := component_at(document.checked.analysis, offset):
        symbol, within = facts.symbol, offset - facts.symbol.offset
        for postcondition in facts.postconditions:
            owner, clause = postcondition.placed
            if owner is symbol and clause.start <= within < clause.end:
                blocks, span = (
                    _clause(facts, postcondition),
                    (symbol.offset + clause.start, symbol.offset + clause.end),
                )
        name = symbol.declaration.name_start, symbol.declaration.name_end
        if name[0] <= within < name[1] and facts.binding != "exempt":
            blocks, span = _component(document, facts), (symbol.offset + name[0], symbol.offset + name[1])
    places = [(finding.code, *finding.place.locate()[1:]) for finding in document.findings(settings)]
    codes = dict.fromkeys(code for code, start, end in places if start <= offset < end and page_uri(code))
    return [*blocks, *[Prose(f"`{code}`: {summary(code)}") for code in codes]], span


def component_at(analysis: Analysis, offset: int) -> ComponentFacts | None:
    for facts in analysis.components:
        symbol = facts.symbol
        if symbol.declaration.start <= offset - symbol.offset <= symbol.declaration.end:
            return facts
    return None


def _clause(facts: ComponentFacts, postcondition: Postcondition) -> list[Paragraph]:
    if not postcondition.references:
        if postcondition.doubtful:
            return [Prose("What this clause binds to is unknown, since something in it could not be resolved.")]
        return [Prose("This clause binds to nothing: it references no predicate or function of the spec.")]
    blocks: list[Paragraph] = []
    for found in definitions(facts, postcondition):
        how = "" if found.direct else ", through a function of this solution"
        blocks += [Prose(f"Binds to `{found.name}` ({found.where}){how}."), CodeBlock(found.text)]
    if others := postcondition.references[len(blocks) // 2 :]:
        blocks.append(Prose(f"It also binds to {listed(others)}."))
    return blocks


def _component(document: Document, facts: ComponentFacts) -> list[Paragraph]:
    name, proofs = facts.symbol.qualified_name, document.proofs
    verdict = proofs.verification and proofs.verification.components.get(name)
    if verdict:
        proof = "Dafny proved it" if verdict.proved else verdict.reason or verdict.verdict
    else:
        proof = proofs.reason or "Dafny has not checked this text"
    binding = f"to {listed(facts.references)}" if facts.binding == "bound" else _BINDINGS[facts.binding]
    blocks: list[Paragraph] = [Prose(f"Verified? {_sentence(proof)}"), Prose(f"Bound? {_sentence(binding)}")]
    known = document.examined(facts)
    behaviour = _BEHAVIOURS[known.behaviour.verdict if known else "not-run"]
    if (
        known
        and known.behaviour.verdict == "tight"
        and proofs.verification
        and proofs.verification.proves_one_answer(name)
    ):
        behaviour = "the contract is tight, and Dafny proved that it allows one output for each input"
    reason = f": {known.behaviour.reason}" if known and known.behaviour.reason else ""
    blocks.append(Prose(f"Faithful? {_sentence(behaviour + reason)}"))
    if facts.is_helper:
        blocks.append(Prose(f"{display_name(facts.symbol)} is a helper: the spec does not declare it."))
    return blocks


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."

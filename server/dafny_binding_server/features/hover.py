"""What an `ensures` binds to, what is known of a component, and what a finding's code means."""

from pathlib import Path
from textwrap import dedent

from dafny_binding.engine.analysis import Analysis
from dafny_binding.rules.findings import display_name, listed
from dafny_binding.rules.manual import summary
from dafny_binding.semantics.components import ComponentFacts, Postcondition
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.symbols import Symbol
from dafny_binding_server.document import Document
from dafny_binding_server.features.diagnostics import page_uri
from dafny_binding_server.protocol.markup import CodeBlock, Paragraph, Prose
from dafny_binding_server.settings import Settings

_MOST_DEFINITIONS = 3
_MOST_LINES = 12
_MOST_CHARACTERS = 1_500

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
                    _clause(symbol, postcondition),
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


def _clause(symbol: Symbol, postcondition: Postcondition) -> list[Paragraph]:
    if not postcondition.references:
        if postcondition.doubtful:
            return [Prose("What this clause binds to is unknown, since something in it could not be resolved.")]
        return [Prose("This clause binds to nothing: it references no predicate or function of the spec.")]
    named = {use.symbol for use in resolution(symbol).part(postcondition.placed.clause).uses}
    blocks: list[Paragraph] = []
    for function in postcondition.functions[:_MOST_DEFINITIONS]:
        how = "" if function in named else ", through a function of this solution"
        blocks += [
            Prose(f"Binds to `{function.qualified_name}` ({_where(function)}){how}."),
            CodeBlock(_definition(function)),
        ]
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
    behaviour = _BEHAVIOURS[known.outcome.verdict if known else "not-run"]
    reason = f": {known.outcome.reason}" if known and known.outcome.reason else ""
    blocks.append(Prose(f"Faithful? {_sentence(behaviour + reason)}"))
    if facts.is_helper:
        blocks.append(Prose(f"{display_name(facts.symbol)} is a helper: the spec does not declare it."))
    return blocks


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def _where(function: Symbol) -> str:
    unit = function.unit
    line = unit.source.position(function.offset + function.declaration.name_start)[0] + 1
    return f"{Path(unit.path).name}, line {line}" if unit.path and not unit.is_root else f"line {line}"


def _definition(function: Symbol) -> str:
    column = function.unit.source.position(function.offset + function.declaration.start)[1]
    text = function.text()
    lines = dedent(" " * min(column, 200) + text[:_MOST_CHARACTERS].replace("\r\n", "\n")).lstrip().split("\n")
    whole = len(lines) <= _MOST_LINES and len(text) <= _MOST_CHARACTERS
    return "\n".join(lines if whole else [*lines[:_MOST_LINES], "// ..."])

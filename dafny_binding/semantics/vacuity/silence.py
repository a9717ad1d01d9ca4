"""Routines that have a good reason to promise nothing, or little."""

from dafny_binding.semantics.components import component, is_answerable
from dafny_binding.semantics.names.members import fields
from dafny_binding.semantics.names.naming import name_words
from dafny_binding.semantics.names.resolution import resolved, uses
from dafny_binding.semantics.names.signatures import clauses, implementation, postconditions, signature, versions
from dafny_binding.semantics.pairing.spec import is_declared_assumption
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.outputs import promised_sources
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_MAX_CALLEES = 24
"""Of the methods without a contract that are followed, in search of one that is external."""
_TESTS = frozenset({"test", "tests", "main"})


def reason_for_silence(symbol: Symbol) -> str | None:
    """Why an author would likely leave this routine without a postcondition, as the end of a sentence."""
    if _cannot_be_called(symbol):
        return "it cannot be called"
    if not signature(symbol).results and symbol.kind == "method" and _modifies_nothing(symbol):
        return "it returns and modifies nothing"
    if is_taken_on_trust(symbol):
        return "Dafny would assume one, and not prove it"
    if _is_driver(symbol):
        return "it only runs other code"
    if _is_among_tests(symbol):
        return "it is part of a module of tests"
    if _is_blank_constructor(symbol):
        return "it leaves most fields to be set later"
    if source := external_source(symbol):
        return f"it builds on the external `{source.name}`, which has none"
    return None


def is_taken_on_trust(symbol: Symbol) -> bool:
    """Whether its body is not verified, or it has none and is an extern, an axiom or in a replaceable module."""
    unverified = symbol.declaration.attribute("verify", "@Verify")
    if unverified and [symbol.text(argument) for argument in unverified.arguments] == ["false"]:
        return True
    declarations = [*versions(symbol), *filter(None, [symbol.owner])]
    module = symbol.parent.module.header
    is_replaceable = module is not None and "replaceable" in module.declaration.modifiers
    return implementation(symbol) is None and (is_replaceable or any(map(is_declared_assumption, declarations)))


def is_passed_on(symbol: Symbol, result: n.Node | None) -> bool:
    """Whether the body takes a result from a method whose contract leaves it free. The finding belongs there."""
    holder, found = implementation(symbol), resolved(symbol)
    if holder is None or holder.routine.body is None:
        return False
    for node in walk(holder.routine.body):
        if isinstance(node, n.Assign) and node.values and isinstance(node.values[0], n.Call):
            callee = found.target(node.values[0].callee)
            if isinstance(callee, Symbol) and callee.kind == "method" and callee is not symbol:
                pairs = zip(node.targets, signature(callee).results, strict=False)
                given = [source for target, source in pairs if found.target(target) is result]
                if given and is_answerable(component(callee)) and given[0] not in promised_sources(callee):
                    return True
    return False


def _cannot_be_called(symbol: Symbol) -> bool:
    return any(owner.text(clause.expressions[0]) == "false" for owner, clause in clauses(symbol, "requires"))


def _modifies_nothing(symbol: Symbol) -> bool:
    entries = [entry for _, clause in clauses(symbol, "modifies") for entry in clause.expressions]
    return all(isinstance(entry, n.Display) and not entry.items for entry in entries)


def _is_driver(symbol: Symbol) -> bool:
    """A test, a report or a main loop. It has a frame for the methods that it calls, and writes nothing itself."""
    holder = implementation(symbol)
    if holder is None or symbol.kind != "method" or signature(symbol).results:
        return False
    measures = [measure for _, clause in clauses(symbol, "decreases") for measure in clause.expressions]
    never_ends = any(isinstance(measure, n.Wildcard) for measure in measures)
    is_named_so = bool(_TESTS.intersection(name_words(symbol.name)))
    if not (never_ends or is_named_so or {"expect", "print"} & holder.piece.words):
        return False
    parameters = signature(symbol).parameters
    return all(isinstance(root, n.Variable) and root not in parameters for root in _written(symbol))


def _is_among_tests(symbol: Symbol) -> bool:
    """As in `ParserTests` and `parser_test`. A `PrimalityTest` is an algorithm, and a `Test` is anybody's scratch."""
    names = symbol.parent.module.name.split(".")
    return any(name.endswith("_test") or name_words(name)[-1:] == ("tests",) for name in names)


def _is_blank_constructor(symbol: Symbol) -> bool:
    if symbol.kind != "constructor" or symbol.owner is None or signature(symbol).parameters:
        return False
    declared = {field for field in fields(symbol.owner) if field.kind == "var"}
    unset = declared.difference(_written(symbol))
    return len(unset) > 1 and 2 * len(unset) >= len(declared)


def _written(symbol: Symbol) -> list[object]:
    """The variables and fields from which the targets of the body's assignments start."""
    holder, found = implementation(symbol), resolved(symbol)
    if holder is None or holder.routine.body is None:
        return []
    roots: list[object] = []
    for target in [t for node in walk(holder.routine.body) if isinstance(node, n.Assign) for t in node.targets]:
        while isinstance(target, n.Index | n.Member) and not isinstance(target.target, n.This):
            target = target.target
        roots.append(found.target(target))
    return roots


def external_source(symbol: Symbol) -> Symbol | None:
    """An external method without a contract whose results the routine takes, itself or through others without one."""
    pending = [symbol] if signature(symbol).results else []
    for caller in pending:
        for callee in dict.fromkeys(use.symbol for use in uses(caller) if use.symbol.kind == "method"):
            if callee in pending or postconditions(callee) or not signature(callee).results:
                continue
            if implementation(callee) is None and is_taken_on_trust(callee):
                return callee
            if len(pending) < _MAX_CALLEES:
                pending.append(callee)
    return None

"""An answer's contracts, compared with those of a reference spec."""

from dafny_binding.assessment.bundle import Bundle, unpack
from dafny_binding.engine.comparison.outcomes import ChangeKind, together
from dafny_binding.engine.comparison.verdicts import compare_contracts
from dafny_binding.engine.comparison.versions import TwoVersions, Versions, terms
from dafny_binding.engine.options import Options
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.sources.loader import Loaded


def against_reference(reference: Bundle, answer: Loaded, options: Options) -> ChangeKind:
    """What `diff` would say of a change from the reference to the answer, for all its contracts together."""
    given = unpack(reference)
    old, new = World(given.program, given.spec), World(answer.program, answer.spec)
    pairs = _pairs(old, new)
    if not pairs or old.root.source.faults or new.root.source.faults:
        return "unknown"
    return together({found.change for found in compare_contracts(Versions(old, new), pairs, answer, options)})


def _pairs(reference: World, answer: World) -> list[TwoVersions]:
    """None unless the answer has all that is asked for. Where each side has one method, its name does not matter.

    Beside a method, the reference's lemmas and functions are its own means, which an answer need not share.
    """
    stated = [symbol for symbol in _routines(reference) if terms(symbol).ensures]
    asked, offered = _methods(stated) or stated, _routines(answer)
    if len(_methods(asked)) == len(_methods(offered)) == 1:
        return [TwoVersions(asked[0], _methods(offered)[0])]
    by_name = {symbol.qualified_name: symbol for symbol in offered}
    if any(symbol.qualified_name not in by_name for symbol in asked):
        return []
    return [TwoVersions(symbol, by_name[symbol.qualified_name]) for symbol in asked]


def _routines(world: World) -> list[Symbol]:
    return [symbol for symbol in world.root.symbols.values() if symbol.is_routine]


def _methods(routines: list[Symbol]) -> list[Symbol]:
    return [symbol for symbol in routines if symbol.kind == "method" and symbol.name != "Main"]

"""Proofs that a new contract is no weaker than the old, or no stronger: by the reasoner, and by Dafny."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from dafny_binding.engine import probe_texts
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.comparison.copies import Copies, inserted
from dafny_binding.engine.comparison.versions import TwoVersions, moves_parameter, terms
from dafny_binding.engine.options import Options
from dafny_binding.errors import InputError
from dafny_binding.semantics.reasoner.refinement import implies_body, refines
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.sources.loader import Loaded
from dafny_binding.syntax import nodes as n

if TYPE_CHECKING:
    from dafny_binding.verifier import Result


class Directions(NamedTuple):
    """What is proved of the new version."""

    no_weaker: bool = False
    no_stronger: bool = False

    def with_those_of(self, other: "Directions") -> "Directions":
        return Directions(self.no_weaker or other.no_weaker, self.no_stronger or other.no_stronger)


def reasoned(both: TwoVersions) -> Directions:
    """For a pair of contracts in one world."""
    old, new = both

    def is_proved(strong: Symbol, weak: Symbol) -> bool:
        return _fits(strong, weak) and refines(strong, weak, lambda function: function is new)

    return Directions(is_proved(new, old), is_proved(old, new))


def reasoned_bodies(both: TwoVersions) -> Directions:
    """For a pair of functions in one world. A predicate is weaker if it holds of more."""
    old, new = both
    has_bodies = isinstance(old.routine.body, n.Expr) and isinstance(new.routine.body, n.Expr)
    if not has_bodies or terms(old).signature != terms(new).signature or moves_parameter(old, new):
        return Directions()
    return Directions(implies_body(new, old), implies_body(old, new))


def verified(
    loaded: Loaded, copies: Copies, known: Mapping[TwoVersions, Directions], options: Options
) -> dict[TwoVersions, Directions]:
    """What Dafny proves of the directions that are not `known`. Raises `InputError` if Dafny itself fails.

    One contract is no weaker than another if a call of it is a body that meets the other.
    """
    from dafny_binding.engine.submission import request_for
    from dafny_binding.engine.toolchain import verifier_for

    questions: dict[tuple[TwoVersions, bool], str] = {}
    texts: list[tuple[Symbol, str]] = []
    for pair, directions in known.items():
        old, new = copies.pairs[pair]
        for is_new_stronger, is_known in zip((True, False), directions, strict=True):
            strong, weak = (new, old) if is_new_stronger else (old, new)
            if not is_known and new.unit.is_root and _is_worth_asking(strong, weak):
                name = f"{probe_texts.PREFIX}{len(texts)}"
                texts.append((new, probe_texts.calling(weak, name, strong)))
                questions[pair, is_new_stronger] = new.qualified_name.removesuffix(new.name) + name
    if not texts:
        return {}
    program = inserted(copies.world, texts, *probe_texts.without_bodies(copies.world))
    analysis = Analysis(World(program, loaded.spec), [], [])
    result = verifier_for(options).verify(request_for(evolve(loaded, program=program), analysis, options))
    if result.verdict == "error":
        raise InputError(result.reason)
    proved = {question for question, name in questions.items() if _is_proved(result, name)}
    return {pair: Directions((pair, True) in proved, (pair, False) in proved) for pair in known}


def _fits(strong: Symbol, weak: Symbol) -> bool:
    return terms(strong).signature == terms(weak).signature and terms(strong).liberties <= terms(weak).liberties


def _is_worth_asking(strong: Symbol, weak: Symbol) -> bool:
    is_alike = terms(strong).signature == terms(weak).signature and strong.kind == weak.kind
    return is_alike and probe_texts.can_be_probed(strong) and probe_texts.can_be_probed(weak)


def _is_proved(result: "Result", name: str) -> bool:
    """A failed definition could make anything provable."""
    is_sound = all(
        probe_texts.PREFIX in proof.name for proof in result.proofs if proof.outcome in ("failed", "timeout")
    )
    return result.finished and is_sound and result.outcome(name) == "proved"

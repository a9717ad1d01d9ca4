"""Proofs behind what running the contracts has shown: that a `tight` one has one answer, and that a `weak` one is met
by its trivial body.

They take a run of Dafny of their own, so that they cannot change or delay the verdict on the program. A proof that
fails changes nothing.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve, frozen

from dafny_binding import verifier
from dafny_binding.engine import probe_texts
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.component_behaviour import ComponentBehaviour
from dafny_binding.engine.options import Options
from dafny_binding.engine.submission import request_for
from dafny_binding.engine.verification import Verification
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.sources.loader import Loaded
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax.edits import Edit, edited

# Each may take 3 s, and the run should not outlast the patience of someone who has their verdict already.
_MOST_PROBED = 40
_RUN_SECONDS = 60.0


@frozen
class Probe:
    """A question about a component: whether it has one answer or, with a `body`, whether that meets its contract.

    The answer is yes if Dafny proves the declaration `claim`, and does not prove `guard`.
    """

    component: str
    claim: str
    guard: str | None = None
    body: str | None = None


@frozen
class ProbeRun:
    """A run of Dafny that is to answer some probes."""

    request: verifier.Request
    probes: tuple[Probe, ...]

    def answered(self, verification: Verification, result: verifier.Result) -> Verification:
        """The verification, with what this run has proved."""
        assert verification.run is not None
        proved = [probe for probe in self.probes if _holds(probe, result)]
        run = evolve(
            verification.run,
            one_answer=frozenset(probe.component for probe in proved if probe.body is None),
            trivial_bodies={probe.component: probe.body for probe in proved if probe.body is not None},
        )
        return evolve(verification, run=run)


def probe_run(
    loaded: Loaded,
    analysis: Analysis,
    behaviours: Mapping[str, ComponentBehaviour],
    verification: Verification,
    options: Options,
) -> ProbeRun | None:
    """None if there is nothing to ask."""
    root = analysis.world.root
    if verification.run is None or root.source.faults or probe_texts.PREFIX in root.source.text:
        return None
    asked = list(_questions(analysis, behaviours, verification))[:_MOST_PROBED]
    if not asked:
        return None
    additions = [Edit(_end(symbol), _end(symbol), f"\n{text}") for symbol, _, text in asked]
    text = edited(root.source.text, [*probe_texts.without_bodies(analysis.world), *additions])
    program = evolve(loaded.program, root=File(root.path, parse_source(text, root.source)))
    options = evolve(options, verify_includes=False, time_limit=min(options.time_limit, _RUN_SECONDS))
    request = request_for(evolve(loaded, program=program), Analysis(World(program, loaded.spec), [], []), options)
    return ProbeRun(request, tuple(probe for _, probe, _ in asked))


def _questions(
    analysis: Analysis, behaviours: Mapping[str, ComponentBehaviour], verification: Verification
) -> Iterator[tuple[Symbol, Probe, str]]:
    hollow = analysis.hollow()
    for number, facts in enumerate(analysis.components):
        symbol, name = facts.symbol, facts.symbol.qualified_name
        ran, verdict = behaviours.get(name), verification.components[name].verdict
        if ran is None or verdict == "error" or not probe_texts.can_be_probed(symbol):
            continue
        claim, guard = f"{probe_texts.PREFIX}{number}", f"{probe_texts.PREFIX}Guard{number}"
        home = name.removesuffix(symbol.name)
        # What a rejected or a hollow component leans on may be false, and then could prove anything.
        if ran.verdict == "tight" and verdict in ("accepted", "not-run") and name not in hollow:
            if text := probe_texts.one_answer(symbol, claim, guard):
                yield symbol, Probe(name, home + claim, guard=home + guard), text
        elif witness := _trivial_witness(ran):
            body = probe_texts.trivial_body(symbol, witness["trivial_body"], witness.get("overwrites", ""))
            yield symbol, Probe(name, home + claim, body=body), probe_texts.with_body(symbol, claim, body)


def _trivial_witness(ran: ComponentBehaviour) -> Mapping[str, Any] | None:
    witnesses = [finding.witness for finding in ran.findings if finding.code == "weak-ensures" and finding.witness]
    return next((witness for witness in witnesses if "trivial_body" in witness), None)


def _end(symbol: Symbol) -> int:
    return symbol.offset + symbol.declaration.end


def _holds(probe: Probe, result: verifier.Result) -> bool:
    if probe.guard is None:
        # A body that has nothing to prove verifies too.
        return result.outcome(probe.claim) in (verifier.Outcome.PROVED, verifier.Outcome.NOTHING_TO_PROVE)
    return (result.outcome(probe.claim), result.outcome(probe.guard)) == (
        verifier.Outcome.PROVED,
        verifier.Outcome.FAILED,
    )

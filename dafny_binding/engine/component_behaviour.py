"""Surface C's result for one component, and which get one. Neither needs the evaluator to be imported."""

from collections.abc import Sequence

from attrs import frozen

from dafny_binding.engine.results import Completeness, Correctness
from dafny_binding.rules.findings import Finding
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.signatures import implementation, signature
from dafny_binding.verdicts import Behaviour


@frozen
class ComponentBehaviour:
    """What running one contract showed.

    `reason` says why the verdict is `unknown`. `from_tests` says that the tests alone give the verdict.
    """

    verdict: Behaviour
    reason: str | None = None
    from_tests: bool = False
    findings: Sequence[Finding] = ()
    correctness: Correctness | None = None
    completeness: Completeness | None = None
    crashed: bool = False


def is_run(facts: ComponentFacts) -> bool:
    """Whether surface C runs this routine's contract.

    One that is exempt owes no contract, but its body may break the one that it has, and its results may be trivial.
    """
    if not facts.postconditions:
        return False
    symbol = facts.symbol
    return facts.binding != "exempt" or implementation(symbol) is not None or bool(signature(symbol).results)

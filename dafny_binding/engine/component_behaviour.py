"""Surface C's result for one component. It stands apart, so that holding one does not import the evaluator."""

from collections.abc import Sequence

from attrs import frozen

from dafny_binding.engine.results import Completeness, Correctness
from dafny_binding.rules.findings import Finding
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

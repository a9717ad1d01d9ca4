"""The result of an audit."""

from attrs import frozen

from dafny_binding.audit.figures import AuditFigures
from dafny_binding.audit.reports.text import text


@frozen(kw_only=True)
class Audit(AuditFigures):
    """The funnel of a whole data set, and of each of its `groups`. As a string, it is what the command prints.

    `verifier_sources` counts the samples whose verdict on A was `recorded`, came from `dafny`, or is `missing`.
    `findings` counts the samples that have each code, hints apart. `notes` say what limits the figures.
    `differences` compare the groups in pairs, `failures` has the commonest reasons for failing each surface, and
    `duplicates` the programs that are repeated most. `crashes` counts the `errors` that are no fault of a sample.
    """

    def __str__(self) -> str:
        return text(self)

"""The figures of an audit, with all that a reader needs to judge them. The reports are made from these."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from dafny_binding.audit.differences import GroupDifference
from dafny_binding.audit.duplicates import RepeatedProgram
from dafny_binding.audit.funnel import Funnel
from dafny_binding.audit.reasons import CommonFailure
from dafny_binding.engine.results import to_json

SCHEMA = 1

NO_GROUP = "(no group)"


@frozen(kw_only=True)
class AuditFigures(Funnel):
    """The members of an `Audit`."""

    name: str
    groups: Mapping[str, Funnel]
    verifier_sources: Mapping[str, int]
    findings: Mapping[str, int]
    tools: Mapping[str, str | None]
    options: Mapping[str, Any]
    notes: tuple[str, ...]
    differences: tuple[GroupDifference, ...] = ()
    failures: tuple[CommonFailure, ...] = ()
    duplicates: tuple[RepeatedProgram, ...] = ()
    crashes: int = 0

    def as_json(self) -> dict[str, Any]:
        """What `audit --format json` prints."""
        return json_outline(self) | {"groups": {name: group.as_json() for name, group in self.groups.items()}}


def json_outline(audit: AuditFigures) -> dict[str, Any]:
    """The JSON of an audit with each group still a `Funnel`, for a writer that converts one at a time."""
    return {
        "schema": SCHEMA,
        **Funnel.as_json(audit),
        "name": audit.name,
        "groups": audit.groups,
        "differences": [difference.as_json() for difference in audit.differences],
        "failures": [to_json(failure) | {"examples": list(failure.examples)} for failure in audit.failures],
        "duplicates": list(map(to_json, audit.duplicates)),
        "crashes": audit.crashes,
        "verifier_sources": dict(audit.verifier_sources),
        "findings": dict(audit.findings),
        "tools": dict(audit.tools),
        "options": dict(audit.options),
        "notes": list(audit.notes),
    }

"""The figures of an audit, with all that a reader needs to judge them. The reports are made from these."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from dafny_binding.audit.funnel import Funnel

SCHEMA = 1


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
        "verifier_sources": dict(audit.verifier_sources),
        "findings": dict(audit.findings),
        "tools": dict(audit.tools),
        "options": dict(audit.options),
        "notes": list(audit.notes),
    }

"""Every diagnostic code, with its usual severity. Each has a rule in `rules/registry.py` and a page beside it."""

from typing import Literal

Severity = Literal["hint", "information", "warning", "error"]

SEVERITIES: tuple[Severity, ...] = ("hint", "information", "warning", "error")
RANK: dict[str, int] = {severity: rank for rank, severity in enumerate(SEVERITIES)}

CODES: dict[str, Severity] = {
    "syntax-error": "error",
    "limit-exceeded": "error",
    "broken-include": "warning",
    "broken-spec": "warning",
    "stale-ignore": "warning",
    "missing-ensures": "warning",
    "unbound-ensures": "warning",
    "verified-but-unbound": "warning",
    "verification-error": "error",
    "verification-warning": "information",
    "trivial-ensures": "warning",
    "unconstrained-output": "warning",
    "impossible-requires": "warning",
    "skipped-proof": "warning",
    "spec-altered": "error",
    "open-spec": "warning",
    "vacuous-clause": "warning",
    "constant-predicate": "warning",
    "impossible-ensures": "warning",
    "ignored-input": "warning",
    "restated-spec": "information",
    "body-breaks-ensures": "warning",
    "weak-ensures": "warning",
    "loose-ensures": "information",
    "wrong-ensures": "error",
    "narrow-requires": "warning",
}

UNBOUND = frozenset({"missing-ensures", "unbound-ensures"})
HOLLOW = frozenset(
    {
        "trivial-ensures",
        "unconstrained-output",
        "impossible-requires",
        "skipped-proof",
        "spec-altered",
        "open-spec",
        "impossible-ensures",
        "ignored-input",
    }
)
WANTS_CLAUSES = UNBOUND | {
    "verified-but-unbound",
    "trivial-ensures",
    "unconstrained-output",
    "ignored-input",
    "weak-ensures",
    "loose-ensures",
}


def answers_to(code: str, message: str) -> tuple[str, ...]:
    """`verified-but-unbound` also answers to the code of the finding that it replaces."""
    if code != "verified-but-unbound":
        return (code,)
    return code, "unbound-ensures" if "references no spec predicate" in message else "missing-ensures"

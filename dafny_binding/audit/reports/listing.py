"""The samples as the page's list holds them.

The rows, and each block of sources and findings, are gzipped JSON in base64. So users' text never meets the HTML
parser, and the browser unpacks only the block of the sample that is opened.
"""

import gzip
import json
from base64 import b64encode
from typing import NamedTuple

from dafny_binding.audit.figures import NO_GROUP
from dafny_binding.audit.outcomes import Criteria, SampleOutcome, outcome_of
from dafny_binding.audit.records import SampleRecord
from dafny_binding.audit.reports import terms
from dafny_binding.audit.reports.tables import failure_label

DETAIL_BYTES = 64 << 20
"""Beyond this, samples are listed without their sources, so that the page of any audit opens."""

_BLOCK_BYTES = 1 << 20


class PackedListing(NamedTuple):
    """`blocks` have the details of the first `detailed` samples, each with the number of its first."""

    rows: str
    blocks: list[tuple[int, str]]
    detailed: int


class Listing:
    """Takes the records of samples, for `assets/samples.js` to read."""

    def __init__(self, criteria: Criteria) -> None:
        self._criteria = criteria
        self._rows: list[str] = []
        self._outcomes: dict[SampleOutcome, int] = {}
        self._codes: set[str] = set()
        self._blocks: list[tuple[int, str]] = []
        self._pending: list[str] = []
        self._pending_bytes = self._packed_bytes = self._detailed = 0

    def add(self, record: SampleRecord) -> None:
        sample, texts = record.sample, record.texts
        outcome = self._outcomes.setdefault(outcome_of(record), len(self._outcomes))
        failures = list(map(failure_label, record.failures))
        row = [sample.id, sample.group or NO_GROUP, outcome, record.findings(), failures, sample.program]
        self._codes.update(found.code for found in record.result.diagnostics)
        self._rows.append(json.dumps(row))
        if self._packed_bytes < DETAIL_BYTES:
            self._pending.append(json.dumps(record.as_json() | {"texts": texts and [texts.solution, texts.spec]}))
            self._pending_bytes += len(self._pending[-1])
            if self._pending_bytes > _BLOCK_BYTES:
                self._close_block()

    def packed(self) -> PackedListing:
        self._close_block()
        meanings = terms.VERDICTS | {"finding": {code: terms.meaning_of_code(code) for code in sorted(self._codes)}}
        outcomes = [self._described(outcome) for outcome in self._outcomes]
        rows = _packed([json.dumps(meanings), json.dumps(outcomes), *self._rows])
        return PackedListing(rows, self._blocks, self._detailed)

    def _described(self, outcome: SampleOutcome) -> dict[str, object]:
        """What the filters ask of a sample. It is decided here, so that the list agrees with the tables."""
        criteria = self._criteria
        if not criteria.verified(outcome):
            fate = "fails A"
        elif not criteria.bound(outcome):
            fate = "fails B"
        else:
            fate = "passes all" if criteria.end_to_end(outcome) else "fails C"
        stages = {
            fate: True,
            "verified": criteria.verified(outcome),
            "any bound": criteria.any_bound(outcome),
            "bound": criteria.bound(outcome),
            "fails B, yet passes the gate": fate == "fails B" and criteria.any_bound(outcome),
            "has an error": outcome.has_error,
        }
        return {
            "fate": fate,
            "stage": [name for name, holds in stages.items() if holds],
            "verifier": outcome.verifier,
            "postcondition": outcome.postcondition,
            "binding": outcome.binding,
            "behaviour": outcome.behaviour if criteria.has_c else "not-run",
            "judged": "by tests" if outcome.from_tests else "without tests",
            "hidden": {True: "passed", False: "failed", None: "no result"}[outcome.hidden_tests],
        }

    def _close_block(self) -> None:
        if self._pending:
            self._blocks.append((self._detailed, _packed(self._pending)))
            self._packed_bytes += len(self._blocks[-1][1])
            self._detailed += len(self._pending)
            self._pending, self._pending_bytes = [], 0


def _packed(items: list[str]) -> str:
    return b64encode(gzip.compress(f"[{','.join(items)}]".encode(), 4, mtime=0)).decode()

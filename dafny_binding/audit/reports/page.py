"""The report as one HTML file that needs no server and loads nothing.

The list's rows, and each block of sources and findings, are gzipped JSON in base64. So users' text never meets the HTML
parser, and the browser unpacks only the block of the sample that is opened.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from itertools import islice

from dafny_binding.audit.figures import SCHEMA, AuditFigures
from dafny_binding.audit.records import SampleRecord
from dafny_binding.audit.reports import tables

DETAIL_BYTES = 64 << 20
"""Beyond this, samples are listed without their sources, so that the page of any audit opens."""

_BLOCK_BYTES = 1 << 20
_MOST_GROUPS = 200


class Page:
    def __init__(self) -> None:
        self._rows: list[str] = []
        self._blocks: list[tuple[int, str]] = []
        self._pending: list[str] = []
        self._pending_bytes = self._packed_bytes = self._detailed = 0

    def add(self, record: SampleRecord) -> None:
        sample, result, texts = record.sample, record.result, record.texts
        row = [sample.id, sample.group, result.verifier, result.binding, result.behaviour, sample.hidden_tests]
        row += [result.postcondition == "bound", result.error is not None]
        self._rows.append(json.dumps([*row, sorted(record.codes())]))
        if self._packed_bytes < DETAIL_BYTES:
            self._pending.append(json.dumps(record.as_json() | {"texts": texts and [texts.solution, texts.spec]}))
            self._pending_bytes += len(self._pending[-1])
            if self._pending_bytes > _BLOCK_BYTES:
                self._close_block()

    def render(self, audit: AuditFigures) -> Iterator[str]:
        import jinja2

        self._close_block()
        style, script = _resource("page.css"), _resource("page.js")
        environment = jinja2.Environment(
            autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
        )
        return environment.from_string(_resource("page.html")).generate(
            audit=audit,
            tables=tables,
            schema=SCHEMA,
            groups=dict(islice(audit.groups.items(), _MOST_GROUPS)),
            style=style,
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            rows=_packed(self._rows),
            blocks=self._blocks,
            detailed=self._detailed,
        )

    def _close_block(self) -> None:
        if self._pending:
            self._blocks.append((self._detailed, _packed(self._pending)))
            self._packed_bytes += len(self._blocks[-1][1])
            self._detailed += len(self._pending)
            self._pending, self._pending_bytes = [], 0


def _packed(items: list[str]) -> str:
    return b64encode(gzip.compress(f"[{','.join(items)}]".encode(), 4, mtime=0)).decode()


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")

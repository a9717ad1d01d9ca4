"""`body-breaks-ensures`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dafny_binding.rules.findings import Finding
from dafny_binding.semantics.symbols import Symbol

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Evidence


def body_breaks_ensures(symbol: Symbol, evidence: Evidence) -> Iterator[Finding]:
    yield from ()

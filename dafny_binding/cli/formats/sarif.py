"""`--format sarif`: SARIF 2.1.0."""

import json
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, TextIO
from urllib.parse import quote

from dafny_binding.cli.formats.checkout import checkout_path
from dafny_binding.codes import CODES
from dafny_binding.engine.manual import page, summary
from dafny_binding.engine.results import Diagnostic, FileResult, Related
from dafny_binding.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}
# In a SARIF message, square brackets make a link, and braces a placeholder.
_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_AS_TEXT = str.maketrans({"[": "\\[", "]": "\\]"})


class SarifWriter:
    """`own_rules` has a summary for each code that is not one of `check`'s."""

    def __init__(self, stream: TextIO, own_rules: Mapping[str, str] | None = None) -> None:
        self._stream, self._own_rules = stream, own_rules or {}
        self._results: list[dict[str, Any]] = []
        self._errors: list[str] = []

    def write(self, result: FileResult) -> None:
        self._errors += filter(None, [result.error])
        seen: Counter[str] = Counter()
        for diagnostic in result.diagnostics:
            # GitHub follows an alert by this, so it must outlast edits elsewhere and tell findings on one line apart.
            line = "".join(result.lines.get(diagnostic.line, "").split())
            identity = sha256(json.dumps([diagnostic.code, diagnostic.component, line]).encode()).hexdigest()[:16]
            seen[identity] += 1
            fingerprints = {"primaryLocationLineHash": f"{identity}:{seen[identity]}"}
            self._results.append(_result(diagnostic, result.path) | {"partialFingerprints": fingerprints})

    def finish(self, *, baselined: int) -> None:
        rules = [
            _rule(code, self._own_rules.get(code)) for code in sorted({result["ruleId"] for result in self._results})
        ]
        notifications = [{"level": "error", "message": _message(error)} for error in self._errors]
        run = {
            "tool": {"driver": {"name": "dafny-binding", "version": __version__, "rules": rules}},
            "invocations": [{"executionSuccessful": not self._errors, "toolExecutionNotifications": notifications}],
            "columnKind": "unicodeCodePoints",
            "results": self._results,
        }
        json.dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, self._stream, indent=1)
        self._stream.write("\n")


def _rule(code: str, own: str | None) -> dict[str, Any]:
    if own:
        return {"id": code, **{part: {"text": own} for part in ("shortDescription", "fullDescription", "help")}}
    return {
        "id": code,
        "shortDescription": {"text": summary(code)},
        "fullDescription": {"text": summary(code)},
        "help": {"text": page(code), "markdown": page(code)},
        "defaultConfiguration": {"level": _LEVELS[CODES[code]]},
    }


def _result(diagnostic: Diagnostic, path: str) -> dict[str, Any]:
    location = _location(path, diagnostic)
    if diagnostic.component:
        location["logicalLocations"] = [{"fullyQualifiedName": diagnostic.component, "kind": "function"}]
    related = [
        {"id": index, "message": _message(note.message), **_location(note.path or path, note)}
        for index, note in enumerate(diagnostic.related)
    ]
    return {
        "ruleId": diagnostic.code,
        "level": _LEVELS[diagnostic.severity],
        "message": _message(diagnostic.message),
        "locations": [location],
        **({"relatedLocations": related} if related else {}),
        **({"properties": {"witness": diagnostic.witness}} if diagnostic.witness else {}),
    }


def _message(text: str) -> dict[str, str]:
    return {"text": (text.translate(_AS_TEXT) if "](" in text else text).translate(_BRACES)}


def _location(path: str, at: Diagnostic | Related) -> dict[str, Any]:
    shown = checkout_path(path)
    uri = shown.as_uri() if shown.is_absolute() else quote(shown.as_posix(), errors="surrogateescape")
    region = {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}

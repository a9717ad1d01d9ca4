"""Finds Dafny, runs it on text that need not be saved, and says what it proved.

    >>> from dafny_binding.verifier import Request, SourceFile, find_dafny, verify
    >>> text = "method Same(x: int) returns (r: int) ensures r == x { r := x + 1; }"
    >>> result = verify(find_dafny(), Request(SourceFile(None, text)))
    >>> result.verdict.value, result.outcome("Same").value
    ('rejected', 'failed')
    >>> result.messages[0].place.line
    1

`verify` runs the command. A `Verifier` gives the same results sooner, by keeping Dafny warm.
This package takes and gives plain data. It knows nothing of syntax trees, rules or editors.
"""

from dafny_binding.verifier.discovery import ExtensionSettings, find_dafny, find_solver
from dafny_binding.verifier.installation import Dafny, DafnyUnavailable
from dafny_binding.verifier.processes import Cancelled, stop_all, stop_on_signals
from dafny_binding.verifier.request import DeclarationName, IncludeDirective, Project, Request, SourceFile
from dafny_binding.verifier.result import Location, Message, Outcome, Proof, RelatedMessage, Result, RunVerdict
from dafny_binding.verifier.verification import verify, verify_async
from dafny_binding.verifier.verifier import Verifier

__all__ = [
    "Cancelled",
    "Dafny",
    "DafnyUnavailable",
    "DeclarationName",
    "ExtensionSettings",
    "IncludeDirective",
    "Location",
    "Message",
    "Outcome",
    "Project",
    "Proof",
    "RelatedMessage",
    "Request",
    "Result",
    "RunVerdict",
    "SourceFile",
    "Verifier",
    "find_dafny",
    "find_solver",
    "stop_all",
    "stop_on_signals",
    "verify",
    "verify_async",
]

"""The engine for an editor, which keeps a program open and schedules the surfaces apart.

This module has the values of the lower layers that the engine hands to an editor, so that it need know of no other.
"""

from dafny_binding.rules.findings import Finding, Note, display_name
from dafny_binding.semantics.components import ComponentFacts, Postcondition, component
from dafny_binding.sources.config import CONFIG_NAME
from dafny_binding.sources.project import PROJECT_NAME
from dafny_binding.syntax import File, Source, parse_source
from dafny_binding.testcases.files import TESTS_SUFFIX, tests_path
from dafny_binding.workers.streams import log_to_stderr, take_standard_streams, write_all

__all__ = [
    "CONFIG_NAME",
    "PROJECT_NAME",
    "TESTS_SUFFIX",
    "ComponentFacts",
    "File",
    "Finding",
    "Note",
    "Postcondition",
    "Source",
    "component",
    "display_name",
    "log_to_stderr",
    "parse_source",
    "take_standard_streams",
    "tests_path",
    "write_all",
]

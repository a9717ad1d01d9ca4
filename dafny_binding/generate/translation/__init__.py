"""A Dafny program as Rust or Python, built and tested. docs/translation.md describes the steps."""

from dafny_binding.generate.translation.prerequisites import Prerequisite, prerequisites
from dafny_binding.generate.translation.results import RunLimits, RunResult, Target, TranslationResult
from dafny_binding.generate.translation.steps import translate_and_test

__all__ = [
    "Prerequisite",
    "RunLimits",
    "RunResult",
    "Target",
    "TranslationResult",
    "prerequisites",
    "translate_and_test",
]

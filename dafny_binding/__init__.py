"""Says what Dafny's green tick is worth.

>>> import dafny_binding
>>> ast = dafny_binding.parse("method Abs(x: int) returns (r: int) ensures r >= 0")
>>> [(c.name, c.binding) for c in dafny_binding.check_binding(ast, None).components]
[('Abs', 'inline')]

The names in `__all__` are the stable interface. Each is loaded when it is first used, so that a program pays only for
the parts that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dafny_binding.version import __version__

if TYPE_CHECKING:
    from dafny_binding.api.assumptions import list_assumptions
    from dafny_binding.api.binding import check_binding, parse, parse_file
    from dafny_binding.api.contracts import BehaviourReport, Contract, check_behaviour, compile_contract
    from dafny_binding.api.suggestions import suggest
    from dafny_binding.assessment.api import Assessment, assess, assess_async, assess_spec
    from dafny_binding.assessment.measurement import TestCounts
    from dafny_binding.assessment.policy import Policy
    from dafny_binding.audit.dataset import audit_dataset
    from dafny_binding.audit.funnel import Funnel
    from dafny_binding.audit.rates import Rate
    from dafny_binding.audit.summary import Audit
    from dafny_binding.diff.api import diff_contracts
    from dafny_binding.diff.results import ContractDiff
    from dafny_binding.engine.results import Component, Diagnostic, Related, Report
    from dafny_binding.errors import InputError
    from dafny_binding.generate.api import generate_solutions
    from dafny_binding.generate.results import GeneratedSample, Generation
    from dafny_binding.suggestions.advice import Suggestion
    from dafny_binding.syntax import Program

_HOMES = {
    "assessment.api": ("Assessment", "assess", "assess_async", "assess_spec"),
    "assessment.measurement": ("TestCounts",),
    "audit.dataset": ("audit_dataset",),
    "audit.funnel": ("Funnel",),
    "assessment.policy": ("Policy",),
    "audit.rates": ("Rate",),
    "audit.summary": ("Audit",),
    "diff.api": ("diff_contracts",),
    "diff.results": ("ContractDiff",),
    "engine.results": ("Component", "Diagnostic", "Related", "Report"),
    "api.contracts": ("BehaviourReport", "Contract", "check_behaviour", "compile_contract"),
    "errors": ("InputError",),
    "generate.api": ("generate_solutions",),
    "generate.results": ("GeneratedSample", "Generation"),
    "suggestions.advice": ("Suggestion",),
    "api.suggestions": ("suggest",),
    "api.assumptions": ("list_assumptions",),
    "api.binding": ("check_binding", "parse", "parse_file"),
    "syntax": ("Program",),
}

__all__ = [
    "Assessment",
    "Audit",
    "BehaviourReport",
    "Component",
    "Contract",
    "ContractDiff",
    "Diagnostic",
    "Funnel",
    "GeneratedSample",
    "Generation",
    "InputError",
    "Policy",
    "Program",
    "Rate",
    "Related",
    "Report",
    "Suggestion",
    "TestCounts",
    "__version__",
    "assess",
    "assess_async",
    "assess_spec",
    "audit_dataset",
    "check_behaviour",
    "check_binding",
    "compile_contract",
    "diff_contracts",
    "generate_solutions",
    "list_assumptions",
    "parse",
    "parse_file",
    "suggest",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f"dafny_binding.{module}"), name)
                return value
        raise AttributeError(f"module 'dafny_binding' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__

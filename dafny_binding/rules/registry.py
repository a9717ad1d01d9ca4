"""The static rules, in the order in which they run. The gate's own rule, `unbound`, runs before them."""

from dafny_binding.rules.broken_include import broken_include
from dafny_binding.rules.broken_spec import broken_spec
from dafny_binding.rules.findings import ComponentRule, FileRule
from dafny_binding.rules.impossible_requires import impossible_requires
from dafny_binding.rules.open_spec import open_spec
from dafny_binding.rules.skipped_proof import skipped_proof
from dafny_binding.rules.spec_altered import component_gone, spec_altered
from dafny_binding.rules.syntax_error import syntax_error
from dafny_binding.rules.trivial_ensures import trivial_ensures
from dafny_binding.rules.unconstrained_output import unconstrained_output

FILE_RULES: tuple[FileRule, ...] = (syntax_error, broken_include, broken_spec, component_gone)
COMPONENT_RULES: tuple[ComponentRule, ...] = (
    spec_altered,
    open_spec,
    impossible_requires,
    trivial_ensures,
    unconstrained_output,
    skipped_proof,
)

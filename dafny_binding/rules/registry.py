"""The static rules, in the order in which they run. The gate's own rule, `unbound`, runs before them."""

from dafny_binding.rules.broken_include import broken_include
from dafny_binding.rules.broken_spec import broken_spec
from dafny_binding.rules.findings import ComponentRule, FileRule
from dafny_binding.rules.syntax_error import syntax_error

FILE_RULES: tuple[FileRule, ...] = (syntax_error, broken_include, broken_spec)
COMPONENT_RULES: tuple[ComponentRule, ...] = ()

"""`constant-predicate`."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, RuleOptions
from dafny_binding.semantics.components import ComponentFacts


def constant_predicate(facts: ComponentFacts, options: RuleOptions) -> Iterator[Finding]:
    yield from ()

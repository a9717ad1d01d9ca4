"""`restated-spec`."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, RuleOptions
from dafny_binding.semantics.components import ComponentFacts


def restated_spec(facts: ComponentFacts, options: RuleOptions) -> Iterator[Finding]:
    yield from ()

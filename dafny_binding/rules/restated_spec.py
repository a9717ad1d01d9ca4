"""`restated-spec`: the body is the very expression that the postcondition names."""

from collections.abc import Iterator

from dafny_binding.phrases import excerpt
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name
from dafny_binding.semantics.components import ComponentFacts, is_answerable
from dafny_binding.semantics.names.signatures import implementation
from dafny_binding.semantics.vacuity.restatement import restatement


def restated_spec(facts: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = facts.symbol
    found = restatement(symbol) if is_answerable(facts) else None
    if found is None:
        return
    holder, name = implementation(symbol) or symbol, found.function.name
    message = (
        f"The body of {display_name(symbol)} is `{excerpt(holder.text(found.value))}`, as in its postcondition, so "
        f"that clause holds whatever `{name}` computes. Check `{name}` by a property that is stated apart from it."
    )
    note = Note(Place.name_of(found.function), "A mistake here would be in the contract and in the body alike.")
    yield Finding("restated-spec", message, clause_place(symbol, holder, found.value), symbol.qualified_name, (note,))

"""Every rule, with the codes that it reports. Its kind says which surface it needs, and those of a kind run in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from attrs import frozen

from dafny_binding.rules.body_breaks_ensures import body_breaks_ensures
from dafny_binding.rules.broken_include import broken_include
from dafny_binding.rules.broken_spec import broken_spec
from dafny_binding.rules.constant_predicate import constant_predicate
from dafny_binding.rules.findings import DafnyRun, Finding, Place, RuleOptions
from dafny_binding.rules.ignored_input import ignored_input
from dafny_binding.rules.impossible_ensures import impossible_ensures
from dafny_binding.rules.impossible_requires import impossible_requires
from dafny_binding.rules.loose_ensures import loose_ensures
from dafny_binding.rules.narrow_requires import narrow_requires
from dafny_binding.rules.open_spec import open_spec
from dafny_binding.rules.proved_weakness import proved_weakness
from dafny_binding.rules.restated_spec import restated_spec
from dafny_binding.rules.skipped_proof import skipped_proof
from dafny_binding.rules.spec_altered import component_gone, spec_altered
from dafny_binding.rules.stale_ignore import stale_ignore
from dafny_binding.rules.syntax_error import syntax_error
from dafny_binding.rules.trivial_ensures import trivial_ensures
from dafny_binding.rules.unbound import unbound
from dafny_binding.rules.unconstrained_output import unconstrained_output
from dafny_binding.rules.vacuous_clause import vacuous_clause, vacuous_definition
from dafny_binding.rules.vacuous_proof import vacuous_proof
from dafny_binding.rules.verification_error import verification_error
from dafny_binding.rules.verification_warning import verification_warning
from dafny_binding.rules.verified_but_unbound import verified_but_unbound
from dafny_binding.rules.weak_ensures import weak_ensures
from dafny_binding.rules.wrong_ensures import wrong_ensures
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Evidence


@frozen
class Rule:
    codes: tuple[str, ...]


@frozen
class FileRule(Rule):
    """A static rule about the whole file. It runs after every change, so it must be cheap."""

    check: Callable[[World], Iterable[Finding]]


@frozen
class ProgramRule(Rule):
    """A static rule about how declarations bear on each other. It runs after every change, and keeps its own cache."""

    check: Callable[[World, RuleOptions], Iterable[Finding]]


@frozen
class GateRule(Rule):
    """A static rule about a routine that is not bound. It runs again when any function in scope changes."""

    check: Callable[[ComponentFacts], Iterable[Finding]]


@frozen
class RoutineRule(Rule):
    """A static rule about any routine. Its findings are cached as `per_symbol` facts are."""

    check: Callable[[ComponentFacts, RuleOptions], Iterable[Finding]]


@frozen
class DefinitionRule(Rule):
    """A static rule about a type's constraint or a constant's value, cached likewise."""

    check: Callable[[Symbol], Iterable[Finding]]


@frozen
class BehaviourRule(Rule):
    """A rule about what running a contract has shown. It is silent beside a static finding that it `repeats`."""

    check: Callable[[Symbol, Evidence], Iterable[Finding]]
    repeats: frozenset[str] = frozenset()


@frozen
class DafnyRule(Rule):
    """A rule about a run of Dafny. It takes the findings so far, and gives them as they stand after the run."""

    check: Callable[[DafnyRun, Sequence[Finding]], list[Finding]]


@frozen
class CommentRule(Rule):
    """A rule about a code in an ignore comment that silenced nothing."""

    check: Callable[[str, Place], Iterable[Finding]]


_SAYS_TOO_LITTLE = frozenset({"trivial-ensures", "unconstrained-output", "impossible-requires", "ignored-input"})

RULES: tuple[Rule, ...] = (
    FileRule(("syntax-error", "limit-exceeded"), syntax_error),
    FileRule(("broken-include",), broken_include),
    FileRule(("broken-spec",), broken_spec),
    FileRule(("spec-altered",), component_gone),
    GateRule(("missing-ensures", "unbound-ensures"), unbound),
    RoutineRule(("spec-altered",), spec_altered),
    RoutineRule(("open-spec",), open_spec),
    RoutineRule(("impossible-requires",), impossible_requires),
    RoutineRule(("trivial-ensures",), trivial_ensures),
    RoutineRule(("unconstrained-output",), unconstrained_output),
    RoutineRule(("vacuous-clause",), vacuous_clause),
    RoutineRule(("constant-predicate",), constant_predicate),
    RoutineRule(("impossible-ensures",), impossible_ensures),
    RoutineRule(("ignored-input",), ignored_input),
    RoutineRule(("restated-spec",), restated_spec),
    DefinitionRule(("vacuous-clause",), vacuous_definition),
    ProgramRule(("skipped-proof",), skipped_proof),
    BehaviourRule(("wrong-ensures",), wrong_ensures),
    BehaviourRule(("body-breaks-ensures",), body_breaks_ensures),
    BehaviourRule(("narrow-requires",), narrow_requires, repeats=frozenset({"impossible-requires"})),
    BehaviourRule(("weak-ensures",), weak_ensures, repeats=_SAYS_TOO_LITTLE - {"ignored-input"}),
    BehaviourRule(("loose-ensures",), loose_ensures, repeats=_SAYS_TOO_LITTLE),
    DafnyRule(("verified-but-unbound",), verified_but_unbound),
    DafnyRule(("verification-error",), verification_error),
    DafnyRule((), proved_weakness),
    DafnyRule(("impossible-requires",), vacuous_proof),
    DafnyRule(("verification-warning",), verification_warning),
    CommentRule(("stale-ignore",), stale_ignore),
)

R = TypeVar("R", bound=Rule)


def rules(kind: type[R]) -> list[R]:
    return [rule for rule in RULES if isinstance(rule, kind)]


def codes(kind: type[Rule]) -> frozenset[str]:
    """The codes that only rules of this kind report."""
    others = {code for rule in RULES if not isinstance(rule, kind) for code in rule.codes}
    return frozenset(code for rule in rules(kind) for code in rule.codes) - others

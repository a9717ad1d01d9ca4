"""The spec functions that a component could call, and how likely each is to be the one that describes it."""

from collections.abc import Iterator
from itertools import islice

from dafny_binding.semantics.names.members import ancestry, expand, find_member
from dafny_binding.semantics.names.modules import ModuleView, lineage
from dafny_binding.semantics.names.resolution import resolution, uses
from dafny_binding.semantics.names.signatures import clauses, refined_scopes, signature, versions
from dafny_binding.semantics.pairing.spec import is_spec_function
from dafny_binding.semantics.symbols import Scope, Symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.suggestions.arguments import Callee, words
from dafny_binding.suggestions.spellings import export_sets, is_in_export_set, is_shown, named_modules, spelling
from dafny_binding.suggestions.vocabulary import ClauseVocabulary
from dafny_binding.suggestions.weights import WEIGHTS

MOST_VARIABLES = 100

_FINAL = frozenset({"result", "correct", "expected", "solution", "spec", "post", "postcondition", "optimal"})
_OF_INPUTS = frozenset({"input", "inputs", "precondition"})
_INTERNAL = frozenset({"helper", "aux", "loop", "inv", "invariant"}) | _OF_INPUTS
_INVARIANT = frozenset({"valid", "inv", "invariant"})
_EMPTY_WORDS = frozenset({"is", "get", "compute", "of", "to", "the", "a", "find", "calculate"})
# These bound the work in a huge program, and are far above what a module or a spec function usually has.
_MOST_VISIBLE = 3_000
_MOST_REACHED = 200


def callees(vocabulary: ClauseVocabulary, most: int) -> list[Callee]:
    """The likeliest functions first. To spare resolving bodies, one is taken to call another if it has its name."""
    symbol = vocabulary.symbol
    visible = list(dict.fromkeys(islice(_visible(vocabulary), _MOST_VISIBLE)))
    names = {function.name for function in visible}
    mentions = {name for function in visible for name in names & function.piece.words if name != function.name}
    required = {u.symbol for placed in clauses(symbol, "requires") for u in resolution(symbol).part(placed.clause).uses}
    costs = {
        function: (WEIGHTS.part_of_another if function.name in mentions else 0) + _cost(function, symbol, required)
        for function in visible
        if function not in versions(symbol) and not function.declaration.damage and _may_be_called(function, symbol)
    }
    kinds = {expand(term.type).name for term in vocabulary.terms}
    offering = export_sets(symbol)
    found: list[Callee] = []
    for function in sorted(costs, key=lambda function: costs[function] + _remoteness(function, kinds, symbol)):
        name = spelling(function, symbol) if function.is_static else function.name
        is_usable = is_spec_function(function) and all(is_in_export_set(function, view) for view in offering)
        if name and is_usable and not (symbol.is_function and _reaches(function, symbol)):
            for_inputs = function in required and function.is_static and bool(words(function.name) & _OF_INPUTS)
            found.append(Callee(function, name, costs[function], for_inputs))
        if len(found) == most:
            break
    return found


def is_invariant(function: Symbol) -> bool:
    """Whether it is a member such as `Valid()`."""
    is_named_so = words(function.name) - _EMPTY_WORDS <= _INVARIANT and bool(words(function.name) & _INVARIANT)
    declared = signature(function)
    return is_named_so and not function.is_static and not declared.parameters and declared.result == BOOL


def is_too_wide(routine: Symbol) -> bool:
    """Whether it has so many parameters and results that there are too many ways to pair them."""
    declared = signature(routine)
    return len(declared.parameters) + len(declared.results) > MOST_VARIABLES


def _visible(vocabulary: ClauseVocabulary) -> Iterator[Symbol]:
    """Nearest first: the members of the values at hand, then the static functions of the modules in sight."""
    for receiver in dict.fromkeys(term.type for term in vocabulary.terms):
        for ancestor in ancestry(receiver):
            scope = ancestor.symbol.scope if ancestor.symbol else None
            if scope is None:
                continue
            for member in (member for version in refined_scopes(scope) for member in version.symbols()):
                found = find_member(receiver, member.name) if member.is_function else None
                if found and found[0] is member and is_shown(member, vocabulary.symbol):
                    yield member
    module = vocabulary.symbol.parent.module
    for view in (ModuleView(module), *[view for _, view in named_modules(module)]):
        for scope in lineage(view.scope):
            yield from (member for member in scope.symbols() if member.is_function and view.provides(member.name))
            yield from (member for member in _static_members(scope) if is_shown(member, vocabulary.symbol))


def _static_members(module: Scope) -> Iterator[Symbol]:
    for child in module.children.values():
        if child.is_type:
            yield from (member for member in child.symbols() if member.is_function and member.is_static)


def _may_be_called(function: Symbol, symbol: Symbol) -> bool:
    owner = function.owner
    if owner and function.is_static and owner.declaration.type_parameters:
        # Its type's arguments would have to be written out, or would be the caller's own.
        return False
    has_two_states = symbol.kind == "method" or "twostate" in symbol.declaration.modifiers
    return (has_two_states or "twostate" not in function.declaration.modifiers) and not is_too_wide(function)


def _cost(function: Symbol, symbol: Symbol, required: set[Symbol]) -> float:
    own, its = words(symbol.name) - _EMPTY_WORDS, words(function.name) - _EMPTY_WORDS
    shared = [word for word in own if any(_has_same_stem(word, other) for other in its)]
    # An invariant such as `Valid()` is required and ensured alike.
    if is_invariant(function) and (symbol.kind == "constructor" or clauses(symbol, "modifies")):
        return -WEIGHTS.keeps_invariant
    signs = [
        (WEIGHTS.describes_inputs, function in required and function.is_static),
        (WEIGHTS.sounds_internal, bool(its & _INTERNAL)),
        (WEIGHTS.in_another_file, function.unit is not symbol.unit and not function.unit.is_spec),
        (-WEIGHTS.sounds_final, bool(its & _FINAL)),
        (-WEIGHTS.shares_name * 2 * len(shared) / max(len(own) + len(its), 1), True),
        (-WEIGHTS.shares_precondition, any(r is not function and r.name in function.piece.words for r in required)),
    ]
    return sum(cost for cost, applies in signs if applies)


def _has_same_stem(word: str, other: str) -> bool:
    return word == other or (min(len(word), len(other)) > 2 and (word.startswith(other) or other.startswith(word)))


def _remoteness(function: Symbol, kinds: set[str], symbol: Symbol) -> float:
    """A cost for standing far off, and for parameters of a kind that no value has. It only picks what to try."""
    lacking = [t for t in signature(function).parameter_types if not t.is_parameter and expand(t).name not in kinds]
    distance = (
        abs(function.offset - symbol.offset) if function.unit is symbol.unit else WEIGHTS.distance_of_another_file
    )
    return WEIGHTS.missing_argument * len(lacking) + min(
        distance / WEIGHTS.characters_per_unit, WEIGHTS.most_for_distance
    )


def _reaches(function: Symbol, target: Symbol) -> bool:
    """Whether the function may call the target, whose postcondition would then not terminate if it called it."""
    pending, seen = [function], {function}
    while pending and len(seen) < _MOST_REACHED:
        for use in uses(pending.pop()):
            if use.symbol.is_function and use.symbol not in seen:
                seen.add(use.symbol)
                pending.append(use.symbol)
    return target in seen or bool(pending)

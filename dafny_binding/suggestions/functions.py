"""The spec functions that a component could call, and how likely each is to be the one that describes it."""

from collections import Counter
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
from dafny_binding.suggestions.vocabulary import Vocabulary

MOST_VARIABLES = 100

_PART_OF_ANOTHER, _DESCRIBES_INPUTS, _SOUNDS_INTERNAL, _ELSEWHERE = 1.3, 1.0, 0.8, 0.3
_SOUNDS_FINAL, _SHARES_NAME, _SHARES_PRECONDITION, _KEEPS_INVARIANT = 0.4, 0.8, 0.3, 0.8

_FINAL = frozenset({"result", "correct", "expected", "solution", "spec", "post", "postcondition", "optimal"})
_OF_INPUTS = frozenset({"input", "inputs", "precondition"})
_INTERNAL = frozenset({"helper", "aux", "loop", "inv", "invariant"}) | _OF_INPUTS
_INVARIANT = frozenset({"valid", "inv", "invariant"})
_EMPTY_WORDS = frozenset({"is", "get", "compute", "of", "to", "the", "a", "find", "calculate"})
_MOST_VISIBLE = 3_000
_MOST_REACHED = 200


def callees(vocabulary: Vocabulary, most: int) -> list[Callee]:
    """The likeliest first. Bodies are not resolved: that one function mentions another is judged by its words."""
    symbol = vocabulary.symbol
    visible = list(dict.fromkeys(islice(_visible(vocabulary), _MOST_VISIBLE)))
    names = {function.name for function in visible}
    mentions = Counter(name for function in visible for name in names & function.piece.words if name != function.name)
    required = {u.symbol for placed in clauses(symbol, "requires") for u in resolution(symbol).part(placed.clause).uses}
    costs = {
        function: _PART_OF_ANOTHER * (function.name in mentions) + _cost(function, symbol, required)
        for function in visible
        if function not in versions(symbol) and not function.declaration.damage and _may_be_called(function, symbol)
    }
    kinds = {expand(term.type).name for term in vocabulary.terms}
    offering = export_sets(symbol)
    found: list[Callee] = []
    for function in sorted(costs, key=lambda function: costs[function] + _strangeness(function, kinds, symbol)):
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
    """The ways to pair arguments with parameters grow with both."""
    declared = signature(routine)
    return len(declared.parameters) + len(declared.results) > MOST_VARIABLES


def _visible(vocabulary: Vocabulary) -> Iterator[Symbol]:
    """Nearest first: the members of the values at hand, then the static functions of the modules in sight."""
    for receiver in dict.fromkeys(term.type for term in vocabulary.terms):
        for ancestor in ancestry(receiver):
            scope = ancestor.symbol and ancestor.symbol.scope
            for member in (member for s in (refined_scopes(scope) if scope else ()) for member in s.symbols()):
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
        return -_KEEPS_INVARIANT
    describes_inputs = function in required and function.is_static
    return (
        _DESCRIBES_INPUTS * describes_inputs
        + _SOUNDS_INTERNAL * bool(its & _INTERNAL)
        + _ELSEWHERE * (function.unit is not symbol.unit and not function.unit.is_spec)
        - _SOUNDS_FINAL * bool(its & _FINAL)
        - _SHARES_NAME * 2 * len(shared) / max(len(own) + len(its), 1)
        - _SHARES_PRECONDITION * any(r is not function and r.name in function.piece.words for r in required)
    )


def _has_same_stem(word: str, other: str) -> bool:
    return word == other or (min(len(word), len(other)) > 2 and (word.startswith(other) or other.startswith(word)))


def _strangeness(function: Symbol, kinds: set[str], symbol: Symbol) -> float:
    """Where there are too many functions to try, those go first that fit at a glance and stand nearby."""
    lacking = [t for t in signature(function).parameter_types if not t.is_parameter and expand(t).name not in kinds]
    distance = abs(function.offset - symbol.offset) if function.unit is symbol.unit else 1_000
    return 2 * len(lacking) + min(distance / 3_000, 3)


def _reaches(function: Symbol, target: Symbol) -> bool:
    """A function's postcondition that called back into it would not terminate."""
    pending, seen = [function], {function}
    while pending and len(seen) < _MOST_REACHED:
        for use in uses(pending.pop()):
            if use.symbol.is_function and use.symbol not in seen:
                seen.add(use.symbol)
                pending.append(use.symbol)
    return target in seen or bool(pending)

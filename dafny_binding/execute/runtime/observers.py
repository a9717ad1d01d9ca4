"""Observers: the usual model of native state, as in `function IsOpen(): bool reads this`.

Such a function has no body and takes nothing but an object, so it is held in a cell of that object, as a field is.
"""

from dafny_binding.semantics.names.members import ancestry, find_member
from dafny_binding.semantics.names.signatures import clauses, implementation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type


def observers(instance: Type) -> list[Symbol]:
    """Those of a class or a trait, with the inherited ones that it does not define."""
    scopes = [ancestor.symbol.scope for ancestor in ancestry(instance) if ancestor.symbol and ancestor.symbol.scope]
    found = [member for scope in scopes for member in scope.symbols() if is_observer(member)]
    return [member for member in found if (nearest := find_member(instance, member.name)) and nearest[0] is member]


def is_observer(symbol: Symbol) -> bool:
    owner = symbol.owner
    if not symbol.is_function or owner is None or owner.kind not in ("class", "trait"):
        return False
    if implementation(symbol) or symbol.declaration.damage or "twostate" in symbol.declaration.modifiers:
        return False
    declared = signature(symbol)
    if declared.type_parameters or clauses(symbol, "ensures") or not _reads_its_object(symbol):
        return False
    return [taken.symbol for taken in declared.parameter_types] == ([owner] if symbol.is_static else [])


def _reads_its_object(symbol: Symbol) -> bool:
    own = {"this", *[parameter.name for parameter in signature(symbol).parameters]}
    return any(holder.text(read) in own for holder, clause in clauses(symbol, "reads") for read in clause.expressions)

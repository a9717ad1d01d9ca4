"""Small methods that put a question about a contract to Dafny. Each stands beside the routine that it asks about."""

from collections.abc import Iterator, Sequence

from dafny_binding.semantics.names.signatures import signature, versions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.semantics.world import World
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit

PREFIX = "dafnyBindingProbe"
"""Every name that a probe adds starts with this."""

# Those that succeed take a fraction of a second, and one that fails changes nothing.
_ATTRIBUTES = "{:timeLimit 3}"
_COPY = f"{PREFIX}Copy"


def can_be_probed(symbol: Symbol) -> bool:
    """Whether its whole contract is in its own text, and it can be called by position."""
    routine = symbol.routine
    is_plain = set(routine.modifiers) <= {"static", "ghost"} and "nameonly" not in symbol.piece.words
    return routine.kind in ("method", "lemma") and is_plain and not routine.damage and len(versions(symbol)) == 1


def one_answer(symbol: Symbol, name: str, guard: str) -> str | None:
    """A method that calls the routine twice and asserts that the outputs agree, and a `guard` that asserts `false`.

    The first means something only if the guard fails, since an impossible contract proves both. It is None where two
    calls cannot be given equal inputs.
    """
    routine = symbol.routine
    modified = _modified_array(symbol)
    if modified is None and any(clause.keyword == "modifies" for clause in routine.clauses):
        return None
    parameters = [parameter.name for parameter in routine.parameters]
    firsts = [result.name for result in routine.results]
    seconds = [f"{PREFIX}Result{index}" for index in range(len(firsts))]
    equal = list(map(_same, firsts, seconds, signature(symbol).result_types))
    if modified:
        equal.append(f"{modified.name}[..] == {_COPY}[..]")
    if not equal:
        return None
    again = [_COPY if modified and parameter == modified.name else parameter for parameter in parameters]
    calls = f"{_call(symbol, '', firsts, parameters)} {_call(symbol, 'var ', seconds, again)}"
    header = _caller_header(symbol, modified)
    return (
        f"{_opening(symbol, name)}{header}\n{{ {calls} assert {' && '.join(equal)}; }}\n"
        f"{_opening(symbol, guard)}{header}\n{{ {calls} assert false; }}\n"
    )


def trivial_body(symbol: Symbol, returns: Sequence[str], overwrites: str) -> str:
    """The statements that store constants and give the routine's results these values, without the last `;`."""
    names = [result.name for result in symbol.routine.results]
    assignment = f"{', '.join(names)} := {', '.join(returns)}" if names else ""
    return f"{overwrites} {assignment}".strip().removesuffix(";")


def with_body(symbol: Symbol, name: str, statement: str) -> str:
    """The routine's contract under another name, with this statement for its body."""
    header = symbol.piece.text[symbol.routine.name_end : symbol.routine.header_end]
    is_closed = not statement or statement.endswith("; }")
    return f"{_opening(symbol, name)}{header}\n{{ {statement}{'' if is_closed else ';'} }}\n"


def calling(symbol: Symbol, name: str, callee: Symbol) -> str:
    """The routine's contract under another name, with a call of another that has the same signature for its body."""
    routine = symbol.routine
    call = _call(callee, "", [result.name for result in routine.results], [p.name for p in routine.parameters])
    return with_body(symbol, name, call.removesuffix(";"))


def without_bodies(world: World) -> Iterator[Edit]:
    """The edits that take the bodies from the root's methods and lemmas. Callers see only their contracts."""
    for symbol in (symbol for symbol in world.root.symbols.values() if symbol.is_routine):
        routine = symbol.routine
        is_needed = symbol.kind == "iterator" or not {"least", "greatest"}.isdisjoint(routine.modifiers)
        if isinstance(routine.body, n.Block) and not is_needed:
            yield Edit(symbol.offset + routine.body.start, symbol.offset + routine.body.end, "")


def _opening(symbol: Symbol, name: str) -> str:
    return " ".join([*symbol.routine.modifiers, symbol.kind, _ATTRIBUTES, name])


def _caller_header(symbol: Symbol, modified: n.Variable | None) -> str:
    """The routine's signature and preconditions. A modified array comes twice, with equal contents."""
    routine, text = symbol.routine, symbol.piece.text
    conditions = [symbol.text(clause.expressions[0]) for clause in routine.clauses if clause.keyword == "requires"]
    clauses = [f"requires {condition}" for condition in conditions]
    written = text[routine.name_end : routine.signature_end]
    if modified and modified.type:
        at, array = modified.type.end - routine.name_end, modified.name
        written = f"{written[:at]}, {_COPY}: {symbol.text(modified.type)}{written[at:]}"
        clauses += [f"requires (var {array} := {_COPY}; {condition})" for condition in conditions]
        clauses += [f"requires {array} != {_COPY} && {array}[..] == {_COPY}[..]", f"modifies {array}, {_COPY}"]
    if any(
        clause.keyword == "decreases" and isinstance(clause.expressions[0], n.Wildcard) for clause in routine.clauses
    ):
        clauses.append("decreases *")
    return "\n".join([written, *clauses])


def _call(symbol: Symbol, keyword: str, results: list[str], arguments: list[str]) -> str:
    names = [parameter.name for parameter in symbol.routine.type_parameters]
    call = f"{symbol.name}{'<' + ', '.join(names) + '>' if names else ''}({', '.join(arguments)});"
    return f"{keyword}{', '.join(results)} := {call}" if results else call


def _same(first: str, second: str, kind: Type) -> str:
    """Arrays are compared by their contents, as they are when a contract is run."""
    return f"{first}[..] == {second}[..]" if kind.rank == 1 and not kind.nullable else f"{first} == {second}"


def _modified_array(symbol: Symbol) -> n.Variable | None:
    """The one array parameter that is all the routine modifies, if no other input could be that same array."""
    declared = signature(symbol)
    frames = [symbol.text(frame) for c in symbol.routine.clauses if c.keyword == "modifies" for frame in c.expressions]
    holders = [
        (p, kind) for p, kind in zip(declared.parameters, declared.parameter_types, strict=True) if _may_refer(kind)
    ]
    if len(holders) != 1 or not symbol.is_static:
        return None
    ((parameter, kind),) = holders
    is_plain_array = kind.rank == 1 and not kind.nullable and not _may_refer(kind.argument(0))
    return parameter if is_plain_array and frames == [parameter.name] and parameter.default is None else None


def _may_refer(kind: Type) -> bool:
    """Whether a value of this type might hold a reference that a contract can look through."""
    return (
        bool(kind.symbol or kind.rank) or kind.name in ("object", "arrow", "?") or any(map(_may_refer, kind.arguments))
    )

"""The header that a spec of definitions alone implies, so that it can be run on tests before there is a solution."""

from collections.abc import Sequence

from dafny_binding.assessment.task import outermost
from dafny_binding.semantics.components import component
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.operators import conjuncts
from dafny_binding.testcases.files import Examples, JsonTest


def implied_header(world: World, tests: Examples, entry: str | None) -> str | None:
    """None if the spec has a component of its own, or if nothing in it fits the tests.

    A predicate fits if it takes the tests' inputs and then their outputs, and a function if it takes the inputs. Of
    several, those count that the others do not use, unless `entry` names one. Otherwise that is the header's name.
    """
    routines = [symbol for symbol in world.root.symbols.values() if symbol.is_routine and symbol.name]
    if not tests.cases or any(component(symbol).binding != "exempt" for symbol in routines):
        return None
    test = tests.cases[0]
    functions = [s for s in routines if s.is_function and s.parent is world.scope and not s.declaration.damage]
    named = [function for function in functions if function.name == entry]
    functions = named or functions
    relations = outermost([s for s in functions if _is_boolean(s) and _outputs(s, test)])
    definitions = outermost([s for s in functions if _outputs(s, test) == [] and _may_give(s, test)])
    name = test.method or (None if named else entry) or test.function or "Task"
    name = _unused_name(name.rpartition(".")[2], world)
    if relations:
        first = relations[0]
        outputs = _outputs(first, test) or []
        alike = [
            s for s in relations if _declared(s, s.routine.parameters) == _declared(first, first.routine.parameters)
        ]
        return _header(name, first, outputs, _declared(first, outputs), [_call(relation) for relation in alike])
    if len(definitions) == 1:
        function, result = definitions[0], _unused_name("result", world)
        kind = function.text(function.routine.result_type) if function.routine.result_type else "bool"
        return _header(name, function, [], f"{result}: {kind}", [f"{result} == {_call(function)}"])
    return None


def _header(name: str, function: Symbol, outputs: list[n.Variable], results: str, claims: list[str]) -> str:
    inputs = [parameter for parameter in function.routine.parameters if parameter not in outputs]
    generic = ", ".join(map(function.text, function.declaration.type_parameters))
    lines = [f"method {name}{f'<{generic}>' if generic else ''}({_declared(function, inputs)}) returns ({results})"]
    for clause in function.routine.clauses:
        for part in conjuncts(clause.expressions[0]) if clause.keyword == "requires" else ():
            text = one_line(function.text(part))
            is_of_output = any(output.name in token_texts(text) for output in outputs)
            lines.append(f"  {'ensures' if is_of_output else 'requires'} {text}")
    return "\n".join([*lines, *[f"  ensures {claim}" for claim in claims]]) + "\n"


def _outputs(function: Symbol, test: JsonTest) -> list[n.Variable] | None:
    """The parameters that the test's input leaves, or None if the function does not take that input."""
    parameters = function.routine.parameters
    given = test.named_input([parameter.name for parameter in parameters]).keys()
    left = [parameter for parameter in parameters if parameter.name not in given]
    most = len(test.output) if isinstance(test.output, dict | list | tuple) else 1
    return left if len(left) + len(given) == len(parameters) and len(left) in (0, 1, most) else None


def _is_boolean(function: Symbol) -> bool:
    result = function.routine.result_type
    return result is None or function.text(result) == "bool"


def _may_give(function: Symbol, test: JsonTest) -> bool:
    return _is_boolean(function) == isinstance(test.output, bool)


def _declared(function: Symbol, variables: Sequence[n.Variable]) -> str:
    return ", ".join(f"{v.name}: {function.text(v.type)}" for v in variables if v.type)


def _call(function: Symbol) -> str:
    return f"{function.name}({', '.join(parameter.name for parameter in function.routine.parameters)})"


def _unused_name(name: str, world: World) -> str:
    while any(name in piece.words for piece in world.root.source.pieces):
        name += "'"
    return name

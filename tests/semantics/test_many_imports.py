"""A module that opens many others finds names through an index, which must give what asking each in turn gives."""

import pytest

from dafny_binding import parse
from dafny_binding.semantics.names.lookup import lookup
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World

LIBRARY = """
module First { export provides Shared  const Hidden := 1  const Shared := 1 }
module Second { const Hidden := 2  const Shared := 2  type Both = int  datatype D = Case }
abstract module Base { const Inherited := 3 }
module Third refines Base { const Both := 3 }
module Third.Inner { }
module Option { datatype Option = None }
"""


def program(others, extra=""):
    opened = [f"Other{i}" for i in range(others)] + ["First", "Second", "Third", "Option"]
    modules = "".join(f"module Other{i} {{ const Own{i} := 0 }}\n" for i in range(others))
    imports = "".join(f"import opened {name}\n" for name in opened)
    return f"{LIBRARY.replace('const Both', extra + ' const Both')}{modules}module User {{\n{imports}}}"


def meaning(world, name):
    found = lookup(world.scope.children["User"], name)
    return found.qualified_name if isinstance(found, Symbol) else found and found.scope.name


@pytest.mark.parametrize("others", [1, 100])
def test_a_name_means_the_same_however_many_modules_are_opened(others):
    world = World(parse(program(others)))
    expected = {
        "Own0": "Other0.Own0",
        "Shared": "First.Shared",
        "Hidden": "Second.Hidden",
        "Both": "Third.Both",
        "Case": "Second.D.Case",
        "Inherited": "Base.Inherited",
        "Inner": "Third.Inner",
        "Option": "Option.Option",
        "Absent": None,
    }
    assert {name: meaning(world, name) for name in expected} == expected


def test_the_index_follows_an_edit():
    world = World(parse(program(100)))
    assert meaning(world, "Added") is None
    assert meaning(world.updated(parse(program(100, "const Added := 4"))), "Added") == "Third.Added"

"""A public type's name means one thing in the whole project."""

import ast
from collections import defaultdict

from tests.dafny import ROOT


def type_names(path):
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        names = [node.name] if isinstance(node, ast.ClassDef) else []
        if isinstance(node, ast.Assign):
            names = [target.id for target in node.targets if isinstance(target, ast.Name)]
        yield from (name for name in names if name[0].isupper() and not name.isupper())


def test_no_two_types_share_a_name():
    homes = defaultdict(list)
    for path in (*ROOT.glob("dafny_binding/**/*.py"), *ROOT.glob("server/**/*.py")):
        for name in type_names(path):
            homes[name].append(path.relative_to(ROOT).as_posix())
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}

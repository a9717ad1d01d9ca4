import subprocess
import sys

PROBE = """
import attrs
from lsprotocol import types

def edit(text):
    return types.TextEdit(types.Range(types.Position(1, 2), types.Position(3, 4)), text)

print(edit("a"), edit("a") == edit("a"), edit("a") != edit("b"), edit("a") == 1, types.TextEdit.__hash__)
print(types.Position(1, 2) < types.Position(1, 3), attrs.define.__name__)
print(types.TextEdit.__eq__ is types.Hover.__eq__)
"""


def test_preloaded_types_share_their_methods_and_behave_the_same():
    def printed(first):
        return subprocess.check_output([sys.executable, "-c", first + PROBE], text=True).splitlines()

    usual = printed("")
    preloaded = printed("from dafny_binding_server.preloading import preload_protocol_types as load; load()")
    assert (preloaded[:-1], preloaded[-1], usual[-1]) == (usual[:-1], "True", "False")

import codecs
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dafny_binding import InputError
from dafny_binding.sources.decoding import read_decoded
from dafny_binding.sources.rewriting import patch_bytes, patch_text, rewritten, write_changes
from dafny_binding.syntax.edits import Change, Edit

BEFORE = '// café\nmethod M(s: string)\n  requires s != "é"\n{ }\n'
AFTER = BEFORE.replace("{ }", 'ensures s != "é" { /**/}')

FORMS = {
    "UTF-8": str.encode,
    "UTF-8 mark": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "Latin-1 beside UTF-8": lambda text: text.encode().replace("café".encode(), b"caf\xe9"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r", 1).replace("\n", "\r\n", 1).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "UTF-16 LE": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 unmarked": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
}
NAMES = ["a.dfy", "src/deep/a.dfy", "a b.dfy", "é x/ü.dfy", "-x.dfy"]
if sys.platform == "linux":
    NAMES += ['q"\\.dfy', "tab\t.dfy", "d/line\n.dfy", os.fsdecode(b"caf\xe9.dfy")]


@pytest.fixture(params=[["git", "apply"], ["patch", "-p0"]], ids=["git", "patch"])
def apply(request):
    tool = request.param[0]
    if not shutil.which(tool) or (tool == "patch" and sys.platform != "linux"):
        pytest.skip(f"needs {tool}")
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def run(patch):
        result = subprocess.run(request.param, input=patch, capture_output=True, env=environment)
        assert result.returncode == 0, result

    return run


def changed(path):
    """The file, and two changes of which the second builds on the first."""
    decoded = read_decoded(path)
    brace = decoded.text.index("{")
    first = Change(None, decoded.text, (Edit(brace, brace, 'ensures s != "é" '),))
    text = first.apply(decoded.text)
    return decoded, [first, Change(None, text, (Edit(text.index("}"), text.index("}"), "/**/"),))]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_is_written_as_it_was_saved(project, form):
    project({"a.dfy": FORMS[form](BEFORE)})
    write_changes("a.dfy", *changed("a.dfy"))
    assert Path("a.dfy").read_bytes() == FORMS[form](AFTER)


@pytest.mark.parametrize("form", FORMS)
def test_a_patch_applies_to_the_bytes_on_disk(project, apply, form):
    project({"a.dfy": FORMS[form](BEFORE)})
    apply(patch_bytes("a.dfy", *changed("a.dfy")))
    assert Path("a.dfy").read_bytes() == FORMS[form](AFTER)


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_patch_finds_its_file(project, apply, name):
    path = project({name: BEFORE}) / name
    apply(patch_bytes(path, *changed(path)))
    assert path.read_bytes() == AFTER.encode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_the_patch_of_a_link_changes_what_it_leads_to(project, apply):
    project({"real/a.dfy": BEFORE})
    Path("link.dfy").symlink_to("real/a.dfy")
    apply(patch_bytes("link.dfy", *changed("link.dfy")))
    assert Path("real/a.dfy").read_bytes() == AFTER.encode()


@pytest.mark.parametrize("form", ["UTF-8 mark", "Latin-1", "UTF-16 LE"])
def test_the_text_of_a_patch_is_decoded(project, form):
    project({"a.dfy": FORMS[form](BEFORE), "plain/a.dfy": BEFORE})
    plain = patch_bytes("a.dfy", *changed("plain/a.dfy")).decode()
    assert patch_text("a.dfy", *changed("a.dfy")) == plain
    assert '\n-{ }\n+ensures s != "é" { /**/}\n' in plain


def test_no_change_is_no_patch(project):
    project({"a.dfy": BEFORE})
    assert patch_bytes("a.dfy", read_decoded("a.dfy"), []) == b""


def test_a_file_that_has_changed_is_left_alone(project):
    project({"a.dfy": BEFORE})
    decoded, changes = changed("a.dfy")
    project({"a.dfy": "// mine"})
    with pytest.raises(InputError, match="nothing was written"):
        write_changes("a.dfy", decoded, changes)
    with pytest.raises(InputError, match="has changed since"):
        rewritten(read_decoded("a.dfy"), changes)
    assert Path("a.dfy").read_bytes() == b"// mine"

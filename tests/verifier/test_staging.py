from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dafny_binding.verifier import IncludeDirective, Location, Project, Request, SourceFile
from dafny_binding.verifier.staging import stage
from tests.verifier.support import source

HOME = Path("/home/user").absolute()


def test_every_spelling_of_a_path_reaches_one_staged_file():
    root = source(HOME / "a" / "m.dfy", f'include "../lib.dfy" include @"{HOME / "lib.dfy"}" include "m.dfy"')
    staged = stage(Request(root, (source(HOME / "lib.dfy", "unsaved"), root)))
    assert {name: file.text for name, file in staged.files.items()} == {
        "staged-0.dfy": 'include "staged-1.dfy" include "staged-1.dfy" include "staged-0.dfy"',
        "staged-1.dfy": "unsaved",
    }


def test_a_file_that_was_not_given_is_sought_where_the_user_meant():
    staged = stage(Request(source(HOME / "m.dfy", 'include "absent.dfy"')))
    assert staged.files["staged-0.dfy"].text == f'include @"{HOME / "absent.dfy"}"'


def test_untitled_files_stay_apart():
    staged = stage(Request(SourceFile(None, "a"), extra_roots=(SourceFile(None, "b"),)))
    assert [staged.place(name, 1, 0, encoding="utf-8").in_root for name in staged.roots] == [True, False]


@given(st.text("a \té😀\r\n\x0c\u2028\ud800"), st.sampled_from(["utf-8", "utf-16-le"]), st.sampled_from(["", "\ufeff"]))
def test_a_place_survives_staging(filler, encoding, mark):
    root = source(HOME / "m.dfy", f'{mark}include "a long name é.dfy"{filler}include @"x\ny"{filler}!')
    project = Project(HOME / "dfyconfig.toml", files=(root, source(HOME / "a long name é.dfy", "")))
    staged = stage(Request(root, project=project))

    def lines_before_mark(text):
        return text[: text.rindex("!")].replace("\r\n", "\n").replace("\r", "\n").split("\n")

    seen, meant = lines_before_mark(staged.files["staged-0.dfy"].text), lines_before_mark(root.text)
    column = len(seen[-1].encode(encoding)) // len("a".encode(encoding))
    place = staged.place("staged-0.dfy", len(seen), column, encoding=encoding)
    assert place == Location(root.path, len(meant), len(meant[-1]) + 1, len(root.text) - 1, in_root=True)


@pytest.mark.parametrize(("line", "column", "offset"), [(1, -1, 0), (1, 99, 2), (9, 0, 5)])
def test_a_place_outside_the_text_is_moved_into_it(line, column, offset):
    staged = stage(Request(SourceFile(None, "ab\ncd")))
    assert staged.place("staged-0.dfy", line, column, encoding="utf-8").offset == offset


def test_messages_name_the_users_files():
    staged = stage(Request(SourceFile(HOME / "m.dfy", "")))
    text = "in /tmp/dafny-binding-0123456789abcdef/staged-0.dfy, not staged-7.dfy"
    assert staged.restore_names(text) == f"in {HOME / 'm.dfy'}, not staged-7.dfy"


def test_a_request_can_be_a_cache_key():
    def request(syntax):
        return Request(
            SourceFile(None, ""), project=Project(HOME, {"library": ["a"]}), options={"function-syntax": syntax}
        )

    assert len({request(3), request(3), request(4)}) == 2


def test_impossible_requests_are_refused():
    with pytest.raises(ValueError, match="outside the text"):
        SourceFile(None, "short", (IncludeDirective(2, 9, HOME),))
    with pytest.raises(ValueError, match="positive number"):
        Request(SourceFile(None, ""), time_limit=0)

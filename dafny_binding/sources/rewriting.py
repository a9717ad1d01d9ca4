"""Changes to a user's file, as its new bytes or as a patch. What no edit touches keeps its bytes.

Each `Change` is made for the text that the one before it leaves, and the first for `decoded.text`.
"""

import io
import os
import re
from collections.abc import Sequence
from pathlib import Path

from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import Decoded, read_decoded
from dafny_binding.sources.paths import shown_path
from dafny_binding.sources.writing import write_atomically
from dafny_binding.syntax.edits import Change, Edit, edited, unified_diff

_NEEDS_QUOTES = re.compile(r'[\x00-\x20"\\\x7f-\x9f\ud800-\udfff]')


def rewritten(decoded: Decoded, changes: Sequence[Change]) -> bytes:
    """The file's bytes after the changes. Raises `InputError` if they were made for another text."""
    # In a file with Windows-1252 bytes, a literal that is copied from it gets the same bytes.
    spelling = {} if decoded.text == decoded.exact else dict(zip(map(ord, decoded.text), decoded.exact, strict=True))
    text, exact = decoded.text, decoded.exact
    for change in changes:
        text = change.apply(text)
        exact = edited(exact, [Edit(edit.start, edit.end, edit.text.translate(spelling)) for edit in change.edits])
    return decoded.encode(exact)


def write_changes(path: str | Path, decoded: Decoded, changes: Sequence[Change]) -> None:
    """Writes the changes, if there are any. Raises `InputError` if the file is no longer as it was read."""
    if not changes:
        return
    data = rewritten(decoded, changes)
    if read_decoded(path) != decoded:
        raise InputError(f"{shown_path(path)} changed while it was being read, so nothing was written")
    write_atomically(path, data)


def patch_bytes(path: str | Path, decoded: Decoded, changes: Sequence[Change]) -> bytes:
    """A unified diff of the file's bytes, for `git apply` or `patch -p0` in the working folder.

    Those end a line only at the byte LF. So a file with lone CRs is one long line, and the patch of a UTF-16 or UTF-32
    file has zero bytes in it: it applies, but is not for reading.
    """
    import difflib

    before = io.BytesIO(decoded.encode(decoded.exact)).readlines()
    after = io.BytesIO(rewritten(decoded, changes)).readlines()
    name = os.fsencode(_patch_name(path))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, name, name)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def patch_text(path: str | Path, decoded: Decoded, changes: Sequence[Change]) -> str:
    """The same diff for a reader or for JSON: decoded, with no byte-order mark, and a lone CR ends a line."""
    text = decoded.text
    for change in changes:
        text = change.apply(text)
    return "".join(unified_diff(decoded.text, text, _patch_name(path)))


def _patch_name(path: str | Path) -> str:
    """The file's name in a patch's header. Neither tool follows a link, so it is the name of what the link leads to."""
    target = Path(shown_path(os.path.realpath(path)))
    name = target.as_posix()
    if "/" in name and not target.is_absolute():
        # Git drops the first folder of a name and `patch -p0` does not. This suits both.
        name = "./" + name
    if _NEEDS_QUOTES.search(name):
        return '"' + _NEEDS_QUOTES.sub(_escaped, name) + '"'
    return name


def _escaped(found: re.Match[str]) -> str:
    return " " if found[0] == " " else "".join(f"\\{byte:03o}" for byte in os.fsencode(found[0]))

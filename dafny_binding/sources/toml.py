"""The reader of TOML files: the configuration, Dafny's projects, and the manifests of its libraries."""

import re
from collections.abc import Collection
from typing import Any

from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import decode, read_bytes
from dafny_binding.sources.limits import MAX_TOML_BYTES, MAX_TOML_KEY_PARTS
from dafny_binding.sources.paths import shown_path

_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""


def read_toml(path: str) -> dict[str, Any]:
    return parse_toml(read_bytes(path, MAX_TOML_BYTES), path)


def parse_toml(data: bytes, origin: str) -> dict[str, Any]:
    """The table that these bytes spell. Raises `InputError`."""
    import tomllib

    text = decode(data, origin).text.replace("\r\n", "\n").replace("\r", "\n")
    if re.search(f"(?:{_KEY_PART}){{{MAX_TOML_KEY_PARTS}}}", text):
        raise InputError(f"{shown_path(origin)}: a key has more parts than the limit of {MAX_TOML_KEY_PARTS}")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown_path(origin)}: not valid TOML: {error}") from None


def check_one_of(value: str, known: Collection[str], what: str, origin: str | None = None) -> None:
    """Raises `InputError`, with the nearest known name, unless `value` is one of them."""
    if value not in known:
        from difflib import get_close_matches

        close = get_close_matches(value, list(known), 1)
        advice = f"did you mean `{close[0]}`?" if close else f"use one of {', '.join(known)}"
        where = f"{shown_path(origin)}: " if origin else ""
        raise InputError(f"{where}unknown {what} `{value}`; {advice}")

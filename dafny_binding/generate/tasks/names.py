"""Names that are legal in Dafny and survive translation."""

import re
import unicodedata
from collections.abc import Collection

from dafny_binding.syntax import KEYWORDS

_RESERVED_WORDS = (
    # Dafny gives these a meaning in some places or in some versions.
    "Main downto field greatest hide least locals older opaque protected reveal to",
    # The datatypes that a signature may bring.
    "Leaf Node None Option Some Tree",
    # Rust has no way to write these as names, and the Python that Dafny writes uses these itself.
    "Self crate self super",
    "count floor",
)
_RESERVED = KEYWORDS | {word for words in _RESERVED_WORDS for word in words.split()}
_SIZED_TYPE = re.compile(r"array[0-9]*|bv[0-9]+|fp32|fp64")


def dafny_name(wish: str, taken: Collection[str] = ()) -> str:
    """The wish itself where it will do, and else with `_` after it or with its odd characters replaced."""
    plain = unicodedata.normalize("NFKD", wish).encode("ascii", "ignore").decode()
    name = re.sub(r"\W+", "_", plain).lstrip("_")
    if not name[:1].isalpha():
        name = f"x{name}"
    while name in _RESERVED or name in taken or _SIZED_TYPE.fullmatch(name):
        name += "_"
    return name

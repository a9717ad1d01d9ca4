"""What the spelling of a name says."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ENDING = re.compile(r"(?<=...)(?:ed|es|e|s)$")
_OF_ROUTINES = {"get", "compute", "calculate", "calc", "find", "check", "do", "method", "impl", "iter", "iterative"}
_OF_SPECS = {"is", "spec", "post", "postcondition", "pred", "predicate", "fun", "func", "function", "of", "correct"}
_FILLERS = frozenset(_OF_ROUTINES | _OF_SPECS | {"the", "rec", "recursive", "result", "expected"})


@lru_cache(maxsize=8_192)
def name_words(name: str) -> tuple[str, ...]:
    """The parts of `isSorted` or `is_sorted`, in lower case."""
    return tuple([word.lower() for word in _WORD.findall(name)])


@lru_cache(maxsize=8_192)
def topic(name: str) -> tuple[str, ...]:
    """What a name is about. It is the same for `Sort`, `IsSorted` and `sort_spec`, and empty for `Get`."""
    return tuple([_ENDING.sub("", word) for word in name_words(name) if word not in _FILLERS])

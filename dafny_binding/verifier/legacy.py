"""Reads the proofs of Dafny 2.3 from its trace."""

import re
from collections.abc import Iterator, Sequence

from dafny_binding.verifier.result import Outcome, Proof

_START = re.compile(r"Verifying \w+\$\$(\S+) \.\.\.")
_END = re.compile(r" +\[(\d+[.,]\d+) s[^\]]*\] +(.+)")
_OUTCOMES = {
    "verified": Outcome.PROVED,
    "error": Outcome.FAILED,
    "errors": Outcome.FAILED,
    "timed out": Outcome.TIMEOUT,
    "out of resource": Outcome.TIMEOUT,
    "out of memory": Outcome.TIMEOUT,
}
_ESCAPES = {"__": "_", "_k": "'", "_q": "?", "_b": "\\", "_h": "#"}


def read_proofs(lines: Sequence[str]) -> Iterator[tuple[Proof, float]]:
    """Each obligation with the seconds that it took."""
    name = None
    for line in lines:
        if start := _START.fullmatch(line):
            if name:
                yield _proof(name, Outcome.NOT_CHECKED), 0.0
            name = start[1]
        elif name and (end := _END.fullmatch(line)):
            yield _proof(name, _OUTCOMES.get(end[2].strip(), Outcome.NOT_CHECKED)), float(end[1].replace(",", "."))
            name = None
    if name:
        yield _proof(name, Outcome.NOT_CHECKED), 0.0


def decided(obligations: Sequence[Proof]) -> list[Proof]:
    """The obligations of the declarations that an unfinished run has got past.

    Those of one declaration come together, but an abridged name may stand for another that is still to come.
    """
    return [proof for proof in obligations if proof.name != obligations[-1].name and not proof.abridged]


def _proof(mangled: str, outcome: Outcome) -> Proof:
    module, *path = mangled.split(".")
    parts = [part for part in path if part != "__default"]
    if module != "_module":
        parts.insert(0, re.sub(r"^_\d+_", "", module))
    name = ".".join(re.sub(r"^_(?=\d)|_[_kqbh]", lambda match: _ESCAPES.get(match[0], ""), part) for part in parts)
    return Proof(name.removesuffix("#"), outcome, abridged=module != "_module")

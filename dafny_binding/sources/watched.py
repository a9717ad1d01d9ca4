"""The set of files that a program depends on."""

from collections.abc import Iterable, Iterator, Set
from typing import TypeVar

T = TypeVar("T")


class WatchedPaths(Set[str]):
    """A program's own paths together with those of its project and libraries, which all their programs share."""

    def __init__(self) -> None:
        self._own: set[str] = set()
        self._shared: list[frozenset[str]] = []

    def add(self, path: str) -> None:
        self._own.add(path)

    def share(self, paths: frozenset[str]) -> None:
        """Adds many paths without copying them."""
        self._shared.append(paths)

    def __contains__(self, path: object) -> bool:
        return path in self._own or any(path in paths for paths in self._shared)

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def __eq__(self, other: object) -> bool:
        return self._all() == (other._all() if isinstance(other, WatchedPaths) else other)

    def _all(self) -> set[str]:
        return self._own.union(*self._shared)

    @classmethod
    def _from_iterable(cls, paths: Iterable[T]) -> set[T]:
        """The result of an operator such as `|`."""
        return set(paths)

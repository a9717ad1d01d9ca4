"""A parsed file with the files that it needs."""

from collections.abc import Iterator, Mapping

from attrs import Factory, frozen

from dafny_binding.syntax.declarations import Include
from dafny_binding.syntax.source import Source


@frozen(eq=False)
class File:
    """A parsed text and where it is. `path` is absolute, or None for text that has no file."""

    path: str | None
    source: Source

    def includes(self) -> Iterator[tuple[int, int, str]]:
        """The span of each `include`'s string literal, and the path as it is written."""
        for offset, _, declaration, _ in self.source.entries:
            if isinstance(declaration, Include):
                yield offset + declaration.name_start, offset + declaration.name_end, declaration.path
            elif not declaration.damage:
                return


@frozen
class Problem:
    """A reason why a file that the program needs could not be used. The span is in the root file."""

    start: int
    end: int
    message: str


@frozen(eq=False)
class Program:
    """A file and those that it needs, as `parse` and `parse_file` return them. Only `root` is judged."""

    root: File
    others: tuple[File, ...] = ()
    problems: tuple[Problem, ...] = ()
    options: Mapping[str, bool | int | str] = Factory(dict)
    """Dafny's language options, by their names in `dfyconfig.toml`."""

    @property
    def files(self) -> tuple[File, ...]:
        return (self.root, *self.others)

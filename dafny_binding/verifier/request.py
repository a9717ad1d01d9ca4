"""What to verify. Every value here is hashable, so that a request can be the key of a cache."""

from collections.abc import Mapping
from pathlib import Path

from attrs import Attribute, field, frozen


@frozen
class IncludeDirective:
    """An `include` directive: the offsets of its string literal, quotes and any `@` included, and the file meant."""

    start: int
    end: int
    path: Path


@frozen
class DeclarationName:
    """A qualified name, such as `Module.Class.Name`, and the offset of the declaration's own name in its file.

    An anonymous constructor is `Class._ctor`, at its keyword, and that of a datatype is `Datatype.Name`.
    """

    name: str
    offset: int


@frozen
class SourceFile:
    """A file as Dafny is to see it, whatever is on disk. An untitled buffer has no path."""

    path: Path | None
    text: str = field(repr=False)
    includes: tuple[IncludeDirective, ...] = field(default=())
    declarations: tuple[DeclarationName, ...] = field(default=(), eq=False, repr=False)
    """All that the file declares, in any order. Without them it gets neither a warm Dafny nor a shared run."""

    @includes.validator
    def _check_spans(
        self, _: "Attribute[tuple[IncludeDirective, ...]]", includes: tuple[IncludeDirective, ...]
    ) -> None:
        end = 0
        for include in includes:
            if not end <= include.start < include.end <= len(self.text):
                raise ValueError(f"{include} is outside the text, or is not after the include before it.")
            end = include.end


@frozen
class Project:
    """A `dfyconfig.toml`: its `[options]` table, and the files that it makes visible to the root."""

    path: Path
    options: Mapping[str, object] = field(factory=dict, hash=False)
    files: tuple[SourceFile, ...] = ()


@frozen
class Request:
    """One run of Dafny."""

    root: SourceFile
    files: tuple[SourceFile, ...] = ()
    """Everything that is included, at any depth. Dafny looks on disk for an included file that is not here."""

    extra_roots: tuple[SourceFile, ...] = ()
    """Files that are given to Dafny beside the root, and verified with it."""

    project: Project | None = None
    verify_includes: bool = False
    """Whether included files and the project's other files are verified too, or taken on trust."""

    options: Mapping[str, object] = field(factory=dict, hash=False)
    """Named as in a project file, such as `{"function-syntax": 3}`. They override the project's, and are trusted."""

    trusted: bool = False
    """Whether the project may name a solver, plugins, a prelude or libraries."""

    time_limit: float = field(default=300.0)
    """Seconds for the whole run. The option `verification-time-limit` bounds each proof."""

    first: tuple[str, ...] = field(default=(), eq=False)
    """The qualified names that a warm Dafny proves before the others, such as the one that was edited last."""

    @time_limit.validator
    def _check_time_limit(self, _: "Attribute[float]", seconds: float) -> None:
        if not seconds > 0:
            raise ValueError(f"The time limit must be a positive number of seconds, not {seconds}.")

"""Compiled libraries. A `.doo` file is a zip of `manifest.toml` and `program`, which is Dafny text."""

import io
import os
from collections.abc import Mapping

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources.dafny_options import STANDARD_LIBRARIES
from dafny_binding.sources.decoding import decode, read_bytes
from dafny_binding.sources.limits import MAX_TOML_BYTES
from dafny_binding.sources.outline import Outline, catalogue, outline
from dafny_binding.sources.paths import shown_path
from dafny_binding.sources.toml import parse_toml
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax.lexer import runs
from dafny_binding.syntax.limits import MAX_FILE_BYTES

_DEFAULT_MODULE = "_module"  # Dafny's name for it, which no program may use.


@frozen
class Library:
    """A `.doo` file. `is_proved` is what its manifest claims, which is also all that Dafny goes by.

    `is_standard` says that it comes with Dafny, which is given `standard-libraries` instead of the file.
    """

    path: str
    is_proved: bool
    is_standard: bool
    needs_standard: bool


class LibraryModules:
    """The text of a library, cut into its top-level modules. Each is parsed when it is first asked for, and kept.

    A module is a file whose path is below that of the library, as in `lib.doo/A.B.dfy`. There is no such file on disk.
    """

    def __init__(self, library: Library, text: str) -> None:
        self.library, self.characters = library, len(text)
        self._texts: dict[str, list[str]] = {}
        self._parsed: dict[str, tuple[File, Outline]] = {}
        heads: dict[str, Outline] = {}
        depth, part = 0, list[str]()
        for run in runs(text):
            if depth <= 0:
                depth, head = 0, parse_source(text[run.start : run.end])
                declaration = head.entries[0].declaration if head.entries else None
                part = []
                if declaration is not None and not isinstance(declaration, d.Include):
                    path = os.path.join(library.path, _module_name(declaration) + ".dfy")  # noqa: PTH118
                    part = self._texts.setdefault(path, [])
                    heads[path] = outline(head)
            part.append(text[run.start : run.end])
            depth += run.kinds.count("{") + run.kinds.count("{:") - run.kinds.count("}")
        self.catalogue = catalogue(heads)
        """What each module offers, which its first line tells."""

    def file(self, path: str) -> File:
        return self._parse(path)[0]

    def outline(self, path: str) -> Outline:
        return self._parse(path)[1]

    def _parse(self, path: str) -> tuple[File, Outline]:
        if path not in self._parsed:
            source = parse_source("".join(self._texts[path]))
            self._parsed[path] = File(path, source), outline(source)
        return self._parsed[path]


def read_library(path: str, *, is_standard: bool = False) -> LibraryModules:
    """Raises `InputError`."""
    entries = _unzipped(path, {"manifest.toml": MAX_TOML_BYTES, "program": MAX_FILE_BYTES})
    manifest = parse_toml(entries["manifest.toml"], f"{path}{os.sep}manifest.toml")
    version, options = str(manifest.get("doo_file_version")), manifest.get("options")
    if not version.startswith("1."):
        raise InputError(f"{shown_path(path)}: its `doo_file_version` is {version[:20]}, and this release reads 1.0")
    options = options if isinstance(options, dict) else {}
    library = Library(
        path,
        is_proved=options.get("no-verify") is False and not options.get("hidden-no-verify"),
        is_standard=is_standard,
        needs_standard=options.get(STANDARD_LIBRARIES) is True,
    )
    return LibraryModules(library, decode(entries["program"], f"{path}{os.sep}program").text)


def _module_name(declaration: d.Declaration) -> str:
    return ".".join([*declaration.prefix, declaration.name]) if isinstance(declaration, d.Module) else _DEFAULT_MODULE


def _unzipped(path: str, limits: Mapping[str, int]) -> dict[str, bytes]:
    """The named entries of a zip file. No more than an entry's limit is ever unpacked, whatever size it claims."""
    import zipfile
    import zlib

    data, entries = read_bytes(path), {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name, limit in limits.items():
                entry = archive.getinfo(name)
                # Dafny reads no other methods, and Python unpacks them without a bound.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError(f"`{name}` is not packed with Deflate")
                with archive.open(entry) as stream:
                    entries[name] = stream.read(limit + 1)
    except KeyError:
        raise InputError(f"{shown_path(path)}: not a Dafny library, since it has no `{name}`") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise InputError(f"{shown_path(path)}: not a Dafny library, or a damaged one ({error})") from None
    for name, limit in limits.items():
        if len(entries[name]) > limit:
            raise InputError(f"{shown_path(path)}: its `{name}` is larger than the limit of {limit >> 20} MB")
    return entries

"""The open documents, and which of them an edit or a change on disk reaches."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, partial

from attrs import evolve
from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from dafny_binding.engine.editor import File, parse_source
from dafny_binding.engine.editor.glance import glance
from dafny_binding.engine.editor.held_findings import count_faults
from dafny_binding.engine.editor.mirror import Snapshot
from dafny_binding.engine.files import Loaded, Loading, absolute
from dafny_binding.engine.surfaces import analyse
from dafny_binding.errors import InputError, crash_report
from dafny_binding_server.buffer import Buffer
from dafny_binding_server.document import Checked, Document
from dafny_binding_server.settings import Settings


class Workspace:
    """`folder` is where an untitled buffer finds its includes and its configuration."""

    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}
        self.folder: str | None = None
        self.encoding = "utf-16"
        self.settings = Settings()
        self._loader = Loading().loader()
        self._generation = 0

    def open(self, uri: str, version: int, text: str) -> Document:
        document = self.documents[uri] = Document(uri, path_of(uri), version, Buffer(text))
        return document

    def edit(self, document: Document, version: int, changes: Iterable[types.TextDocumentContentChangeEvent]) -> None:
        document.edits += [document.buffer.apply(change, self.encoding) for change in changes]
        document.version, document.file, document.stale = version, None, True

    def close(self, document: Document) -> None:
        del self.documents[document.uri]
        if document.path:
            self._loader.drop_buffer(document.path)

    def dependents(self, paths: Collection[str]) -> list[Document]:
        """The documents that read one of these files, or would if it existed."""
        return [
            document
            for document in self.documents.values()
            if document.problem or (document.checked and not document.checked.loaded.watched.isdisjoint(paths))
        ]

    def forget_folders(self) -> None:
        """A configuration, or the set of a project's files, may have changed."""
        self._loader.refresh()
        self._generation += 1

    def start_loading(self) -> None:
        """Reads everything afresh, since another Dafny has another standard library."""
        self._loader = self._loading.loader()
        for document in self.documents.values():
            document.file, document.stale = None, True

    @property
    def _loading(self) -> Loading:
        return Loading(self.settings.dafny_path or None)

    def snapshot(self, document: Document) -> Snapshot:
        """Of a document that is up to date."""
        assert document.checked is not None
        loaded = document.checked.loaded
        opened = {other.path for other in self.documents.values()}
        files = [*loaded.program.others, *(loaded.spec.files if loaded.spec else ())]
        buffers = {file.path: file.source.text for file in files if file.path and file.path in opened}
        text, uris = loaded.program.root.source.text, frozenset(self.documents)
        return Snapshot(document.uri, document.path, self.folder, text, buffers, uris, self._generation, self._loading)

    def update(self, document: Document) -> bool:
        """Brings the analysis up to date, and returns whether it is a new one."""
        if not document.stale:
            return False
        document.stale = False
        return self._advance(document, self._check)

    def glance(self, document: Document, *, reload: bool = False) -> bool:
        """Takes in a change to a large program, and leaves the document stale. Returns False if it did nothing.

        Only the document's own text is read, unless its other files are to be read again too.
        """
        checked = document.checked
        if not document.stale or checked is None or not document.is_large:
            return False
        return self._advance(document, partial(self._glance, checked, reload))

    def uri_of(self, path: str) -> str:
        """In the client's own spelling, if the file is open."""
        opened = (document.uri for document in self.documents.values() if document.path == path)
        return next(opened, None) or _uri(path)

    def _advance(self, document: Document, check: Callable[[Document], Checked | None]) -> bool:
        before, document.problem = document.checked, None
        try:
            checked = check(document)
        except InputError as error:
            checked, document.problem = None, f"This file is not checked: {error}"
        except Exception as error:
            checked, document.problem = None, f"This text is not checked: {crash_report(error)}"
        if checked is before:
            document.edits.clear()
            return False
        document.advance(checked)
        return True

    def _check(self, document: Document) -> Checked | None:
        loaded = self._loader.load(self._parsed(document), folder=self.folder)
        if document.path and loaded.config.excludes(document.path):
            return None
        inputs = _inputs(loaded)
        if document.checked and _is_unchanged(document.checked, loaded, inputs):
            return document.checked
        analysis = analyse(loaded, document.checker).analysis
        return Checked(loaded, analysis, inputs, count_faults(analysis))

    def _glance(self, before: Checked, reload: bool, document: Document) -> Checked:
        root = self._parsed(document)
        if reload:
            loaded = self._loader.load(root, folder=self.folder)
            if _is_unchanged(before, loaded, _inputs(loaded)):
                return before
        elif root.source is before.loaded.program.root.source:
            return before
        else:
            loaded = evolve(before.loaded, program=evolve(before.loaded.program, root=root))
        analysis = glance(document.checker, before.analysis, loaded, document.edits)
        return Checked(loaded, analysis, None, count_faults(analysis))

    def _parsed(self, document: Document) -> File:
        """Every edited buffer is parsed first, since the document may read it."""
        for other in self.documents.values():
            if other.file is None and other.path:
                other.file = self._loader.set_buffer(other.path, other.buffer.text)
        if document.file is None:
            earlier = document.checked.loaded.program.root.source if document.checked else None
            document.file = File(None, parse_source(document.buffer.text, earlier))
        return document.file


@lru_cache(maxsize=4_096)
def _uri(path: str) -> str:
    return from_fs_path(path) or path


def path_of(uri: str) -> str | None:
    path = to_fs_path(uri)
    return absolute(path) if path else None


def _is_unchanged(checked: Checked, loaded: Loaded, inputs: object) -> bool:
    return checked.inputs == inputs and checked.loaded.watched == loaded.watched


def _inputs(loaded: Loaded) -> object:
    """Sources compare by identity, and the loader keeps one while its text stays the same."""
    programs = [program for program in (loaded.program, loaded.spec) if program]
    files = [([(file.path, file.source) for file in program.files], program.problems) for program in programs]
    return (
        files,
        loaded.config,
        loaded.program.options,
        loaded.libraries,
        loaded.project and (loaded.project.path, loaded.project.options),
    )

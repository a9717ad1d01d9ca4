"""A sample with the text of every file that it needs, so that it can be hashed, and judged on another machine."""

import os
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve, field, frozen

from dafny_binding.assessment.answers import dafny_in
from dafny_binding.assessment.samples import FileOrText, Sample
from dafny_binding.engine.files import Loading
from dafny_binding.engine.options import Toolchain
from dafny_binding.errors import InputError
from dafny_binding.sources.config import Config
from dafny_binding.sources.dafny_options import DafnyOptions
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.libraries import Library
from dafny_binding.sources.loader import Loaded, Loader, included_path
from dafny_binding.sources.paths import absolute, folder_of, shown_path
from dafny_binding.sources.patterns import relative
from dafny_binding.sources.project import DafnyProject
from dafny_binding.syntax import File, Problem, Program, Source, parse_source
from dafny_binding.syntax.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from dafny_binding.testcases.files import Examples

_INCLUDE = re.compile(r'include\s*+(?:@?"[^"\n]*+"|(?P<comment>/[/*]))')
_STANDARD = re.compile(r"\bStd\b")
_NO_INCLUDES = parse_source("")
_SURROGATE = re.compile("[\ud800-\udfff]")


class NoProgram(InputError):
    """The solution could be read, but there is no Dafny in it that can be judged."""


@frozen
class Text:
    """`path` is absolute, and only a name: nothing is read from it again. Text that came without a file has none."""

    path: str | None
    text: str = field(repr=False)

    def sha256(self) -> str:
        return sha256(self.text.encode()).hexdigest()


@frozen
class ProgramFiles:
    """A program's root, what it includes or takes from its project, what was missing, and Dafny's options."""

    root: Text
    others: tuple[Text, ...] = ()
    problems: tuple[Problem, ...] = ()
    options: DafnyOptions = field(factory=dict, hash=False)


@frozen(kw_only=True)
class Bundle:
    """Paths are reported from `base`. `folder` is where the solution's includes start.

    Of the `libraries`, only Dafny's own is taken for proved, since any other's manifest can be forged.
    """

    solution: ProgramFiles
    spec: ProgramFiles | None
    tests: Text | None
    tests_error: str | None
    extracted: bool
    config: Config
    project: DafnyProject | None
    folder: str | None
    base: str | None
    libraries: tuple[Library, ...] = ()

    def texts(self) -> Iterator[tuple[str, Text]]:
        """Every text with its role."""
        yield "solution", self.solution.root
        yield from ((self._role(text, "include"), text) for text in self.solution.others)
        if self.spec:
            yield "spec", self.spec.root
            yield from ((self._role(text, "spec-include"), text) for text in self.spec.others)
        if self.tests:
            yield "tests", self.tests

    def name(self, path: str | None) -> str | None:
        library = self._library_of(path)
        if path and library and library.is_standard:
            return f"<standard library>/{Path(path).name}"
        if path is None or self.base is None:
            return path
        below = path.removeprefix(self.base + os.sep)
        return relative(path, self.base) if below == path else below.replace(os.sep, "/")

    def identity(self) -> dict[str, Any]:
        """All that a result can depend on, wherever the data set is."""
        problems = [*self.solution.problems, *(self.spec.problems if self.spec else ())]
        return {
            "files": [(role, self.name(text.path), text.sha256()) for role, text in self.texts()],
            "problems": [(problem.start, problem.end) for problem in problems],
            "tests_error": self.tests_error,
            "extracted": self.extracted,
            "config": (self.config.trusted, self.config.seed, self.config.budget),
            "project": self.project and self.project.options,
            **({"options": self.solution.options} if self.solution.options else {}),
        }

    def _role(self, text: Text, usual: str) -> str:
        library = self._library_of(text.path)
        if library is None:
            return usual
        return "standard-library" if library.is_standard else "library"

    def _library_of(self, path: str | None) -> Library | None:
        return next((library for library in self.libraries if path and library.path == folder_of(path)), None)


class Packer:
    """Reads samples. Use it from one thread at a time."""

    def __init__(self, *, with_tests: bool, raw_answers: bool = True, toolchain: Toolchain | None = None) -> None:
        """The standard library is that of the `toolchain`, or else of the Dafny that is found."""
        self._with_tests, self._raw_answers = with_tests, raw_answers
        self._heads, self._loader = _HeadLoader(), Loading(str(toolchain.dafny.path) if toolchain else None).loader()

    def pack(self, sample: Sample) -> Bundle:
        """Raises `InputError` if the solution or the spec cannot be used."""
        if sample.solution is None:
            raise InputError(sample.error or "there is no solution")
        given = read_document(sample.solution)
        root = Text(given.path, _dafny(given, "the solution", NoProgram)) if self._raw_answers else given
        spec_path = sample.spec if isinstance(sample.spec, Path) else None
        head = File(root.path, _head(root.text))
        folder = _folder_for(head, sample.folder, spec_path)
        loaded, texts = self._load(head, root.text, spec_path, folder)
        spec = _files(loaded.spec, texts) if loaded.spec else None
        libraries, solution = loaded.libraries, _files(loaded.program, texts)
        if isinstance(sample.spec, str):
            text = _dafny(read_document(sample.spec), "the spec", InputError)
            inline, spec_texts = self._load(File(None, _head(text)), text, None, sample.folder)
            spec = _files(inline.program, spec_texts)
            libraries += inline.libraries
            solution = evolve(solution, options={**spec.options, **solution.options})
        tests, tests_error = None, None
        try:
            tests = _tests(sample.tests, root.path) if self._with_tests else None
        except InputError as error:
            tests_error = str(error)
        return Bundle(
            solution=solution,
            spec=spec,
            tests=tests,
            tests_error=tests_error,
            extracted=root != given,
            config=loaded.config,
            project=loaded.project and evolve(loaded.project, files=_used(loaded.project, loaded)),
            folder=loaded.folder,
            base=sample.folder,
            libraries=tuple(dict.fromkeys(evolve(one, is_proved=one.is_standard) for one in libraries)),
        )

    def _load(
        self, head: File, text: str, spec: Path | None, folder: str | None
    ) -> tuple[Loaded, Mapping[str | None, str]]:
        texts: dict[str | None, str] = {}
        self._heads.texts = texts
        loaded = self._heads.load(head, spec, folder)
        if loaded.project or loaded.config.libraries or any(map(_STANDARD.search, [text, *texts.values()])):
            # Which of these files a program needs depends on all of its text.
            loaded = self._loader.load(File(head.path, parse_source(text)), spec, folder)
            files = [*loaded.program.files, *(loaded.spec.files if loaded.spec else ())]
            texts = {file.path: file.source.text for file in files}
        return loaded, {**texts, head.path: text}


def unpack(bundle: Bundle) -> Loaded:
    """Parses a bundle. It reads no file."""
    own = bundle.solution.root
    parsed = {own: File(own.path, parse_source(own.text))}
    for role, text in bundle.texts():
        if role != "tests" and text not in parsed:
            # Most solutions start as a copy of their spec, and that part need not be parsed twice.
            model = parsed[own].source if role == "spec" and text.text != own.text else None
            parsed[text] = File(text.path, parse_source(text.text, model))

    def program(files: ProgramFiles, root: File) -> Program:
        return Program(root, tuple(parsed[text] for text in files.others), files.problems, files.options)

    solution = program(bundle.solution, parsed[bundle.solution.root])
    spec = None
    if bundle.spec:
        # A solution that hands its spec back unchanged is still not the spec itself.
        root = bundle.spec.root
        is_echo = root.path is None and root == bundle.solution.root
        spec = program(bundle.spec, File(None, parse_source(root.text)) if is_echo else parsed[root])
    return Loaded(solution, spec, bundle.config, bundle.project, frozenset(), bundle.folder, bundle.libraries)


def examples_of(bundle: Bundle) -> "Examples | None":
    """Raises `InputError` if the tests could not be read, or are malformed."""
    from dafny_binding.testcases.files import parse_examples

    if bundle.tests_error:
        raise InputError(bundle.tests_error)
    if bundle.tests is None:
        return None
    return parse_examples(bundle.tests.text, bundle.name(bundle.tests.path) or "tests")


class _HeadLoader(Loader):
    """Finds a program's files by parsing no further than their last `include`. The workers parse the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str | None, str] = {}

    def file(self, path: str | Path) -> File:
        key = absolute(path)
        text = self.texts[key] = read_text(key)
        return File(key, _head(text))


def _head(text: str) -> Source:
    end = max((len(text) if found["comment"] else found.end() for found in _INCLUDE.finditer(text)), default=0)
    return parse_source(text[:end]) if end else _NO_INCLUDES


def _dafny(given: Text, what: str, fault: type[InputError]) -> str:
    if len(given.text) > MAX_FILE_BYTES:
        raise fault(f"{what} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    program = dafny_in(given.text)
    if program is None and given.path:
        raise fault(f"{shown_path(given.path)}: there is no Dafny declaration in it")
    if program is None:
        start = " ".join(given.text[:60].split())
        raise fault(f'there is no Dafny declaration in the text of {what}, which starts "{start}"')
    return program


def read_document(document: FileOrText) -> Text:
    if isinstance(document, Path):
        return Text(absolute(document), read_text(document))
    # JSON can spell half of a surrogate pair, which no file can hold.
    return Text(None, document if document.isascii() else _SURROGATE.sub("\ufffd", document))


def _folder_for(head: File, folder: str | None, spec: Path | None) -> str | None:
    """Text that includes its spec names it as if the two stood side by side."""
    if head.path is None and spec is not None:
        beside = str(Path(absolute(spec)).parent)
        if any(included_path(written, beside) == absolute(spec) for _, _, written in head.includes()):
            return beside
        return folder or beside
    return folder


def _files(program: Program, texts: Mapping[str | None, str]) -> ProgramFiles:
    root, *others = [Text(file.path, texts[file.path]) for file in program.files]
    return ProgramFiles(root, tuple(others), program.problems, program.options)


def _used(project: DafnyProject, loaded: Loaded) -> tuple[str, ...]:
    paths = {file.path for file in (*loaded.program.files, *(loaded.spec.files if loaded.spec else ()))}
    return tuple(path for path in project.files if path in paths)


def _tests(given: FileOrText | None, solution: str | None) -> Text | None:
    if given is None and solution:
        from dafny_binding.testcases.files import sibling_examples

        sibling = sibling_examples(solution)
        given = Path(sibling) if sibling else None
    return None if given is None else read_document(given)

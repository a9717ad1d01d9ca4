"""One run of Dafny for all the files of a project that are to be verified, so that it is resolved once."""

from collections.abc import Sequence
from contextlib import suppress

from attrs import evolve

from dafny_binding import verifier
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.options import Options
from dafny_binding.engine.submission import request_for
from dafny_binding.engine.toolchain import verifier_for
from dafny_binding.errors import InputError
from dafny_binding.semantics.world import World
from dafny_binding.sources.loader import Loader


def project_results(loader: Loader, paths: Sequence[str], options: Options) -> dict[str, verifier.Result]:
    """Dafny's result for each file that could share a run. The others need runs of their own."""
    projects: dict[str, dict[str, verifier.Request]] = {}
    for path in paths:
        with suppress(InputError):  # It is reported when the file is checked.
            loaded = loader.load(path) if loader.is_in_project(path) else None
            # A solution is merged with its spec, so that other files would see two texts of it.
            if loaded and loaded.project and loaded.spec is None and not loaded.program.root.source.faults:
                request = request_for(loaded, Analysis(World(loaded.program), [], []), options)
                projects.setdefault(loaded.project.path, {})[path] = request
    results: dict[str, verifier.Result] = {}
    for requests in projects.values():
        if len(requests) > 1:
            shared = verifier_for(options).verify_each(_with_one_program(list(requests.values())))
            # A file that does not resolve must not cost those that do not need it their verdicts.
            results |= {path: result for path, result in zip(requests, shared, strict=True) if _has_verdicts(result)}
    return results


def _with_one_program(requests: list[verifier.Request]) -> list[verifier.Request]:
    """A request has only what its file needs. These each have what any of them needs."""
    sources = {source.path: source for request in requests for source in (*request.files, request.root)}
    options = {name: value for request in requests for name, value in request.options.items()}
    widened = []
    for request in requests:
        assert request.project is not None
        others = tuple(source for path, source in sources.items() if path != request.root.path)
        widened.append(evolve(request, files=others, project=evolve(request.project, files=others), options=options))
    return widened


def _has_verdicts(result: verifier.Result) -> bool:
    return result.finished or result.verdict == "timeout"

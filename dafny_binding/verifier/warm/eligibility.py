"""Which requests a warm Dafny answers as the command would, and the command line of that Dafny."""

import re

from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.judgement import may_skip_proofs
from dafny_binding.verifier.options import Invocation
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.staging import Stage

# The protocol is Dafny's own and has no version, so it is spoken only to releases that were recorded.
_RECORDED_VERSIONS = frozenset({(4, 11, 0)})

# The server repeats every status at each step of each proof. Beyond this many, that can cost more than a start.
_MOST_DECLARATIONS = 300

_DIFFERENT_OPTIONS = frozenset(
    {
        # The server forgets these warnings when another proof of the same declaration starts.
        *("warn-contradictory-assumptions", "warn-redundant-assumptions"),
        # Only the command warns of these.
        *("unicode-char", "library"),
        # These load code, or change the solver, in ways that no recording shows.
        *("plugin", "prelude", "solver-plugin", "solver-option"),
    }
)
# These make members that stand nowhere in the text, or at the place of another, and the server knows only places.
_GENERATED_MEMBERS = re.compile(r"\b(iterator|refines|autocontracts|AutoContracts)\b")
_INCLUDE = re.compile(r'\binclude\s*["@/]')


class NeedsCommand(Exception):
    """Says why only the command can answer this request."""


def check_version(dafny: Dafny) -> None:
    if dafny.version not in _RECORDED_VERSIONS:
        raise NeedsCommand(f"the server of {dafny} was not recorded")


def check_request(request: Request, staged: Stage, plan: Invocation) -> None:
    """Raises `NeedsCommand` unless a warm Dafny can be tried."""
    program = staged.program()
    if not program <= staged.files.keys():
        raise NeedsCommand("an included file is not part of the request")
    sources = [staged.files[name].source for name in program]
    if len(staged.roots) > 1 or (request.verify_includes and (len(program) > 1 or _INCLUDE.search(request.root.text))):
        raise NeedsCommand("other files must be verified too")
    if any(may_skip_proofs(source.text) for source in sources):
        raise NeedsCommand("an attribute may turn proofs off")
    if _GENERATED_MEMBERS.search(request.root.text):
        raise NeedsCommand("Dafny generates members for it")
    if not 0 < len(request.root.declarations) <= _MOST_DECLARATIONS:
        raise NeedsCommand(f"it does not name from 1 to {_MOST_DECLARATIONS} declarations")
    for name in sorted(_DIFFERENT_OPTIONS & plan.chosen.keys()):
        is_default = list(plan.chosen[name]) in ([], [f"--{name}={'true' if name == 'unicode-char' else 'false'}"])
        if not is_default:
            raise NeedsCommand(f"the server does not treat `{name}` as the command does")


def server_command(dafny: Dafny, plan: Invocation) -> tuple[str, ...]:
    """Requests with the same command can share a server."""
    options = [argument for name in sorted(plan.chosen) for argument in plan.chosen[name]]
    # No text has the same name twice, so only the standard library could be found in the caches again.
    caching = "true" if "--standard-libraries=true" in options else "false"
    return (
        *dafny.command,
        *("server", "--verify-on", "Never"),
        # Only the status "running", which throttling skips, tells a proof from nothing to prove.
        "--update-throttling=0",
        f"--use-caching={caching}",
        # Else every start leaves a log among Dafny's own files.
        "--log-location=.",
        *options,
    )

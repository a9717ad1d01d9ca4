"""`dafny-binding doctor`: says which Dafny and solver are used, shows that they work, and lists what is missing."""

import argparse
from importlib.util import find_spec

from dafny_binding.engine.toolchain import Dafny, DafnyUnavailable, find_dafny, self_test
from dafny_binding.generate.translation import prerequisites


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dafny", metavar="PATH", help="the Dafny to examine (default: $DAFNY, or search for one)")


def run(args: argparse.Namespace) -> int:
    """Returns 0 if Dafny verifies as it should, and 1 if something needs mending. Only `generate` needs the rest."""
    dafny = None
    try:
        dafny = find_dafny(args.dafny)
    except DafnyUnavailable as problem:
        _say("Dafny", str(problem))
        healthy = False
    else:
        _say("Dafny", f"{'.'.join(map(str, dafny.version))} at {dafny.path}, from {dafny.origin}")
        if dafny.legacy:
            _say("", "This version cannot read Dafny 4 syntax. See https://github.com/dafny-lang/dafny/releases.")
        healthy = _try_sample(dafny)
    _for_generate(dafny)
    print("\nVerification works." if healthy else "\nVerification does not work. The checks that need no Dafny do.")
    return 0 if healthy else 1


def _try_sample(dafny: Dafny) -> bool:
    result = self_test(dafny)
    healthy = result.works
    if result.solver:
        _say("Solver", result.solver)
    elif healthy:
        _say("Solver", "Dafny has one of its own, neither beside it nor on PATH")
    else:
        _say("Solver", "There is no Z3 beside Dafny or on PATH. `dotnet tool install` does not bring one.")

    if healthy:
        _say("Sample", f"a true contract was proved and a false one was not, in {result.seconds:.1f} s")
    elif result.finished:
        _say("Sample", f"`Right` should be proved and `Wrong` should fail, but: {result.reason}")
        _say("", "Use a Dafny release archive with the Z3 that it includes.")
    else:
        _say("Sample", result.reason)
    return healthy


def _for_generate(dafny: Dafny | None) -> None:
    print("\nFor `generate`:")
    has_client = find_spec("openai") is not None
    _say("Models", "`openai` is installed" if has_client else "missing `openai`: in a clone, pip install '.[models]'")
    if dafny is None:
        _say("Targets", "missing Dafny, which translates to Rust and Python")
        return
    for topic, needs in (("Rust", prerequisites("rust", dafny)), ("Python", prerequisites("python", dafny))):
        for index, need in enumerate(needs):
            _say("" if index else topic, f"{need.state} {need.name}: {need.detail}")


def _say(topic: str, text: str) -> None:
    print(f"{topic:8}{text}", flush=True)

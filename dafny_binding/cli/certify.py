"""`dafny-binding certify`: writes a certificate, or tells whether one still holds."""

import argparse
import json
from pathlib import Path

from attrs import evolve

from dafny_binding.assessment import certificate
from dafny_binding.assessment.policy import Policy
from dafny_binding.assessment.samples import Sample
from dafny_binding.cli import arguments
from dafny_binding.cli.terminal import CLEAN, FINDINGS, complain, say
from dafny_binding.engine.files import absolute, write_atomically
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT, Options
from dafny_binding.engine.toolchain import find_toolchain
from dafny_binding.errors import InputError
from dafny_binding.phrases import printable

_ONLY_FOR_WRITING = ("spec", "tests", "entry", "out", "static", "behaviour", "seed", "budget")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the solution; with --check, the certificate")
    add("--spec", metavar="FILE", help="the spec to bind to (default: a configured pattern, or NAME.spec.dfy)")
    add("--tests", metavar="FILE", help="a .jsonl of tests or a .dfy of fixtures (default: NAME.tests.jsonl)")
    add("--entry", metavar="NAME", help="the routine that is asked for (default: the spec's holes, or what is tested)")
    add("--out", metavar="FILE", help="where to write the certificate (default: NAME.cert.json)")
    add("--behaviour", choices=("tight", "loose", "unrefuted"), help="the least that C must give (default: tight)")
    add("--static", action="store_true", default=None, help="certify A and B, and state that C was not run")
    add("--check", action="store_true", help="compare a certificate's hashes, and measure every surface again")
    add("--hashes-only", action="store_true", help="with --check, run nothing, and take the verdicts on trust")
    arguments.add_search_arguments(parser)
    arguments.add_dafny_arguments(parser)
    add("--time-limit", type=arguments.positive_number, metavar="SECONDS", help="for all surfaces (default: 300)")


def run(args: argparse.Namespace) -> int:
    if args.check:
        if given := [name for name in _ONLY_FOR_WRITING if getattr(args, name) is not None]:
            raise InputError(f"--check takes its files and options from the certificate; leave out --{given[0]}")
        return _check(args)
    if args.hashes_only:
        raise InputError("--hashes-only goes with --check")
    if args.static and (args.tests or args.behaviour):
        raise InputError("--static runs no contract and no test; leave out --static, or --tests and --behaviour")
    return _write(args)


def _write(args: argparse.Namespace) -> int:
    solution = Path(args.file)
    out = Path(args.out) if args.out else solution.parent / f"{solution.stem}.cert.json"
    spec, tests = (Path(path) if path else None for path in (args.spec, args.tests))
    if out.suffix.lower() != ".json" or absolute(out) in [absolute(path) for path in (solution, spec, tests) if path]:
        raise InputError(f"{out}: a certificate needs a .json file of its own")
    policy = Policy(behaviour=None if args.static else args.behaviour or "tight")
    options = Options(
        toolchain=find_toolchain(args.dafny),
        static=bool(args.static),
        seed=args.seed,
        budget=args.budget,
        time_limit=args.time_limit or DEFAULT_TIME_LIMIT,
        trust_project=args.trust_project,
    )
    sample = Sample(solution=solution, spec=spec, tests=tests, folder=str(Path(absolute(out)).parent))
    attempt = certificate.certify(certificate.Submission(sample, policy, options, args.entry))
    if attempt.certificate is None:
        if attempt.result.error and attempt.result.verifier != "timeout":
            raise InputError(f"{solution} is not certified: {attempt.result.error}")
        _say(f"{solution} is not certified.", attempt.failures)
        if out.exists():
            complain(f"{out} is from an earlier run, and was left as it is")
        return FINDINGS
    write_atomically(out, json.dumps(attempt.certificate, indent=2).encode() + b"\n")
    assumed = [assumption["message"] for assumption in attempt.certificate["assumptions"]]
    _say(f"{solution} is certified in {out}: {policy}. It assumes:", assumed)
    return CLEAN


def _check(args: argparse.Namespace) -> int:
    stated, claim = certificate.read_certificate(Path(args.file))
    faults, notes = certificate.changed_inputs(stated, claim), list[str]()
    if not faults and not args.hashes_only:
        limit, toolchain = args.time_limit or claim.options.time_limit, find_toolchain(args.dafny)
        options = evolve(claim.options, toolchain=toolchain, time_limit=limit, trust_project=args.trust_project)
        claim = evolve(claim, options=options)
        comparison = certificate.compare(stated, claim)
        faults, notes = comparison.faults, comparison.notes
    tools = certificate.changed_tools(stated, claim)
    if faults:
        _say(f"{args.file} does not hold.", faults + tools)
        return FINDINGS
    if args.hashes_only:
        _say(f"The files of {args.file} are unchanged. Its verdicts were not measured again.", tools)
    else:
        # A certificate can be edited into a true one about less, so the reader is shown what it is about.
        files = {file["role"]: file["path"] for file in stated["files"]}
        about = [f"{role}: {files.get(role, 'none')}" for role in ("solution", "spec", "tests")]
        if claim.entry:
            about.append(f"entry: {claim.entry}")
        _say(f"{args.file} holds: {claim.policy}.", about + notes + tools)
    return CLEAN


def _say(headline: str, details: list[str]) -> None:
    say(printable(headline), *[f"- {printable(detail)}" for detail in details])

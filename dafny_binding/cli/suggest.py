"""`dafny-binding suggest`: `ensures` clauses for the components of one file that are unbound or weak."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any

from dafny_binding.cli import arguments
from dafny_binding.cli.terminal import CLEAN, COULD_NOT_RUN, FINDINGS, Painter, complain, say
from dafny_binding.engine.advice import Application, ComponentAdvice, Suggestion, advise_file, application, clause_texts
from dafny_binding.engine.files import Loaded, patch_bytes, patch_text, read_decoded, write_changes
from dafny_binding.engine.options import Options
from dafny_binding.engine.surfaces import tests_for
from dafny_binding.errors import InputError
from dafny_binding.phrases import counted, printable

_SCHEMA = 1
_SHOWN = 3
_STYLES = {"verified": "green", "tested": "cyan", "types-only": "dim"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE", help="a Dafny file")
    add("--spec", metavar="FILE", help="the spec to bind to (default: a configured pattern, or NAME.spec.dfy)")
    add("--tests", metavar="FILE", help="a .jsonl of tests or a .dfy of fixtures (default: NAME.tests.jsonl)")
    add("--verify", action="store_true", help="ask Dafny to prove the best clauses")
    add("--format", choices=("text", "json"), default="text", help="(default: text)")
    add("--diff", action="store_true", help="show what --apply would write")
    add("--apply", action="store_true", help="add the best clauses to the file, if they are tested or verified")
    arguments.add_search_arguments(parser)
    arguments.add_dafny_arguments(parser)
    arguments.add_language_argument(parser)
    add(
        "--time-limit", type=arguments.positive_number, default=120, metavar="SECONDS", help="for Dafny, on each clause"
    )


def run(args: argparse.Namespace) -> int:
    """The status is 1 if a body breaks a clause of its paired spec."""
    decoded, loader = read_decoded(args.path), arguments.loading(args).loader()
    loaded = loader.load(loader.set_buffer(args.path, decoded.text), args.spec)
    tests, options = tests_for(args.path, args.tests)(), _options(args)
    found = advise_file(loaded, tests, options)
    applied = application(loaded, tests, options, found) if args.apply or args.diff else Application()
    advised, problems = found.components, dict.fromkeys([*found.errors, *applied.errors])
    diff = patch_text(args.path, decoded, applied.changes) if args.diff else None
    if args.apply:
        write_changes(args.path, decoded, applied.changes)
    if args.format == "json":
        print(json.dumps(_document(advised, applied if args.apply else None, diff), indent=2))
    elif diff is not None:
        _print_patch(diff, patch_bytes(args.path, decoded, applied.changes))
    elif not args.apply and (advised or not problems):
        _print_advice(args.path, advised)
    for remark in [*_remarks(args, loaded, advised, applied), *problems]:
        complain(remark)
    has_bug = any(suggestion.counterexample for entry in advised for suggestion in entry.advice.suggestions)
    return COULD_NOT_RUN if problems else FINDINGS if has_bug else CLEAN


def _options(args: argparse.Namespace) -> Options:
    options = Options(seed=args.seed, budget=args.budget)
    try:
        return arguments.with_dafny(options, args) if args.verify else options
    except InputError as problem:
        raise InputError(f"{problem} Without --verify, clauses are still tested.") from None


def _document(advised: Sequence[ComponentAdvice], applied: Application | None, diff: str | None) -> dict[str, Any]:
    suggestions = [
        _entry(suggestion) | {"line": entry.line, "together": suggestion in entry.advice.together}
        for entry in advised
        for suggestion in dict.fromkeys([*entry.advice.suggestions, *entry.advice.together])
    ]
    refuted = [_entry(entry.advice.refuted) | {"line": entry.line} for entry in advised if entry.advice.refuted]
    document: dict[str, Any] = {"schema": _SCHEMA, "suggestions": suggestions, "refuted": refuted}
    document |= {"applied": list(map(_entry, applied.added))} if applied else {}
    return document | ({} if diff is None else {"diff": diff})


def _entry(suggestion: Suggestion) -> dict[str, Any]:
    optional = {key: getattr(suggestion, key) for key in ("needs", "counterexample", "instead_of", "unproved")}
    return {
        "component": suggestion.component,
        "ensures": suggestion.ensures,
        "evidence": suggestion.evidence,
        "support": suggestion.support,
        **{key: value for key, value in optional.items() if value},
    }


def _print_patch(diff: str, patch: bytes) -> None:
    """A patch must keep the file's own bytes, and a terminal must not be given its control characters."""
    if sys.stdout.isatty():
        paint = Painter(sys.stdout)
        for line in diff.replace("\r\n", "\n").replace("\r", "\n").split("\n")[:-1]:
            style = {"+": "green", "-": "red", "@": "dim"}.get(line[:1])
            print(paint(style, printable(line)) if style else printable(line))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(patch)


def _print_advice(path: str, advised: Sequence[ComponentAdvice]) -> None:
    paint = Painter(sys.stdout)
    for entry in advised:
        advice = entry.advice
        say(f"{printable(path)}:{entry.line}: {paint('bold', advice.component)}")
        if advice.refuted:
            say(f"  {paint('red', printable(f'The body breaks the likeliest clause, `{advice.refuted.ensures}`'))}")
            say(f"      {printable(advice.refuted.counterexample or '')}")
        for suggestion in dict.fromkeys([*advice.suggestions[:_SHOWN], *advice.together]):
            for text in clause_texts((suggestion,)):
                say(f"  ensures {printable(text)}")
            style = "red" if suggestion.counterexample else _STYLES[suggestion.evidence]
            say(f"      {paint(style, printable(suggestion.support))}")
        if advice.together:
            say(f"  Best together: {printable(' and '.join(f'`{s.ensures}`' for s in advice.together))}")
        if not (advice.suggestions or advice.refuted):
            say(f"  {_nothing_fits(entry)}")
        say()
    if not advised:
        say(f"{printable(path)}: no component is unbound or weak.")


def _nothing_fits(entry: ComponentAdvice) -> str:
    if entry.obstacle:
        return f"No clause was looked for, since {entry.obstacle}."
    return "No function of the spec describes it. Write a predicate over its inputs and outputs, and run this again."


def _remarks(
    args: argparse.Namespace, loaded: Loaded, advised: Sequence[ComponentAdvice], applied: Application
) -> list[str]:
    """For standard error: what was written, what was not, and what may have kept a clause from being found."""
    programs = filter(None, (loaded.program, loaded.spec))
    is_broken = any(p.problems or any(file.source.faults for file in p.files) for p in programs)
    remarks = [f"not all of the program could be read; `dafny-binding check {args.path}` says why"] * is_broken
    if not (args.apply or args.diff):
        return remarks
    changed = {suggestion.component for suggestion in applied.added}
    for entry in advised:
        if entry.advice.component not in changed:
            remarks.append(f"{entry.advice.component} is left as it is: {_why_left(entry)}")
    if args.apply:
        remarks += [f"{s.component}: added `ensures {s.ensures}` ({s.support})" for s in applied.added]
        remarks.append(f"{args.path}: {counted(len(applied.added), 'clause')} added")
    return remarks


def _why_left(entry: ComponentAdvice) -> str:
    suggestions = entry.advice.suggestions
    if broken := next((suggestion for suggestion in suggestions if suggestion.counterexample), None):
        return f"the body breaks the spec's `ensures {broken.ensures}`: {broken.counterexample}"
    if entry.advice.refuted:
        return f"the body breaks `ensures {entry.advice.refuted.ensures}`: {entry.advice.refuted.counterexample}"
    if entry.advice.is_in_doubt:
        return f"`{suggestions[0].instead_of}` looked likelier and does not hold, so the choice is yours"
    if suggestions and suggestions[0].unproved and not entry.optional:
        return f"Dafny did not prove `ensures {suggestions[0].ensures}`, which may need an invariant or a lemma"
    if entry.optional:
        return "its contract allows several outputs, which may be intended"
    return "its best clauses are neither tested nor verified" if suggestions else entry.obstacle or "no clause fits"

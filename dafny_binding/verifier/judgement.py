"""Turns a run into a result. The exit status alone will not do: 4 is not always a rejection, nor 0 a proof."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from attrs import evolve

from dafny_binding.verifier import legacy, modern
from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.messages import Locate, Summary, own_lines, read_messages, read_summary
from dafny_binding.verifier.processes import Completed
from dafny_binding.verifier.result import Message, Outcome, Proof, Result, RunVerdict, worst

UNFINISHED = "Dafny did not finish within the time limit."

_HOW_TO_GET_Z3 = "Put `z3` on PATH, or use a Dafny release archive, which includes it."

_NO_SOLVER = re.compile(r"Z3 (is )?not found|ProverException: Cannot find")
_CRASH = re.compile(
    r"Unhandled exception|\[ERROR\] FATAL UNHANDLED|Encountered internal|(Dafny encountered an i|I)nternal error",
    re.IGNORECASE,
)
_SKIPPED = re.compile(r"@VerifyOnly|\{:only\b|\{:verify false\}")
# A comment can stand before the name of an attribute, and it starts with a slash.
_SKIPPING_ATTRIBUTE = re.compile(r"\{:\s*(only\b|verify\b|ignore\b|inline\b|/)|@\s*Verify")
_ONLY_WARNINGS = "Compilation failed because warnings were found"

# Before this version a proof that ran out of time can read as an ordinary failure, and only its duration tells.
_REPORTS_TIMEOUTS = (4, 8)
# Z3 has been seen to give up at 87% of the limit, as Dafny measures it.
_NEARLY_ALL = 0.8


def judge(dafny: Dafny, run: Completed, locate: Locate, *, proof_seconds: int, may_skip: bool = False) -> Result:
    """`may_skip` says that the program has an attribute that can turn proofs off."""
    lines = own_lines(run.output)
    messages = read_messages(lines, locate)
    summary = read_summary(lines)
    rows = list(legacy.read_proofs(lines) if dafny.legacy else modern.read_proofs(run.log or "", messages))
    if proof_seconds and dafny.version < _REPORTS_TIMEOUTS:
        rows = [(_or_timeout(proof, seconds / proof_seconds), seconds) for proof, seconds in rows]
    if summary is not None and summary.exhausted and not summary.errors and not summary.undecided:
        rows = [(_or_timeout(proof, 1), seconds) for proof, seconds in rows]
    proofs = _merge(proof for proof, _ in rows)

    errors = [message for message in messages if message.severity == "error"]
    stopped = _why_stopped(dafny, run, lines, errors, summary) or _why_doubtful(run, lines, errors, summary, proofs)
    skipped = any(map(warns_of_skipping, messages))
    if stopped:
        # Another obligation of a declaration may have been still to come, unless Dafny had gone on to the next.
        known = [proof for proof in proofs if proof.outcome is not Outcome.PROVED]
        if run.status is None and not any(map(_CRASH.match, lines)):
            passed = (
                legacy.decided([proof for proof, _ in rows]) if dafny.legacy else modern.read_decided(lines, locate)
            )
            known += [proof for proof in passed if proof.outcome is not Outcome.PROVED or not (skipped or may_skip)]
        proofs = _merge(known)
    verdict, reason = stopped or conclusion(proofs, skipped=skipped)
    return Result(verdict, reason, messages, proofs, finished=not stopped, skipped=skipped, output=run.output)


def warns_of_skipping(message: Message) -> bool:
    return message.severity == "warning" and bool(_SKIPPED.search(message.text))


def may_skip_proofs(text: str) -> bool:
    """Whether the text may have an attribute that turns proofs off. A comment that looks like one counts too."""
    return bool(_SKIPPING_ATTRIBUTE.search(text))


def unresolved(first_error: Message) -> tuple[RunVerdict, str]:
    return RunVerdict.REJECTED, f"Dafny could not parse or resolve the program: {first_error.text}"


def _or_timeout(proof: Proof, share_of_limit: float) -> Proof:
    timed_out = proof.outcome is Outcome.FAILED and share_of_limit >= _NEARLY_ALL
    return evolve(proof, outcome=Outcome.TIMEOUT) if timed_out else proof


def _merge(proofs: Iterable[Proof]) -> tuple[Proof, ...]:
    outcomes = defaultdict(list)
    for proof in proofs:
        outcomes[proof.name, proof.abridged].append(proof.outcome)
    return tuple(Proof(name, worst(found), abridged) for (name, abridged), found in sorted(outcomes.items()))


def _why_stopped(
    dafny: Dafny, run: Completed, lines: Sequence[str], errors: Sequence[Message], summary: Summary | None
) -> tuple[RunVerdict, str] | None:
    """The verdict of a run that did not get to the end of verification."""
    if run.status is None:
        hangs = not dafny.legacy and dafny.version < (4, 4) and not run.output.strip()
        hint = f" {dafny} also hangs like this when it cannot find Z3." if hangs else ""
        return RunVerdict.TIMEOUT, UNFINISHED + hint
    if any(error.place is None and _NO_SOLVER.match(error.text) for error in errors):
        return RunVerdict.ERROR, f"Dafny cannot find its solver, Z3. {_HOW_TO_GET_Z3}"
    crash = next((text for text in (*(error.text for error in errors), *lines) if _CRASH.match(text)), None)
    if crash:
        return RunVerdict.ERROR, f"Dafny or its solver crashed: {crash[:200]}"
    if summary is not None and run.status in (0, 2, 4):
        return None
    if run.status in (1, 2) and (placed := [error for error in errors if error.place]):
        return unresolved(placed[0])
    words = errors[0].text if errors else next((line for line in reversed(lines) if line.strip()), "it printed nothing")
    return RunVerdict.ERROR, f"Dafny ended with status {run.status} and no verdict: {words.strip()[:200]}"


def _why_doubtful(
    run: Completed, lines: Sequence[str], errors: Sequence[Message], summary: Summary | None, proofs: Sequence[Proof]
) -> tuple[RunVerdict, str] | None:
    """The verdict of a run whose status, summary, messages and proofs do not tell one story."""
    assert summary is not None
    faults = summary.errors + summary.exhausted + summary.undecided
    if summary.undecided and not summary.errors:
        return RunVerdict.ERROR, "The solver failed or gave no answer."
    if sum(not error.text.startswith(("Verification ", "Timed out ")) for error in errors) > faults:
        # After a fault in the solver, Dafny reports it, leaves the remaining proofs and still prints a summary.
        verdict = RunVerdict.REJECTED if summary.errors else RunVerdict.ERROR
        return verdict, f"Dafny did not attempt every proof: {errors[-1].text[:200]}"
    succeeded = run.status == 0 or (run.status == 2 and any(line.startswith(_ONLY_WARNINGS) for line in lines))
    all_proved = all(proof.outcome is Outcome.PROVED for proof in proofs)
    if not (succeeded == all_proved == (faults == 0)) or (summary.verified and not proofs):
        return RunVerdict.ERROR, f"Dafny's status ({run.status}), its summary and its list of proofs do not agree."
    return None


def conclusion(proofs: Sequence[Proof], *, skipped: bool) -> tuple[RunVerdict, str]:
    for outcome, verdict, words in (
        (Outcome.FAILED, RunVerdict.REJECTED, "Dafny could not prove"),
        (Outcome.TIMEOUT, RunVerdict.TIMEOUT, "Dafny ran out of time or resources on"),
        (Outcome.NOT_CHECKED, RunVerdict.ERROR, "The solver gave no answer on"),
    ):
        if names := [f"`{proof.name}`" for proof in proofs if proof.outcome is outcome]:
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            return verdict, f"{words} {', '.join(names[:3])}{more}."
    if skipped:
        return RunVerdict.ACCEPTED, "Dafny accepted the program, but an attribute turned some proofs off."
    return RunVerdict.ACCEPTED, "Dafny accepted the program." if proofs else "Dafny found nothing to prove."

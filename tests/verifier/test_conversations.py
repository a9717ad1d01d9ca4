"""Every recorded conversation with `dafny server`, against the command's recorded run on the same input."""

import json
from pathlib import Path
from urllib.parse import unquote

import pytest
from attrs import evolve

from dafny_binding.verifier import Outcome, Request, SourceFile
from dafny_binding.verifier.options import invocation
from dafny_binding.verifier.presentation import shown
from dafny_binding.verifier.staging import Stage, StagedFile, stage
from dafny_binding.verifier.warm.eligibility import NeedsCommand, check_request
from dafny_binding.verifier.warm.transcript import Transcript
from tests.verifier.support import declared, source
from tests.verifier.test_recorded import ALL_RUNS, DATA, INPUTS, dafny_of, replay

LINES = (DATA / "server.jsonl").read_text(encoding="utf-8").splitlines()
CONVERSATIONS = {conversation["name"]: conversation["messages"] for conversation in map(json.loads, LINES)}
COMMAND_RUNS = {run["name"]: run for run in ALL_RUNS if run["version"] == "4.11.0"}

# For each text in turn: the command's run on it, or its verdict where there is none. None was never decided.
EXPECTED = {
    "one-after-another": [
        *("accepted", "mixed", "warnings", "parse-error", "type-error", "empty", NeedsCommand, NeedsCommand),
        *("failed-lemma", "ill-formed", "include-good", "include-bad", "include-missing", "odd-name", "=rejected"),
    ],
    "edits": ["=accepted", "=rejected", "=accepted", "=accepted", "=rejected", "=accepted", "=rejected", "=rejected"],
    "quick-edits": ["=accepted", None, None, None, None, None, "=rejected"],
    "on-request": ["=rejected"],
    "unsaved-include": ["=accepted", "=accepted", "=accepted"],
    "closed-while-busy": [None, "accepted"],
    "included-too": ["include-good"],
    "project": ["project-one-file"],
    "std": ["=accepted"],
    "timeout": ["timeout"],
    "out-of-resource": ["out-of-resource"],
    "no-solver": [NeedsCommand],
    "solver-dies": [NeedsCommand],
}


def transcripts(name):
    """For each text that was opened or changed, a new transcript, and all that Dafny said afterwards."""
    for index, entry in enumerate(CONVERSATIONS[name]):
        if entry["message"].get("method") in ("textDocument/didOpen", "textDocument/didChange"):
            params = entry["message"]["params"]
            document = params["textDocument"]
            text = document["text"] if "text" in document else params["contentChanges"][0]["text"]
            path = Path(unquote(document["uri"]).removeprefix("file:///home/user/demo/"))
            root = StagedFile(SourceFile(path, text, declarations=declared(text)), ())
            staged = Stage(INPUTS | {path.name: root}, (path.name,))
            later = [each["message"] for each in CONVERSATIONS[name][index:] if each["from"] == "dafny"]
            yield Transcript(document["uri"], document["version"], staged), [m for m in later if "method" in m]


def first_decision(transcript, notifications):
    try:
        for notification in notifications:
            transcript.hear(notification)
            if transcript.decided:
                return transcript.result()
    except NeedsCommand:
        return NeedsCommand
    return None


def said(result):
    def anywhere(place):
        return place.path, place.line, place.column

    messages = shown(result.messages, Request(SourceFile(None, ""), verify_includes=True))
    return [(m.severity, anywhere(m.place), m.text, [(anywhere(r.place), r.text) for r in m.related]) for m in messages]


def test_every_conversation_is_replayed():
    assert EXPECTED.keys() == CONVERSATIONS.keys()


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_the_server_says_what_the_command_says(name):
    for (transcript, notifications), expected in zip(transcripts(name), EXPECTED[name], strict=True):
        warm = first_decision(transcript, notifications)
        if expected in (None, NeedsCommand):
            assert warm is expected
        elif expected.startswith("="):
            assert warm.verdict == expected[1:]
        else:
            cold = replay(COMMAND_RUNS[expected])
            assert (warm.verdict, warm.finished, said(warm)) == (cold.verdict, cold.finished, said(cold))
            assert set(warm.proofs) <= set(cold.proofs)
            # These recordings are throttled, so a quick proof can miss the status that tells it from nothing to prove.
            assert {proof.outcome for proof in set(cold.proofs) - set(warm.proofs)} <= {Outcome.PROVED}
            assert warm.reason == cold.reason or warm.verdict == "accepted"


@pytest.mark.parametrize("name", ["one-after-another", "edits", "on-request", "timeout", "out-of-resource"])
def test_no_early_outcome_is_taken_back(name):
    early = 0
    for (transcript, notifications), expected in zip(transcripts(name), EXPECTED[name], strict=True):
        seen = set()
        while expected is not NeedsCommand and not transcript.decided:
            seen.update(transcript.result().proofs)
            transcript.hear(notifications.pop(0))
        assert all(transcript.result().outcome(proof.name) is proof.outcome for proof in seen)
        early += len(seen)
    assert early or name == "out-of-resource"


def test_the_places_that_we_ask_for_are_the_recorded_ones():
    ((transcript, notifications),) = transcripts("on-request")
    while not transcript.resolved:
        transcript.hear(notifications.pop(0))
    asked = [entry["message"] for entry in CONVERSATIONS["on-request"] if entry["from"] == "client"]
    places = [tuple(each["params"]["position"].values()) for each in asked if each["method"].endswith("verifySymbol")]
    assert transcript.order(["Other"]) == places[:2]


def test_a_close_is_confirmed():
    transcript, notifications = next(transcripts("closed-while-busy"))
    states = []
    for notification in notifications:
        transcript.hear(notification)
        states.append(transcript.closed)
    assert notifications[states.index(True)]["params"]["status"] == "Parsing"
    assert (transcript.result().outcome("Quick"), transcript.result().outcome("Hard")) == ("proved", "not-checked")


def test_a_timeout_in_a_module_has_the_commands_full_name():
    ((transcript, notifications),) = transcripts("timeout")
    transcript._names = {offset: f"A.{name}" for offset, name in transcript._names.items()}
    result = first_decision(transcript, notifications)
    assert result.messages[0].text.startswith("Verification of 'A.Hard' timed out")
    assert result.outcome("A.Hard") is Outcome.TIMEOUT


@pytest.mark.parametrize("file", ["only.dfy", "verify_false.dfy", "includes/good.dfy", "includes/missing.dfy"])
def test_what_misled_in_the_recordings_is_never_sent(file):
    def read(name):
        text = (DATA / "inputs" / name).read_text(encoding="utf-8")
        return evolve(source(DATA / "inputs" / name, text), declarations=declared(text))

    request = Request(read(file), (read("includes/lib/spec.dfy"),), verify_includes="good" in file)
    staged = stage(request)
    with pytest.raises(NeedsCommand):
        check_request(request, staged, invocation(dafny_of("4.11.0"), request, staged.roots))

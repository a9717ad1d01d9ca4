"""A `Verifier` against the stand-in: it gives the command's results, and knows when only the command can."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from attrs import evolve

from dafny_binding.verifier import Outcome, Project, Request, RunVerdict, Verifier, verify
from dafny_binding.verifier.warm import conversation
from tests.verifier.support import source

pytestmark = pytest.mark.usefixtures("scratch")

GOOD, BAD, HARD = "lemma Good() {}\n", "lemma Bad() ensures false {}\n", "lemma Hard() {}\n"
FOLDER = Path("/project").absolute()


def request(text, *files, **settings):
    others = tuple(source(FOLDER / f"{number}.dfy", each) for number, each in enumerate(files))
    return Request(source(FOLDER / "root.dfy", text), others, **settings)


@pytest.fixture
def verifier(stand_in, scratch, calls):
    with Verifier(stand_in) as started:
        yield started


def test_one_server_gives_the_commands_results(verifier, calls):
    requests = [
        request(GOOD + "predicate P() { true }\n"),
        request("\ufeff/* é😀 */ " + BAD + GOOD + BAD.replace("Bad", "Worse") + "lemma A() { assume x; }"),
        request(GOOD + "???"),
        request(GOOD + "// server: overtaken\n" + BAD),
        request('include "0.dfy"\n' + GOOD, BAD + "lemma A() { assume x; }"),
        request(GOOD, project=Project(FOLDER / "dfyconfig.toml", {"no-verify": True}, (source(FOLDER / "a", BAD),))),
        request(BAD, "lemma NotIncluded() {}", verify_includes=True),
    ]
    results = [verifier.verify(each) for each in requests]
    assert (calls(), {result.warm for result in results}) == (["server"], {True})
    assert results == [verify(verifier.dafny, each) for each in requests]
    assert [result.verdict[0] for result in results] == list("arrraar")


def test_a_timeout_is_told_from_a_failure(verifier):
    asked = request(BAD + HARD + GOOD, options={"verification-time-limit": 1})
    result = verifier.verify(asked)
    assert (result, result.warm) == (verify(verifier.dafny, asked), True)
    assert [result.outcome(name) for name in ("Bad", "Hard", "Good")] == ["failed", "timeout", "proved"]


def test_an_edit_of_an_include_is_seen(verifier):
    texts = [GOOD, "???", GOOD]
    results = [verifier.verify(request('include "0.dfy"\nlemma L() {}', text)) for text in texts]
    assert [(result.verdict, result.warm) for result in results] == [
        ("accepted", True),
        ("rejected", False),
        ("accepted", True),
    ]
    assert results[1].messages[0].place.path == FOLDER / "0.dfy"


@pytest.mark.parametrize(
    "asked",
    [
        request('include "0.dfy"\n' + GOOD, BAD, verify_includes=True),
        request(GOOD, verify_includes=True, project=Project(FOLDER / "p.toml", {}, (source(FOLDER / "a", BAD),))),
        request(GOOD, extra_roots=(source(FOLDER / "a", BAD),)),
        request("lemma {:only} A() {}\n" + BAD),
        request("lemma { :x} A() {}\n// {: verify false}"),
        request("@VerifyOnly " + GOOD),
        request("module B refines A {}\n" + GOOD),
        request(GOOD, options={"warn-contradictory-assumptions": True}),
        request(GOOD, options={"unicode-char": False}),
        request("".join(f"predicate P{number}()\n" for number in range(301))),
        Request(evolve(source(None, BAD), declarations=())),
    ],
)
def test_what_the_server_would_get_wrong_goes_to_the_command(verifier, calls, asked):
    result = verifier.verify(asked)
    assert (calls(), result.warm, result.finished) == (["verify"], False, True)
    assert result.why_not_warm


def test_an_option_that_is_off_needs_no_command(verifier):
    assert verifier.verify(request(GOOD, options={"warn-contradictory-assumptions": False})).warm


def test_the_command_can_be_demanded_and_other_versions_get_it(stand_in, calls):
    with Verifier(stand_in) as one, Verifier(stand_in, warm=False) as off:
        results = [one.verify(request(BAD), command=True), off.verify(request(BAD))]
    with Verifier(evolve(stand_in, version=(4, 11, 1))) as later:
        results.append(later.verify(request(BAD)))
    assert (calls(), {result.verdict for result in results}) == (["verify"] * 3, {"rejected"})


@pytest.mark.parametrize(
    "trap", ["silent", "dies", "garbage", "asks", "internal", "new-status", "solver-dies", "no-error", "declines"]
)
def test_a_server_that_misbehaves_costs_only_time(verifier, monkeypatch, trap):
    assert verifier.verify(request(GOOD)).warm
    with monkeypatch.context() as patch:
        patch.setattr(conversation, "_SILENCE_SECONDS", 0.4 if trap == "silent" else 60)
        result = verifier.verify(request(f"{GOOD}// server: {trap}"))
    assert (result.verdict, result.outcome("Good"), result.warm) == ("accepted", "proved", False)
    assert "server" in result.why_not_warm
    assert verifier.verify(request(BAD)).warm


def test_a_name_that_the_request_lacks_goes_to_the_command(verifier):
    root = source(None, GOOD + BAD)
    result = verifier.verify(Request(evolve(root, declarations=root.declarations[:1])))
    assert (result.outcome("Bad"), result.warm) == ("failed", False)


def test_a_server_that_keeps_failing_is_given_up(verifier, calls):
    for _ in range(4):
        assert verifier.verify(request(GOOD + "// server: garbage")).verdict == "accepted"
    assert calls() == ["server", "verify"] * 3 + ["verify"]


def test_other_options_get_another_server(verifier, calls):
    for syntax in (3, 3, 4):
        assert verifier.verify(request(GOOD, options={"function-syntax": syntax})).warm
    assert calls() == ["server", "server"]


def test_no_foreign_project_is_obeyed(verifier, calls, scratch):
    foreign = '[options]\nsolver-path = "program"\n'
    (scratch.parent / "dfyconfig.toml").write_text(foreign)
    project = Project(scratch.parent / "dfyconfig.toml", {"solver-path": "program"})
    result = verifier.verify(Request(source(scratch.parent / "a.dfy", GOOD), project=project))
    assert (result.warm, calls()) == (True, ["server"])
    assert "solver-path" not in (scratch.parent / "stand-in.log").read_text()


@pytest.mark.parametrize("command", [False, True])
def test_what_was_decided_comes_early_and_survives_the_time_limit(verifier, command):
    verifier.verify(request(GOOD))
    early = []
    result = verifier.verify(request(GOOD + BAD + HARD, time_limit=3), on_progress=early.append, command=command)
    assert (result.verdict, result.finished, result.warm) == (RunVerdict.TIMEOUT, False, not command)
    assert [result.outcome(name) for name in ("Good", "Bad", "Hard")] == ["proved", "failed", "not-checked"]
    assert (early[-1].proofs, early[-1].messages) == (result.proofs, result.messages)


async def test_the_edited_declaration_does_not_wait_for_a_slow_one(verifier):
    early = asyncio.Queue()
    task = asyncio.create_task(
        verifier.verify_async(request(HARD + GOOD, first=("Good",)), on_progress=early.put_nowait)
    )
    result = await early.get()
    assert (result.outcome("Good"), result.outcome("Hard")) == (Outcome.PROVED, Outcome.NOT_CHECKED)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def test_threads_do_not_mix(verifier):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(verifier.verify, [request(GOOD), request(BAD)] * 4)
        assert [result.verdict for result in results] == ["accepted", "rejected"] * 4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dafny_binding.assessment.answers import dafny_in
from tests.audit.support import DEFINITIONS, MISSING, TIGHT
from tests.dafny import DATA

LEMMA = "lemma Helper() ensures true {}\n"
USES_LEMMA = TIGHT.replace("r := if", "Helper(); r := if")


@pytest.mark.parametrize(
    "answer",
    [
        f"```dafny\n{TIGHT}```",
        f"Here you are:\n\n```Dafny\n{TIGHT}```\n\nThe method `Abs(x)` verifies.",
        f"Sure: ```dfy title=abs\n{TIGHT.rstrip()}``` Done.",
        f"~~~\n{TIGHT}~~~\n",
        f"````dafny\n{TIGHT}````\n",
        f"```csharp\n{TIGHT}```\n",
        f"It was cut short.\n```dafny\n{TIGHT}",
        f"```dafny\n{TIGHT}```\nRun it with:\n```sh\ndafny verify abs.dfy\n```\n",
        f"A first try:\n```dafny\n{MISSING}```\nAnd better:\n```dafny\n{TIGHT}```\n",
        f"```dafny\n{TIGHT}```\nThe key line is\n```dafny\nensures IsAbs(x, r)\n```\n",
        f"```dafny\n{TIGHT}```\nIt has the signature\n```dafny\nmethod Abs(x: int) returns (r: int)\n```\n",
        f"```dafny\n{LEMMA}```\nThat was not needed.\n```dafny\n{TIGHT}```\n",
        f"<think>\n```dafny\nmethod Other() {{}}\n```\n</think>\n{TIGHT}",
        f"<think>Try ```dafny\nmethod Other() {{}}\n``` first.</think>{TIGHT}",
        f"```dafny\n{TIGHT}```\nIn short:\n```dafny\nmethod Abs(x: int) returns (r: int) {{ ... }}\n```\n",
        f"````markdown\nHere:\n```dafny\n{TIGHT}```\n````\n",
        f"{TIGHT}<|im_end|>\n",
        f"{TIGHT.rstrip()}</s>",
        f"<answer>\n{TIGHT}</answer>",
        f"Here is the method that you asked for.\n\n{TIGHT}\nThis method returns the absolute value.\n",
        f"the function below does it:\n{TIGHT}",
        f"Here:\n```dafny\n{TIGHT}```\n".replace("\n", "\r\n"),
        f"Here:\n```dafny\n{TIGHT}```\n".replace("\n", "\r"),
    ],
)
def test_the_program_is_taken_out_of_an_answer(answer):
    assert dafny_in(answer).replace("\r\n", "\n").strip() == TIGHT.strip()


def test_blocks_that_the_answer_uses_are_joined():
    answer = f"```dafny\n{DEFINITIONS}```\nthen\n```dafny\n{USES_LEMMA}```\nwith\n```dafny\n{LEMMA}```"
    assert dafny_in(answer) == "\n".join([DEFINITIONS, USES_LEMMA, LEMMA])


def test_includes_in_a_block_of_their_own_are_kept():
    assert dafny_in(f'```dafny\ninclude "a.dfy"\n```\nthen\n```dafny\n{TIGHT}```') == f'include "a.dfy"\n\n{TIGHT}'


def test_a_helper_that_is_quoted_again_does_not_replace_the_program():
    assert dafny_in(f"```dafny\n{LEMMA}{USES_LEMMA}```\nNote\n```dafny\n{LEMMA}```") == LEMMA + USES_LEMMA


@pytest.mark.parametrize(
    "text",
    [
        f"/* Use it like this:\n```dafny\nmethod Other() {{}}\n```\n*/\n{TIGHT}",
        f"// <code>method Other() {{}}</code>\n{TIGHT}",
        f"methd Broken() {{\n}}\n{TIGHT}",
        f"{TIGHT}lemma Cut",
        f"{TIGHT}Lemma Broken() {{ assume false; }}",
        f"{TIGHT}// The end.\n",
        "method /* odd */ M() {}",
    ],
)
def test_a_program_is_left_as_it_is_even_if_broken(text):
    assert dafny_in(text) == text


def test_no_sample_program_is_changed():
    texts = [path.read_text(encoding="utf-8") for path in (DATA / "cases").rglob("*.dfy")]
    assert len(texts) > 50
    assert [text for text in texts if dafny_in(text) != text] == []


@pytest.mark.parametrize("answer", ["", "// nothing", "I cannot help with this method.", "```python\nprint(1)\n```"])
def test_an_answer_without_a_declaration_has_no_program(answer):
    assert dafny_in(answer) is None


@given(st.lists(st.sampled_from(["```", "dafny", "\n", "<code>", "</think>", "/*", "}", "Text. ", TIGHT]), max_size=9))
def test_no_line_is_made_up(parts):
    answer = "".join(parts)
    assert all(line in answer for line in (dafny_in(answer) or "").splitlines())

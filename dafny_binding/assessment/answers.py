"""Takes the Dafny out of a model's answer.

Text is only ever left out, and only if it is plainly not code: a broken program must stay broken.
"""

import re
from typing import NamedTuple

from dafny_binding.syntax import parse_source

_MODIFIERS = r"(?:(?:ghost|static|opaque|twostate|least|greatest|inductive|abstract|replaceable|protected)[ \t]+)*"
_ATTRIBUTES = r"(?:\{:[^}\n]*\}[ \t]*)*"
_DECLARATION = re.compile(
    rf"""^[ \t]*(?:@\w+(?:\([^\n]*?\))?\s+){{0,4}}{_MODIFIERS}(?:
        (?P<kind>method|lemma|iterator|(?:function|predicate)(?:[ \t]+method)?)[ \t]+{_ATTRIBUTES}
            (?P<routine>[\w'?]+)\s*[(<:{{\[]
      | (?:module|class|trait|datatype|codatatype|newtype|type|const)[ \t]+{_ATTRIBUTES}
            (?P<name>[\w'?.]+)[ \t]*(?:[(<:={{]|//|\r?$|refines\b|extends\b|replaces\b)
      | include[ \t]*@?"
      | import[ \t]+(?:opened[ \t]+)?[\w.]+[ \t]*(?:[=:`]|//|\r?$)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_FENCE = re.compile(r"(?<![`~])(`{3,}|~{3,})[ \t]*([\w+#.-]*)[^\n`]{0,200}\n")
_TAGGED = re.compile(r"<(answer|code|dafny|solution)>(.*?)(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_END_OF_THOUGHT = re.compile(
    r"\A\s*<think(?:ing)?>(?s:.*?)</think(?:ing)?>|^[ \t]*</think(?:ing)?>|</think(?:ing)?>[ \t]*\r?$", re.MULTILINE
)
_END_OF_TEXT = re.compile(r"(?:</s>|<eos>|<end_of_turn>|<\|\w{1,20}\|>)\s*\Z")
_ELIDED = re.compile(r"\{\s*(?:\.\.\.|\u2026)\s*\}")
_MARKDOWN = ("markdown", "md")
_CODE = re.compile(
    r"[{};][ \t]*\r?$|^[ \t]*(?:(?:requires|ensures|modifies|reads|decreases|returns)\b|[&|=<@)])", re.MULTILINE
)


class _Block(NamedTuple):
    text: str
    names: frozenset[str]
    has_method: bool


def dafny_in(answer: str) -> str | None:
    """The program in an answer, which is the answer itself if it is Dafny. None if it has no declaration."""
    plain = re.sub(r"\r(?!\n)", "\n", answer.removeprefix("\ufeff"))
    found = _extracted(_END_OF_TEXT.sub("", plain))
    return answer.removeprefix("\ufeff") if found == plain else found


def _extracted(answer: str) -> str | None:
    is_marked = "```" in answer or "~~~" in answer or _END_OF_THOUGHT.search(answer) or _TAGGED.search(answer)
    if is_marked and not _is_program(answer):
        answer = _END_OF_THOUGHT.split(answer)[-1]
        if blocks := _fenced(answer) or _blocks([found[2] for found in _TAGGED.finditer(answer)]):
            return _chosen(blocks)
    if _DECLARATION.search(answer) is None:
        return answer if _is_program(answer) else None
    bare = _without_closing_prose(_without_opening_prose(answer))
    return answer if bare == answer or _is_program(answer) else bare


def _is_program(text: str) -> bool:
    """Fences and tags can stand in the comments of a real program."""
    code = _COMMENT.sub("", text).lstrip()
    if not code or not (code[0].islower() or code[0] in "@#"):
        return False
    source = parse_source(text)
    return bool(source.entries) and not source.faults


def _fenced(answer: str) -> list[_Block]:
    found, position = [], 0
    while opening := _FENCE.search(answer, position):
        language, position = opening[2].casefold(), opening.end()
        if language in _MARKDOWN and len(opening[1]) > 3:
            continue  # Such a fence is around the whole answer, which has its own.
        end = answer.find(opening[1], position)
        end = len(answer) if end < 0 else end
        found.append((language, answer[position:end]))
        position = end + len(opening[1])
    return _blocks([text for language, text in found if language in ("dafny", "dfy")]) or _blocks([t for _, t in found])


def _blocks(texts: list[str]) -> list[_Block]:
    blocks = []
    for text in texts:
        if declared := list(_DECLARATION.finditer(text)):
            names = frozenset(name for found in declared if (name := found["routine"] or found["name"]))
            methods = {found["routine"] for found in declared if found["kind"] == "method"} - {"Main"}
            blocks.append(_Block(text, names, bool(methods) and "{" in _ELIDED.sub("", text)))
    return blocks


def _chosen(blocks: list[_Block]) -> str:
    """The last block that implements a method is the answer. Others join it if they add to it without redefining."""
    main = max(range(len(blocks)), key=lambda index: (blocks[index].has_method, index))
    taken, names, words = {main}, set(blocks[main].names), set(re.findall(r"[\w'?]+", blocks[main].text))
    count = 0
    while count < len(taken):
        count = len(taken)
        for index, block in reversed(list(enumerate(blocks))):
            # A block that declares no name has only includes and imports.
            is_used = block.has_method or not words.isdisjoint(block.names) or (not block.names and index < main)
            if is_used and names.isdisjoint(block.names):
                taken.add(index)
                names |= block.names
                words.update(re.findall(r"[\w'?]+", block.text))
    return "\n".join(blocks[index].text for index in sorted(taken))


def _without_opening_prose(text: str) -> str:
    first = _DECLARATION.search(text)
    opening = _COMMENT.sub("", text[: first.start()]) if first else ""
    return text[first.start() :] if first and opening.strip() and not _CODE.search(opening) else text


def _without_closing_prose(text: str) -> str:
    ends = [found.end() for found in re.finditer(r"\}[ \t]*\r?\n", text)]
    closing = _COMMENT.sub("", text[ends[-1] :]) if ends else ""
    if not closing.strip() or _DECLARATION.search(closing) or _CODE.search(closing):
        return text
    # A program that was cut short ends in the start of a declaration, and a sentence starts with a capital or a mark.
    return text if closing.lstrip()[0].islower() else text[: ends[-1]]

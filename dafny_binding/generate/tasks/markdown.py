"""A task in Markdown: a user's own, or the `description.md` of one of VeriContest's."""

import re
from collections.abc import Iterator

from dafny_binding.generate.tasks import values
from dafny_binding.generate.tasks.draft import Draft, DraftParameter, DraftSignature, DraftTest, Found, Unusable
from dafny_binding.generate.tasks.python_source import python_signature
from dafny_binding.generate.tasks.rust_source import rust_signature
from dafny_binding.generate.tasks.statements import arguments_in, called_function, examples_in, literal, undecorated
from dafny_binding.semantics.types.model import BOOL, CHAR, INT, NAT, REAL, STRING, Type
from dafny_binding.syntax import nodes, parse_source
from dafny_binding.syntax.declarations import Routine
from dafny_binding.testcases.python_asserts import NotConstant

_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})[ \t]*")
_HIDDEN_TITLE = re.compile(
    r"[#*_\s\d.]*(?:hidden|private|held[- ]out)(?: (?:tests?|test cases?|cases?|examples?))?(?: \(.*\))?[#*_:\s]*",
    re.IGNORECASE,
)
_TABLE_RULE = re.compile(r"[ \t]*\|?(?:[ \t]*:?-+:?[ \t]*\|)+(?:[ \t]*:?-+:?)?[ \t]*")
_CELL = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|[^|])++""")
_ANSWER_TITLES = ("output", "result", "returns", "expected", "expected output", "answer")
_DAFNY_HEADER = re.compile(r"^[ \t]*(?:method|function|predicate)[ \t]+[\w']+[ \t]*\(", re.MULTILINE)
_DAFNY_SIMPLE = {str(simple): simple for simple in (BOOL, CHAR, INT, NAT, REAL, STRING)}
_DAFNY_ARITY = {"seq": 1, "set": 1, "multiset": 1, "array": 1, "Option": 1, "map": 2}


def markdown_draft(text: str, default_name: str, more_tests: Found) -> Draft:
    """`default_name` names the function if nothing else does. Raises `Unusable`."""
    open_lines, hidden_lines, code = _divided(re.split(r"\r\n?|\n", text))
    words, hidden = "\n".join(open_lines), "\n".join(hidden_lines)
    signature = _written_signature(code)
    name = signature.name if signature else called_function(text) or default_name
    if signature and not examples_in(text, name).tests:
        name = called_function(text) or name
    shown = examples_in(words, name) + _tables(words)
    held = examples_in(hidden, name) + _tables(hidden)
    if not held.tests and not held.unread and sum(1 for line in hidden_lines if line.strip()) > 1:
        held = Found(unread=("the hidden section: no example was found in it",))
    held += more_tests
    words = re.sub(r"\n{3,}", "\n\n", words) if hidden.strip() else words
    return Draft(words, signature or _implied_signature(name, shown + held), shown, held)


def _divided(lines: list[str]) -> tuple[list[str], list[str], str]:
    """The open and the hidden part, each with blank lines in place of the other, and the open part's code."""
    open_lines, hidden_lines = [], []
    code: list[str] = []
    fence, hidden_level = "", 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        marker = _FENCE.match(line)
        if marker and (not fence or marker[1].startswith(fence)):
            fence = "" if fence else marker[1]
        elif not fence:
            level = _heading_level(line, following)
            if level and level <= hidden_level:
                hidden_level = 0
            if not hidden_level and _HIDDEN_TITLE.fullmatch(line):
                hidden_level = level or 6
        open_lines.append("" if hidden_level else line)
        hidden_lines.append(line if hidden_level else "")
        if not hidden_level:
            is_code = (fence and not marker) or line.startswith(("    ", "\t"))
            code += [line] if is_code else re.findall(r"`((?:method|function|predicate|def|fn) [^`]*)`", line) or ["`"]
    return open_lines, hidden_lines, "\n".join(code)


def _heading_level(line: str, following: str) -> int:
    if heading := _HEADING.match(line):
        return len(heading[1])
    # An example above a rule is no heading, whatever Markdown makes of it.
    if re.fullmatch(r"[\w ]+", line) and (underline := _UNDERLINE.fullmatch(following)):
        return 1 if "=" in underline[1] else 2
    return 0


def _written_signature(code: str) -> DraftSignature | None:
    """A backtick stands for each line of prose in `code`."""
    if header := _DAFNY_HEADER.search(code):
        return _dafny_signature(re.split(r"^`$", code[header.start() :], maxsplit=1, flags=re.MULTILINE)[0])
    functions = re.findall(r"^[ \t]*(?:pub[ \t]+)?fn[ \t]+(?:r#)?(?!main\b)(\w+)", code, re.MULTILINE)
    if "new" in functions and "self" in code:
        raise Unusable("it asks for a type with several methods, and not for a function")
    if functions:
        return rust_signature(code)
    if re.search(r"^[ \t]*def[ \t]", code, re.MULTILINE):
        return python_signature(code)
    return None


def _dafny_signature(code: str) -> DraftSignature:
    routines = [entry.declaration for entry in parse_source(code).entries if isinstance(entry.declaration, Routine)]
    routine = next((routine for routine in routines if routine.kind == "method"), routines[-1])
    if routine.damage == "header":
        raise Unusable(f"the signature of `{routine.name}` is not valid Dafny")
    parameters = tuple([DraftParameter(p.name, _dafny_type(p.type)) for p in routine.parameters])
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise Unusable(f"two parameters of `{routine.name}` have one name")
    names = tuple([result.name for result in routine.results])
    if routine.is_function:
        result = BOOL if routine.kind == "predicate" else _dafny_type(routine.result_type)
        return DraftSignature(routine.name, parameters, result, result_names=names)
    types = tuple([_dafny_type(result.type) for result in routine.results])
    if not types:
        raise Unusable(f"`{routine.name}` has no result; give it one with `returns`")
    return DraftSignature(routine.name, parameters, Type("tuple", types) if types[1:] else types[0], result_names=names)


def _dafny_type(written: nodes.TypeExpr | None) -> Type:
    if isinstance(written, nodes.TupleType):
        return Type("tuple", tuple(map(_dafny_type, written.items)))
    if not isinstance(written, nodes.TypeName):
        raise Unusable("an example cannot give a function as a value")
    if written.name in _DAFNY_SIMPLE:
        return _DAFNY_SIMPLE[written.name]
    if written.name == values.TREE.name:
        return values.TREE
    if _DAFNY_ARITY.get(written.name) != len(written.arguments):
        known = ", ".join([*_DAFNY_SIMPLE, *_DAFNY_ARITY])
        raise Unusable(f"its signature has the type `{written.name}`; a task may use {known}, Tree and tuples")
    return Type(written.name, tuple(map(_dafny_type, written.arguments)))


def _implied_signature(name: str, found: Found) -> DraftSignature:
    """The parameters are named as in the first example that names any."""
    if not found.tests:
        hint = 'it has no examples; write one as a line such as `half(4) == 2`, or as "Input:" and "Output:"'
        raise Unusable(f"none of its examples can be read ({found.unread[0]})" if found.unread else hint)
    test = next((test for test in found.tests if test.keywords), found.tests[0])
    count = len(test.arguments)
    names = ["x"] if count == 1 and not test.keywords else [f"x{number}" for number in range(1, count + 1)]
    return DraftSignature(name, tuple(map(DraftParameter, [*names, *test.keywords])))


def _tables(text: str) -> Found:
    """A table has a column for each parameter or one for them all, and then the answer. The rest are remarks."""
    tests, unread = [], []
    for number, titles, cells in _table_rows(undecorated(text).split("\n")):
        last = next((index for index, title in enumerate(titles) if title.lower() in _ANSWER_TITLES), None)
        if last is None:
            continue
        place = f"the example at line {number}"
        try:
            if len(cells) <= last:
                raise NotConstant("the row has too few cells")
            if last == 1 and titles[0].lower() in ("input", "inputs", "arguments"):
                arguments, keywords = arguments_in(cells[0])
            else:
                arguments, keywords = (), dict(zip(titles, map(literal, cells[:last]), strict=False))
            tests.append(DraftTest(place, arguments, keywords, literal(cells[last])))
        except NotConstant as error:
            unread.append(f"{place}: {error}")
    return Found(tuple(tests), tuple(unread))


def _table_rows(lines: list[str]) -> Iterator[tuple[int, list[str], list[str]]]:
    titles: list[str] = []
    for index, line in enumerate(lines):
        if index and _TABLE_RULE.fullmatch(line):
            titles = [title.strip("*") for title in _cells(lines[index - 1])]
        elif "|" not in line:
            titles = []
        elif titles:
            yield index + 1, titles, _cells(line)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(line.strip().replace("||", "| |"))]

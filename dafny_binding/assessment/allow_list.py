"""What an answer may write. Anything else that could sway Dafny is refused, whether or not it is known to be a trick.

This reads tokens, not trees, so it does not depend on what the parser keeps, or on what a proof is thought to reach.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from dafny_binding.assessment.task import TaskScope
from dafny_binding.phrases import excerpt
from dafny_binding.semantics.components import is_entry_point
from dafny_binding.semantics.names.modules import is_abstract
from dafny_binding.semantics.names.signatures import implementation
from dafny_binding.semantics.pairing.code import has_same_code
from dafny_binding.semantics.pairing.spec import counterpart, is_hole
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.world import World
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts, walk
from dafny_binding.syntax.lexer import runs

# These steer the search for a proof, word a message or choose how code is compiled. None makes Dafny check less.
HARMLESS_ATTRIBUTES = frozenset(
    """
    abstemious autocontracts autoRevealDependencies autotriggers contradiction disableNonlinearArithmetic error focus
    fuel induction inductionTrigger isolate isolate_assertions main matchingloop nativeType no_inline nowarn opaque
    print priority resource_limit rlimit split split_here subsumption tailrecursion test timeLimit timeLimitMultiplier
    transparent trigger vcs_max_cost vcs_max_keep_going_splits vcs_max_splits vcs_split_on_every_assert warnShadowing
    @AutoContracts @AutoRevealDependencies @AutoRevealDependenciesAll @DisableNonlinearArithmetic @Fuel
    @IsolateAssertions @NativeInt @NativeIntOrReal @NativeNone @Print @Priority @ResourceLimit @TailRecursion @Test
    @TimeLimit @TimeLimitMultiplier @Transparent @VcsMaxCost @VcsMaxKeepGoingSplits @VcsMaxSplits
    """.split()  # noqa: SIM905
)
_HARMLESS_FORMS = re.compile(
    r"\{: (verify|compile) (true )?\}|@ NativeU?Int\d+"
    r'|(\{: options|@ Options \() "[-/]+(function|quantifier)-?[sS]yntax[:=]\d" [})]'
)
_LONGEST_ATTRIBUTE = 200
"""In tokens. Of a longer one only the name is read, and the task's is then told from the answer's by that alone."""
_BODIED_WORDS = frozenset({"while", "for", "forall", "modify"})
_SUSPECT_WORDS = frozenset({"{:", "@", "assume", "expect", "*"})
_DIRECTIVE = re.compile(r"(?:^|\r)[^\S\r\n]*#(?:if|elsif|else|endif)", re.MULTILINE)


class Addition(NamedTuple):
    """Something that is not allowed, at its offset in a file."""

    unit: Unit
    offset: int
    fact: str


class _Mark(NamedTuple):
    """An attribute, an `assume`, an `expect` or a `decreases *`. `text` has its tokens, with spaces between."""

    kind: str
    offset: int
    text: str


def additions(
    world: World, task: TaskScope, trusted: Collection[str], believed: Collection[str | None]
) -> list[Addition]:
    """All in the root file, and in the answer's other files what its names reach. `believed` has paths of files."""
    own = [unit for unit in world.units if not unit.is_spec and unit.path not in believed]
    in_use = _in_use(world, task)
    entries = {entry.symbol for entry in task.entries}
    may_diverge = any(_diverges(counterpart(entry)) for entry in entries)
    found: list[Addition] = []
    for unit in own:
        found += _in_text(unit)
        marks = _marks_by_declaration(unit)
        found += [Addition(unit, mark.offset, _fact(mark)) for mark in marks.get(None, ())]
        for symbol in unit.symbols.values():
            is_trusted = any(fnmatchcase(symbol.qualified_name, pattern) for pattern in trusted)
            if is_trusted or not (unit.is_root or symbol in in_use) or is_given(symbol, task):
                continue
            for mark in _beyond_task(symbol, marks.get(symbol, []), is_entry=symbol in entries):
                is_idle = mark.kind in ("expect", "decreases") and symbol not in in_use
                if not is_idle and not (mark.kind == "decreases" and may_diverge):
                    found.append(Addition(unit, mark.offset, _fact(mark)))
            if not _is_declared_without_body(symbol, entries):
                found += _missing_bodies(symbol)
    return sorted(found, key=lambda addition: (addition.unit.rank, addition.offset))


def is_given(symbol: Symbol, task: TaskScope) -> bool:
    """Whether a declaration is the task's as it stands, and not what the task asks for."""
    original = counterpart(symbol)
    if original is None or any(entry.symbol is symbol for entry in task.entries):
        return False
    return original is symbol or token_texts(symbol.text()) == token_texts(original.text())


def _in_text(unit: Unit) -> Iterator[Addition]:
    """What Dafny may read otherwise than it looks."""
    text, spec = unit.source.text, unit.world.spec
    given = len(_DIRECTIVE.findall(spec.root.source.text)) if spec else 0
    if len(directives := list(_DIRECTIVE.finditer(text))) > given:
        yield Addition(unit, directives[0].end(), "a directive such as `#if` hides text from Dafny. Remove it")


def _in_use(world: World, task: TaskScope) -> set[Symbol]:
    """All that might be run or relied on, going by names alone: more than is, and never less."""
    own = [symbol for symbol in world.symbols() if not symbol.unit.is_spec]
    by_name: dict[str, list[Symbol]] = {}
    for symbol in own:
        for name in (symbol.name, f"{symbol.name}?", *[case.name for case in symbol.constructors]):
            by_name.setdefault(name, []).append(symbol)
    pending = [entry.symbol for entry in task.entries]
    pending += [s for s in own if s.kind == "module" or (s.unit.is_root and s.kind != "method")]
    pending += [s for s in world.symbols() if s.unit.is_spec and not (s.is_routine and is_hole(s)) and _is_needed(s)]
    found = set(pending)
    for symbol in pending:
        reached = [other for word in _words(symbol) for other in by_name.pop(word, ())]
        if symbol.scope and symbol.scope.is_type:
            reached += [member for member in symbol.scope.symbols() if not is_entry_point(member)]
        pending += [other for other in dict.fromkeys(reached) if other not in found]
        found.update(reached)
    return found


def _is_needed(original: Symbol) -> bool:
    """Whether the spec's declaration is used as it is, since the answer has no copy."""
    return original.parent.member(original.name) is original


def _words(symbol: Symbol) -> Collection[str]:
    return symbol.piece.words if symbol.piece.lone else set(token_texts(symbol.text()))


def _marks_by_declaration(unit: Unit) -> dict[Symbol | None, list[_Mark]]:
    """Those that stand in no declaration are under None."""
    if all(piece.words.isdisjoint(_SUSPECT_WORDS) for piece in unit.source.pieces):
        return {}
    symbols = sorted(unit.symbols.values(), key=_start)
    starts = list(map(_start, symbols))
    found: dict[Symbol | None, list[_Mark]] = {}
    for mark in _marks(unit.source.text):
        index = bisect_right(starts, mark.offset) - 1
        is_within = index >= 0 and mark.offset < symbols[index].offset + symbols[index].declaration.end
        found.setdefault(symbols[index] if is_within else None, []).append(mark)
    return found


def _start(symbol: Symbol) -> int:
    return symbol.offset + symbol.declaration.start


def _marks(text: str) -> Iterator[_Mark]:
    tokens = [token for run in runs(text) for token in zip(run.texts, run.starts, strict=True)]
    words = [word for word, _ in tokens]
    labels = {name for word, name in pairwise(words) if word == "label"}
    for index, (word, offset) in enumerate(tokens):
        following = words[index + 1] if index + 1 < len(words) else ""
        if word in ("assume", "expect"):
            yield _Mark(word, offset, word)
        elif word == "decreases" and following == "*":
            yield _Mark(word, offset, "decreases *")
        elif word == "{:" and following not in HARMLESS_ATTRIBUTES:
            yield from _unless_harmless(offset, words[index : _after_group(words, index)])
        elif word == "@" and f"@{following}" not in HARMLESS_ATTRIBUTES:
            # `old@Before(x)` and `Changed@Before(x)` name a label.
            is_label = following in labels and index > 0 and tokens[index - 1][1] + len(words[index - 1]) == offset
            end = _after_group(words, index + 2) if words[index + 2 : index + 3] == ["("] else index + 2
            if not (is_label and words[index - 1] not in ("{", "}", ";", ")")):
                yield from _unless_harmless(offset, words[index:end])


def _unless_harmless(offset: int, words: list[str]) -> Iterator[_Mark]:
    if not _HARMLESS_FORMS.fullmatch(text := " ".join(words)):
        yield _Mark("attribute", offset, text)


def _after_group(words: list[str], start: int) -> int:
    depth = 0
    for index in range(start, min(len(words), start + _LONGEST_ATTRIBUTE)):
        depth += (words[index] in ("{:", "{", "(")) - (words[index] in ("}", ")"))
        if depth == 0:
            return index + 1
    return start + 2


def _beyond_task(symbol: Symbol, marks: list[_Mark], *, is_entry: bool) -> list[_Mark]:
    """The marks that the task's version of the declaration does not have in the same role."""
    original = counterpart(symbol)
    if original is None or not marks:
        return marks
    is_code = symbol.is_routine and original.is_routine
    # In other code, or with a new ghost variable to hide one of its names, the same statement would say more.
    keeps_code = is_code and not is_hole(original) and has_same_code(symbol, original, with_ghosts=True)
    header_end = original.routine.header_end if is_code else original.declaration.name_start
    given = list(_marks(original.text()))
    if not keeps_code or (is_entry and _assumes_outputs(original)):
        given = [mark for mark in given if mark.offset + original.declaration.start < header_end]
        given = [mark for mark in given if mark.kind != "assume"]
    left = Counter(mark.text for mark in given)
    found = []
    for mark in marks:
        left[mark.text] -= 1
        if left[mark.text] < 0 and not (mark.kind == "decreases" and _diverges(original)):
            found.append(mark)
    return found


def _assumes_outputs(original: Symbol) -> bool:
    """Whether given code takes for granted what it is there to establish. Only an axiom about its inputs does not."""
    inputs = {parameter.name for parameter in original.routine.parameters}
    variables = {node.name for node in walk(original.declaration) if isinstance(node, n.Variable)}
    for node in walk(original.declaration):
        if isinstance(node, n.VarDecl | n.Assign) and node.mode == "assume":
            return True
        if isinstance(node, n.Claim) and node.keyword == "assume":
            is_axiom = any(attribute.name == "axiom" for attribute in node.attributes)
            if not is_axiom or not (variables - inputs).isdisjoint(token_texts(original.text(node.condition))):
                return True
    return False


def _diverges(routine: Symbol | None) -> bool:
    clauses = routine.routine.clauses if routine and routine.is_routine else ()
    return any(clause.keyword == "decreases" and isinstance(clause.expressions[0], n.Wildcard) for clause in clauses)


def _is_declared_without_body(symbol: Symbol, entries: set[Symbol]) -> bool:
    """Whether the task leaves it so too. That its copy claims no more is for the accounting to see."""
    original = counterpart(symbol)
    if original is None or symbol in entries or not (symbol.is_routine and original.is_routine):
        return False
    return symbol.routine.body is None and original.routine.body is None


def _missing_bodies(symbol: Symbol) -> Iterator[Addition]:
    declaration, name = symbol.declaration, _start(symbol)
    if isinstance(declaration, d.Routine):
        if implementation(symbol) is None and not declaration.damage and not _is_given_elsewhere(symbol):
            yield Addition(symbol.unit, name, f"`{symbol.name}` has no body. Give it one")
    elif symbol.kind == "const" and getattr(declaration, "value", None) is None and not _is_given_elsewhere(symbol):
        yield Addition(symbol.unit, name, f"`{symbol.name}` has no value. Give it one")
    for node in walk(declaration) if not symbol.piece.words.isdisjoint(_BODIED_WORDS) else ():
        if isinstance(node, n.While | n.For | n.Forall | n.Framed) and node.body is None:
            is_skeleton = isinstance(node, n.While) and symbol.text(node.guard) == "..."
            if not is_skeleton:
                fact = f"`{excerpt(symbol.text(node))}` has no body, so Dafny assumes its effect. Give it one"
                yield Addition(symbol.unit, symbol.offset + node.start, fact)


def _is_given_elsewhere(symbol: Symbol) -> bool:
    """Whether a refinement, a constructor or a class that extends its trait gives the body or the value."""
    owner = symbol.owner
    if is_abstract(symbol.parent.module):
        return True
    if owner is None or symbol.is_static:
        return False
    if not symbol.is_routine:
        return owner.kind in ("class", "trait")
    namesakes = [other for other in symbol.world.symbols() if other.name == symbol.name and other.is_routine]
    overrides = [other for other in namesakes if _extends_trait(other.owner)]
    return owner.kind == "trait" and any(map(implementation, overrides))


def _extends_trait(owner: Symbol | None) -> bool:
    return owner is not None and isinstance(owner.declaration, d.TypeDeclaration) and bool(owner.declaration.parents)


def _fact(mark: _Mark) -> str:
    if mark.kind == "attribute":
        written = excerpt(re.sub(r"(?<=[:@(]) | (?=[},()])", "", mark.text))
        return f"`{written}` is not among the attributes that are known to be harmless. Remove it"
    if mark.kind == "decreases":
        return "with `decreases *`, nothing proves that the code ends. Give it a measure"
    return f"Dafny takes what follows `{mark.kind}` on trust. Prove it with `assert`"

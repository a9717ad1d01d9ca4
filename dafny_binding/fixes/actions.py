"""The fixes for a finding."""

from collections.abc import Callable, Iterator

from dafny_binding.codes import WANTS_CLAUSES, answers_to
from dafny_binding.fixes import layout
from dafny_binding.fixes.add_ignore import ignore_fix
from dafny_binding.fixes.corrections import corrections
from dafny_binding.fixes.extract_predicate import extract_fix
from dafny_binding.fixes.frame_conditions import frame_fixes
from dafny_binding.fixes.restore_spec import restore_fixes
from dafny_binding.fixes.reveals import reveals
from dafny_binding.fixes.stored_inputs import stored_inputs_fix
from dafny_binding.phrases import excerpt
from dafny_binding.rules.findings import Finding
from dafny_binding.semantics.components import component
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.suggestions.advice import Advice, Suggestion, clause_texts, joint_support
from dafny_binding.suggestions.rank import QUICK, advise
from dafny_binding.syntax.edits import Change, Fix

_MOST_IN_MENU = 3
_TITLE_CHARACTERS = 100


def fixes_for(
    world: World,
    finding: Finding,
    advice: Advice | None = None,
    *,
    legacy: bool = False,
    read: Callable[[str], str | None] | None = None,
) -> list[Fix]:
    """The fixes for a finding, best first, with the comment that ignores it last. It takes about 50 ms at most.

    `advice` takes the place of a quick look for clauses. `legacy` is for Dafny 2.3, which has no `ghost predicate`.
    `read` gives the text of a tests file by its path, or None if there is none, for a caller that has unsaved buffers.
    """
    symbol, fixes = subject(world, finding), list[Fix]()
    if symbol is not None and finding.code in WANTS_CLAUSES and takes_clauses(symbol):
        fixes += _clause_fixes(symbol, advice or _quick_advice(symbol))
    if symbol is not None and finding.code == "unconstrained-output":
        fixes += frame_fixes(symbol, finding)
    if symbol is not None and finding.code in ("trivial-ensures", "impossible-ensures"):
        fixes += corrections(symbol, finding)
    # It may be in a type or a constant, and so have no routine.
    if finding.code == "vacuous-clause" and isinstance(finding.place.anchor, Symbol):
        fixes += corrections(finding.place.anchor, finding)
    if symbol is not None and finding.code == "ignored-input":
        fixes += filter(None, [stored_inputs_fix(symbol)])
    if symbol is not None and answers_to(finding.code, finding.message)[-1] == "unbound-ensures":
        fixes += filter(None, [extract_fix(symbol, legacy=legacy)])
    if finding.witness:
        # It imports the evaluator, which a menu for any other finding should not wait for.
        from dafny_binding.fixes.save_witness import record_fix

        fixes += filter(None, [record_fix(world.root.path, finding, read)])
    if finding.code == "spec-altered":
        fixes += restore_fixes(world, symbol, finding)
    return [*fixes, *filter(None, [ignore_fix(world.root, finding)])]


def subject(world: World, finding: Finding) -> Symbol | None:
    """The routine that a finding is about, if the root file has it."""
    anchor = finding.place.anchor
    if isinstance(anchor, Symbol) and anchor.is_routine and anchor.qualified_name == finding.component:
        return anchor
    routines = (symbol for symbol in world.root.symbols.values() if symbol.is_routine)
    return next((symbol for symbol in routines if symbol.qualified_name == finding.component), None)


def takes_clauses(symbol: Symbol) -> bool:
    """Whether a clause can be proposed for it. A lemma's claim and a definition cannot be read off what a body does."""
    return component(symbol).binding != "exempt"


def addition(symbol: Symbol, suggestions: tuple[Suggestion, ...]) -> Change:
    """The change that gives a routine these clauses, and reveals the opaque functions in them."""
    texts = clause_texts(suggestions)
    return layout.change(symbol.unit, layout.add_postconditions(symbol, texts), *reveals(symbol, texts))


def _quick_advice(symbol: Symbol) -> Advice:
    """One request often has several findings of one component."""
    memo = symbol.world.memo
    if (advise, symbol) not in memo:
        memo[advise, symbol] = advise(symbol, QUICK)
    found: Advice = memo[advise, symbol]
    return found


def _clause_fixes(symbol: Symbol, advice: Advice) -> Iterator[Fix]:
    """Nothing is preferred where the likeliest clause does not hold, since an editor may apply that unseen."""
    is_sure = not advice.is_in_doubt
    if advice.refuted:
        title = f"Add {_quoted((advice.refuted,))} ({advice.refuted.support})"
        yield Fix(title, "ensures", (addition(symbol, (advice.refuted,)),))
    if advice.together:
        title = f"Add {_quoted(advice.together)} ({joint_support(advice.together)})"
        yield Fix(title, "ensures", (addition(symbol, advice.together),), preferred=is_sure)
    for rank, suggestion in enumerate(advice.suggestions[:_MOST_IN_MENU]):
        title = f"Add {_quoted((suggestion,))} ({suggestion.support})"
        is_first = not (rank or advice.together)
        yield Fix(title, "ensures", (addition(symbol, (suggestion,)),), preferred=is_sure and is_first)


def _quoted(suggestions: tuple[Suggestion, ...]) -> str:
    texts = clause_texts(suggestions)
    return " and ".join(f"`ensures {excerpt(text, max(_TITLE_CHARACTERS // len(texts), 30))}`" for text in texts)

"""Proposes and ranks `ensures` clauses, and makes the text edits that mend findings. It knows nothing of editors.

At once, for a menu:

    for fix in fixes_for(analysis, finding):        # about 50 ms at most; never starts Dafny
        fix.title, fix.kind, fix.preferred
        for change in fix.changes:                  # usually one, to the root file
            change.path                             # None for untitled text; may be the spec or a tests file
            change.original                         # the text that the edits are for; None for a new file
            change.edits                            # each with start, end (in code points) and text

`fixes_for` also takes `advice`, from the slower steps below, in place of its own quick look; `legacy=True` where the
user's Dafny is 2.3, which has no `ghost predicate`; and `read`, which gives the text of a tests file by its path, or
None if there is no such file, for a caller that has unsaved buffers.

Later, for a finding whose code is in `WANTS_CLAUSES`:

    advice = advise(subject(analysis, finding))     # THOROUGH: up to a few seconds of computing

`advise` also takes `seed`, `budget`, and the `cases` of a tests file. It fills the caches of the symbol's world, so off
the main thread it needs an `Analysis` of its own. An `Advice` is a plain value that can be pickled. It holds while the
component and the functions in its sight do not change.

Then, with Dafny, from a thread or from asyncio:

    runs = trials(loaded, analysis, advice)         # a few milliseconds each
    results = [await verify_async(dafny, trial.request) for trial in runs]
    advice = with_proofs(advice, zip(runs, results))
    fixes_for(analysis, finding, advice)            # the titles now say which clauses are proved
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dafny_binding.fixes.actions import WANTS_CLAUSES, addition, fixes_for, subject
from dafny_binding.fixes.advice import Advice, Evidence, Suggestion
from dafny_binding.fixes.edits import Change, Edit, Fix, FixKind
from dafny_binding.fixes.ranking import QUICK, THOROUGH, Effort, advise

if TYPE_CHECKING:
    from dafny_binding.fixes.proving import Trial, trials, with_proofs

__all__ = [
    "QUICK",
    "THOROUGH",
    "WANTS_CLAUSES",
    "Advice",
    "Change",
    "Edit",
    "Effort",
    "Evidence",
    "Fix",
    "FixKind",
    "Suggestion",
    "Trial",
    "addition",
    "advise",
    "fixes_for",
    "subject",
    "trials",
    "with_proofs",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The verifier is loaded only by those who use it."""
        if name in ("Trial", "trials", "with_proofs"):
            return getattr(import_module("dafny_binding.fixes.proving"), name)
        raise AttributeError(f"module 'dafny_binding.fixes' has no attribute {name!r}")

"""What the words of a report mean, for a reader who has not seen the manual."""

from dafny_binding.codes import CODES
from dafny_binding.engine.manual import summary

CRITERIA = {
    "verified": "Dafny accepts it",
    "any_bound": "Some postcondition uses the spec: the paper's gate",
    "bound": "All do, and none is hollow",
    "faithful": "When run, every contract allows one answer",
    "end_to_end": "It passes every surface that was measured",
    "tight": "Every contract allows one answer, bound or not",
    "hidden_tests": "Its code passes tests that its author did not see",
    "with_hidden_tests": "It passes every surface, and the hidden tests",
}

VERDICTS = {
    "verifier": {
        "accepted": "Dafny proved it",
        "rejected": "Dafny found an error, or could not prove it",
        "timeout": "Dafny ran out of time",
        "error": "Dafny could not be run on it",
        "not-run": "No verdict was recorded, and Dafny was not run",
    },
    "postcondition": {
        "none": "It promises nothing",
        "unbound": "It promises something, but not in the spec's terms",
        "bound": "Some postcondition uses a function of the spec",
        "unknown": "The program is missing or does not parse",
    },
    "binding": {
        "bound": "Each postcondition uses the spec",
        "hollow": "A proof is skipped, a clause is always true, or the spec is changed",
        "inline": "A postcondition is its own, and uses no function of the spec",
        "missing": "A component has no postcondition",
        "no-component": "No method has an output",
        "unknown": "It could not be read in full, and so does not pass",
    },
    "behaviour": {
        "tight": "The contract allowed one answer for each input that was tried",
        "loose": "It allows several answers, which may be intended",
        "weak": "It accepts a wrong answer, or a body that does no work",
        "wrong": "It rejects an answer that a test expects",
        "faulty": "It allows one answer, but dodges some inputs, or the body breaks it",
        "unknown": "It could not be run far enough to tell, and so does not pass",
        "not-run": "The contracts were not run",
    },
}

PASS_AT_K = (
    "The chance that at least one of k samples of a problem passes, averaged over problems. "
    "Each criterion but the hidden tests includes being verified."
)
DIFFERENCES = (
    "The first group's share less the second's, in percentage points, on the problems that both have. "
    "A star marks a 95% interval that leaves out 0. Among many comparisons, one in twenty may do so by chance."
)
DUPLICATES = (
    "Solutions are one program if they differ only in layout, comments, the names that they declare, "
    "and their assertions, invariants and decreases clauses."
)


def meaning_of_code(code: str) -> str:
    """The first sentence of a finding's page. Any other text has no meaning to add."""
    return summary(code).partition(". ")[0].removesuffix(".").replace("`", "") if code in CODES else ""


AGAINST_REFERENCE = {
    "equivalent": "It is proved to mean the same as the reference",
    "weaker": "It refuses an input that the reference allows, or accepts an output that the reference rejects",
    "stronger": "It allows an input that the reference refuses, or rejects an output that the reference accepts",
    "different": "There is a witness each way",
    "no-stronger": "It is proved to be no stronger, and may be weaker",
    "no-weaker": "It is proved to be no weaker, and may be stronger",
    "unknown": "Neither a proof nor a witness was found, or a routine of the reference is not there",
}

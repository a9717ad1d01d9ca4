"""Random edits of Dafny text, biased towards those that move the boundaries of declarations."""

from hypothesis import strategies as st

_INSERTIONS = [
    *"{}()@\"'\n\r ;.x#",
    *["", "/*", "*/", "//", '@"', "{:", "\r\n", "by ", "ghost ", "least ", "method ", "function ", "predicate "],
    *["type", "module M {", "class C {", "import opened Spec ", "@Attr(1) ", "{:only} ", "\n#if X\n", "\n#endif\n"],
    *["ensures ", "assume false; ", "var x: int ", "true || "],
]

edits = st.lists(
    st.tuples(st.integers(0, 10_000), st.sampled_from([0, 0, 1, 2, 7, 40]), st.sampled_from(_INSERTIONS)),
    min_size=1,
    max_size=5,
)


def versions(text, chosen):
    """The text after each edit, and at last the original again."""
    edited = text
    for position, deleted, inserted in chosen:
        start = position * 7919 % (len(edited) + 1)
        edited = edited[:start] + inserted + edited[start + deleted :]
        yield edited
    yield text

"""Random pairs of contracts. Z3 looks for a counterexample to each direction that is claimed or denied."""

import re

import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding import diff_contracts
from tests.semantics.test_reasoner import CONNECTIVES, PARAMETERS, PRELUDE, THEORIES, Generator, n, solved, y


def random_pair(random, theories):
    """Two contracts on the result `y` that share some of their parts, as text and as formulas."""
    generator = Generator(random, theories)

    def edited(part):
        other = generator.formula(1)
        return random.choice([part, other, *[generator.joined(CONNECTIVES, part, other)] * 3])

    def contract(premise, claim):
        requires = re.sub(r"\by\b", "(n as int)", premise[0])
        header = f"method M({PARAMETERS.replace('y: int, ', '')}) returns (y: int)"
        text = f"{PRELUDE}{header} requires {requires} ensures {claim[0]} {{ }}"
        return text, z3.substitute(premise[1], (y, n)), claim[1]

    premise, claim = generator.formula(1), generator.formula(1)
    return contract(premise, claim), contract(random.choice([premise, premise, edited(premise)]), edited(claim))


def loses_something(old, new):
    """Z3's answer to whether the new contract refuses a call of the old, or accepts what the old rejects."""
    (_, old_requires, old_ensures), (_, new_requires, new_ensures) = old, new
    try:
        return solved(old_requires, z3.Or(z3.Not(new_requires), z3.And(new_ensures, z3.Not(old_ensures))))
    except z3.Z3Exception:
        return z3.unknown  # Its older solver for arithmetic refuses some mixtures of reals and integers.


def verdict(folder, old, new):
    (folder / "old.dfy").write_text(old[0])
    (folder / "new.dfy").write_text(new[0])
    found = diff_contracts(folder / "old.dfy", folder / "new.dfy")
    assert found.problems == ()
    return found.changes[0].change if found.changes else "equivalent"


@settings(max_examples=60)
@given(st.randoms(use_true_random=True), st.sampled_from(THEORIES))
def test_no_verdict_has_a_counterexample(tmp_path, random, theories):
    old, new = random_pair(random, theories)
    change, texts = verdict(tmp_path, old, new), (old[0], new[0])
    if change in ("equivalent", "no-weaker", "stronger"):
        assert loses_something(old, new) != z3.sat, texts
    if change in ("equivalent", "no-stronger"):
        assert loses_something(new, old) != z3.sat, texts
    if change in ("weaker", "different"):
        assert loses_something(old, new) != z3.unsat, texts
    if change in ("stronger", "different"):
        assert loses_something(new, old) != z3.unsat, texts

"""The verdict on a changed contract. A direction is claimed only with a proof, and denied only with a witness."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from dafny_binding.engine.comparison.copies import with_copies
from dafny_binding.engine.comparison.outcomes import ContractVerdict, Witness
from dafny_binding.engine.comparison.proofs import Directions, reasoned, reasoned_bodies, verified
from dafny_binding.engine.comparison.versions import TwoVersions, Versions, terms
from dafny_binding.engine.options import Options, Search
from dafny_binding.phrases import excerpt
from dafny_binding.rules.findings import display_name
from dafny_binding.rules.witnesses import for_input, values
from dafny_binding.semantics.pairing.fingerprint import claim_shapes
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.sources.loader import Loaded
from dafny_binding.syntax.operators import conjuncts

if TYPE_CHECKING:
    from dafny_binding.engine.comparison.witnesses import Direction, Disagreements


def compare_contracts(
    versions: Versions, pairs: Sequence[TwoVersions], loaded: Loaded, options: Options
) -> list[ContractVerdict]:
    """The verdict on each pair of routines. `loaded` is the new program, in which Dafny is asked if there is one."""
    proved = {pair: _by_text(versions, pair) for pair in pairs}
    if unsettled := [pair for pair in pairs if not _is_settled(pair, proved[pair])]:
        copies = with_copies(versions, unsettled)
        for pair, both in copies.pairs.items():
            proved[pair] = proved[pair].with_those_of(reasoned(both))
        if options.toolchain:
            still_open = {pair: proved[pair] for pair in copies.pairs}
            for pair, directions in verified(loaded, copies, still_open, options).items():
                proved[pair] = proved[pair].with_those_of(directions)
    search = None if options.static else options.search(loaded.config)
    return [_verdict(pair, proved[pair], search, of_bodies=False) for pair in pairs]


def compare_bodies(versions: Versions, pair: TwoVersions, search: Search) -> ContractVerdict:
    """The verdict on two versions of a function. A predicate is weaker if it holds of more."""
    both = with_copies(versions, (), [pair]).pairs.get(pair)
    return _verdict(pair, reasoned_bodies(both) if both else Directions(), search, of_bodies=True)


def _by_text(versions: Versions, pair: TwoVersions) -> Directions:
    """The text decides only where the clauses that both versions have still mean the same."""
    old, new = terms(pair.old), terms(pair.new)
    found = Directions(new.plainly_refines(old), old.plainly_refines(new))
    return found if any(found) and versions.keeps_meaning(pair) else Directions()


def _is_settled(pair: TwoVersions, proved: Directions) -> bool:
    """Whatever a lemma proves is true, so a solver may well call its loss no loss. Its callers would not."""
    return all(proved) or (any(proved) and (_states_a_fact(pair) or _runs_alike(pair)))


def _states_a_fact(pair: TwoVersions) -> bool:
    """Whether both versions are lemmas without results and with the same precondition, so that no witness can exist."""
    is_bare = all(symbol.kind == "lemma" and not symbol.routine.results for symbol in pair)
    return is_bare and terms(pair.old).requires == terms(pair.new).requires


def _runs_alike(pair: TwoVersions) -> bool:
    """Whether the versions differ only in a liberty that no run of them shows."""
    old, new = terms(pair.old), terms(pair.new)
    changed = {kind for kind, _ in old.liberties ^ new.liberties}
    return (old.requires, old.ensures) == (new.requires, new.ensures) and bool(changed) and "modifies" not in changed


def _verdict(pair: TwoVersions, proved: Directions, search: Search | None, *, of_bodies: bool) -> ContractVerdict:
    name = display_name(pair.new)
    if all(proved):
        return ContractVerdict("equivalent", f"{name} is written otherwise, and is proved to mean the same.")
    searched = None if search is None or _is_settled(pair, proved) else _searched(pair, proved, search, of_bodies)
    found = searched.found if searched else {}
    told = " ".join(
        dict.fromkeys(_told(name, direction, found[direction]) for direction in sorted(found, reverse=True))
    )
    if "weaker" in found:
        return ContractVerdict("different" if "stronger" in found else "weaker", told, found["weaker"])
    if "stronger" in found and searched and (proved.no_weaker or searched.is_thorough):
        return ContractVerdict("stronger", told, found["stronger"])
    if found:
        return ContractVerdict("unknown", f"{told} Whether it is also weaker could not be decided.", found["stronger"])
    edit = f"The body of {name} has changed." if of_bodies else _edit(pair)
    if proved.no_stronger:
        return ContractVerdict("no-stronger", f"{edit} It is proved to be no stronger, and may be weaker.")
    if proved.no_weaker:
        return ContractVerdict("no-weaker", f"{edit} It is proved to be no weaker.")
    return ContractVerdict("unknown", f"{edit} Neither a proof nor a witness was found.")


def _searched(pair: TwoVersions, proved: Directions, search: Search, of_bodies: bool) -> "Disagreements":
    # The evaluator takes longer to import than most comparisons take in all.
    from dafny_binding.engine.comparison.witnesses import disagreements

    wanted: set[Direction] = set()
    if not proved.no_weaker:
        wanted.add("weaker")
    if not proved.no_stronger:
        wanted.add("stronger")
    return disagreements(pair, wanted, search, of_bodies=of_bodies)


def _told(name: str, direction: "Direction", witness: Witness) -> str:
    where = for_input(witness.input)
    if witness.accepted and witness.rejected:
        return f"{name} now gives {_value(witness.accepted[0])}{where}, and gave {_value(witness.rejected[0])}."
    if witness.accepted:
        return f"{name} now accepts {values(witness.accepted[0])}{where}."
    if witness.rejected:
        return f"{name} now rejects {values(witness.rejected[0])}{where}."
    call = f"the input {values(witness.input)}" if witness.input else "a call"
    return f"{name} no longer allows {call}." if direction == "weaker" else f"{name} now allows {call}."


def _value(shown: Mapping[str, str]) -> str:
    return f"`{excerpt(next(iter(shown.values())))}`"


def _edit(pair: TwoVersions) -> str:
    """The change to the text that matters most, in a sentence."""
    old, new, name = terms(pair.old), terms(pair.new), display_name(pair.new)
    if old.signature != new.signature:
        return f"{name} has another signature."
    for holder, other, keyword, verb in (
        (pair.old, pair.new, "ensures", "no longer ensures"),
        (pair.new, pair.old, "requires", "now requires"),
        (pair.new, pair.old, "ensures", "now ensures"),
        (pair.old, pair.new, "requires", "no longer requires"),
    ):
        if claim := _only_in(holder, other, keyword):
            return f"{name} {verb} `{claim}`."
    if kinds := sorted({kind for kind, _ in old.liberties ^ new.liberties}):
        what = f"`{kinds[0]}` on a type parameter" if kinds[0].startswith("(") else f"`{kinds[0]}`"
        return f"{name} differs in its {what}."
    return f"What the contract of {name} uses has changed."


def _only_in(holder: Symbol, other: Symbol, keyword: str) -> str | None:
    theirs = terms(other).requires if keyword == "requires" else terms(other).ensures
    for clause in holder.routine.clauses:
        for part in conjuncts(clause.expressions[0]) if clause.keyword == keyword else ():
            if any((keyword, claim) not in theirs for claim in claim_shapes(holder, part, with_results=True)):
                return excerpt(holder.text(part), 100)
    return None

"""The weights by which candidate clauses are ordered.

A cost says how unlikely an author is to write something. Costs add up, the cheapest clause comes first, and the unit
is what it costs to leave out one input. The values were developed on the methods of `benchmarks/fixes.py`.
"""

from attrs import frozen


@frozen(kw_only=True)
class Weights:
    """Every cost, saving and threshold of the ranking. A saving is subtracted."""

    # What a clause leaves out.

    unused_input: float = 1.0
    """A result usually depends on every input."""
    unused_output: float = 1.5
    """An output that no clause mentions is unconstrained, which is worse."""
    most_unused_inputs: int = 3
    """Past this, a wide signature would make every clause look hopeless."""

    # The values that are passed. A parameter or a result as it stands is free.

    array_contents: float = 0.1
    """`a[..]` is the usual way to give an array to a function."""
    field: float = 0.9
    """A spec more often takes the whole object."""
    size_of_input: float = 1.2
    """`|s|` often ends a recursion, but says less of the input than `s`."""
    size_of_output: float = 2.5
    """`|r|` would otherwise pass for a clause about `r` wherever a number is wanted."""
    zero: float = 1.5
    """The commonest start of a recursion. It costs more than leaving out an input, so an input is tried first."""
    literal_of_body: float = 1.8
    """As in `Power(2, n)`. The body's use of it is some evidence, which the next three lack."""
    empty_sequence: float = 2.0
    """The start of an accumulator."""
    one: float = 2.2
    """The start of a product, or of counting from 1."""
    truth_value: float = 2.5
    """A spec is seldom called with a fixed flag."""
    selected_element: float = 0.8
    """`s[k]` presumes that the result `k` is a position."""
    bound_index: float = 1.0
    """A claim about each element seldom needs its position as well."""

    # How an argument suits its parameter. One of the same name is free.

    similar_name: float = 0.25
    """They share a word, so they are nearly as good as the same."""
    other_name: float = 0.6
    """Less than an unused input, since authors often name things differently."""
    misplaced_name: float = 0.8
    """The names point to another pairing: the argument is named like another parameter, or the reverse."""
    out_of_order: float = 0.5
    """A spec tends to take its arguments in the routine's order."""
    redundant_argument: float = 0.6
    """It mentions nothing that earlier arguments did not."""
    repeated_constant: float = 1.2
    """`F(0, 0, x)` is more often a way to fill parameters than a meaning."""
    output_in_search: float = 3.0
    """A saving, only while argument lists are pruned: one without an output may never become a postcondition."""

    # Which function describes the routine.

    part_of_another: float = 1.3
    """A function that another calls is likely its helper."""
    describes_inputs: float = 1.0
    """The precondition uses it."""
    sounds_internal: float = 0.8
    """Its name has a word such as `helper` or `loop`."""
    in_another_file: float = 0.3
    """A library is less likely to be about this routine than its own file or its spec is."""
    computed_with: float = 0.5
    """The body calls it, and that the body returns what it does says little."""
    sounds_final: float = 0.4
    """A saving for a word such as `correct` or `expected`."""
    shares_name: float = 0.8
    """A saving, in full where the routine's name and its own have the same words, as `Sort` and `IsSorted` do."""
    shares_precondition: float = 0.3
    """A saving where it mentions a function that the routine requires, and so is about the same inputs."""
    keeps_invariant: float = 0.8
    """A saving for `Valid()`, which a routine that changes its object nearly always ensures."""

    # Which functions are tried at all, where there are too many.

    missing_argument: float = 2.0
    """For each parameter for which no value seems to be at hand."""
    characters_per_unit: int = 3_000
    """A spec tends to stand near its routine. About a hundred lines between them cost 1."""
    most_for_distance: float = 3.0
    """Past some distance, further is no worse."""
    distance_of_another_file: int = 1_000
    """In characters. A file that was included on purpose counts as near."""

    # The form of the clause. A predicate applied to the outputs is free.

    equation: float = 0.2
    """`r == F(x)` is as common, and gives way only in a tie."""
    membership: float = 0.8
    """`x in F(r)` says little by itself."""
    all_or_some: float = 0.8
    """`b <==> forall ...` is the usual contract of a search."""
    preserved_summary: float = 1.0
    """`Sum(r) == Sum(s)` is the usual contract of a rearrangement."""
    quantifier: float = 1.5
    """An author who has a spec function usually puts the quantifier inside it."""
    negation: float = 2.0
    """Predicates are mostly named for what should hold."""
    nesting: float = 2.0
    """There are so many ways to nest calls that some would fit by chance."""
    inverse: float = 2.0
    """`Decode(r) == s` is rarer than `r == Encode(s)`."""
    preserved_value: float = 4.0
    """`F(r) == F(x)` of two numbers is seldom true but for `r == x`."""
    guard_on_inputs: float = 1.2
    """The author would have required it, had they meant this function. Each further guard costs less."""
    guard_on_outputs: float = 0.5
    """It adds a claim, where a guard on inputs takes cases away."""

    # Clauses that are as good as written.

    from_spec: float = 20.0
    """A saving that puts the paired spec's own clauses before any guess."""
    binds: float = 1.0
    """A saving that puts those of them that call a spec function first."""
    from_proof: float = 1.0
    """A saving, since an author proves what they mean to ensure."""
    per_token: float = 0.15
    """A long invariant is more likely a step of the proof than its point."""
    accumulating: float = 1.0
    """`Gcd(g, 0) == Gcd(m, n)` is such a step."""
    corroborated: float = 0.7
    """A saving where the proof and the types lead to the same clause."""

    # What running the body shows.

    weakness: float = 3.0
    """In full for accepting every wrong output, which outweighs any hint from names."""
    rejects_nothing: float = 2.0
    """On top of that, since such a clause may be always true."""
    untested: float = 0.5
    """Small, since being hard to run does not make a clause unlikely."""
    near_tie: float = 0.25
    """A difference in cost that one similar name could make, and so no ground to doubt a body."""
    far_fetched: float = 2.0
    """A clause that costs this much more than one that the body breaks probably holds by accident."""
    nearly_all: float = 0.9
    """The share of wrong outputs that a complete contract rejects. The rest may be other right answers."""


WEIGHTS = Weights()

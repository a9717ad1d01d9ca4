"""How much work goes into judging one contract. A million steps take about a tenth of a second.

The figures were settled on the development programs. Changing one changes which witnesses are found.
"""

from typing import Self

from attrs import evolve, field, fields, frozen


def _scaling(default: int) -> int:
    """A figure that the user's budget multiplies."""
    return field(default=default, metadata={"scales": True})


@frozen(kw_only=True)
class Budget:
    """The effort of each stage of the search. It is counted in steps and tries, so every machine gives one result."""

    # The user's tests.
    all_tests_steps: int = _scaling(12_000_000)
    """The largest share, as a test is the best evidence."""
    test_steps: int = _scaling(3_000_000)
    """For one question about a test, whose input may be far larger than a generated one."""
    mutated_tests: int = _scaling(100)
    """Of more tests than this, an even sample is mutated."""
    modest_test: int = 2_000
    """Of the tests with more parts than this only one is mutated, or they would take all the steps."""

    # Generated inputs.
    search_steps: int = _scaling(1_200_000)
    """For finding inputs and mutating their outputs. It is what an ordinary component costs at most."""
    question_steps: int = _scaling(40_000)
    """For one run on a generated input. An input that needs more gives way to smaller ones."""
    inputs: int = _scaling(20)
    """Enough to go once through the sizes that inputs are drawn in."""
    inputs_if_cheap: int = _scaling(60)
    cheap_floor: int = _scaling(1_100_000)
    """While this much of `search_steps` is left, the contract is cheap enough to try more than `inputs`."""
    inputs_once_loose: int = 5
    """Once two outputs are accepted, further inputs serve only to weed out trivial bodies."""
    hopeless_inputs: int = 12
    """If none of so many could be decided, more will not be."""
    costly_inputs: int = 5
    """The same, where the last of them ran out of steps though each was smaller than the one before."""
    misses: int = 40
    """Candidates in a row that fail the precondition, before the inputs are taken to have run out."""
    first_misses: int = 1_000
    """The same before any input is found, when giving up would mean `unknown`."""
    costly_misses: int = 2
    large_state_factor: int = 5
    """If so many first candidates run out of steps, each later one gets this many times more. After as many again the
    search is given up."""
    candidate_steps: int = 150
    """Charged for each candidate, for the work on it that is not compiled code."""

    large_source: int = _scaling(8_000)
    """A contract that reaches more characters of code is large. Unfolding it for guards and ties would take seconds."""
    inputs_if_large: int = _scaling(4)
    first_input_steps_if_large: int = _scaling(250_000)

    # Other outputs for one input.
    mutants: int = 10
    mutants_in_all: int = 80
    """Shared among the inputs where there are few, so that each gets more than `mutants`."""
    mutants_of_definition: int = 3
    """A contract that equates each result with something can hardly accept a mutant."""
    inputs_per_alternative: int = 6
    """Solving the postcondition for a second output is costly, so it is done for one input in so many."""
    output_searches: int = 5
    """Starts from which the postcondition is solved, where the body gives no accepted output."""
    scanned_numbers: int = 40
    """If those fail, a numeric result is looked for by counting this far."""
    scanned_indices: int = 8
    """The same for each of two, which is as long as generated sequences mostly are."""
    substitutions: int = 3
    """Mutants of an object with a representation. Each copies all of its cells."""

    tie_steps: int = _scaling(150_000)
    """For tiny inputs in which much is equal, before a contract is called tight."""
    flag_steps: int = _scaling(100_000)
    """For outputs with the opposite flag, likewise."""
    flag_tries: int = 8
    """The solver picks one way to make the rest fit, which may be a wrong one."""
    small_numbers: int = 5
    small_outputs: int = 50
    """Of a tiny input, so many outputs are tried. That is all of them for two indices."""

    # The body against its own contract.
    body_steps: int = _scaling(80_000)
    """Few, as a wrong body mostly fails on its first inputs."""
    claim_steps: int = _scaling(30_000)
    """The same for a lemma or an exempt function, of which a code base has thousands."""
    claim_source: int = _scaling(4_000)
    """The characters of code that such a claim may reach. Compiling is most of what it costs."""
    body_inputs: int = _scaling(20)
    suspects: int = 3
    """Inputs on which the body failed that are run again, to see whether a choice or a guess was the cause."""

    # Making a formula true.
    repair_passes: int = 9
    """Mending one atom may break another, so the formula is gone through again."""
    guesses: int = 5
    """Random values for an atom that cannot be solved."""
    rounds_of_guessing: int = 3
    """Passes with nothing exact to do, after which a fresh start is the better bet."""

    # Trivial bodies. One that survives is an accusation, so it has to be tried much harder than a mutant.
    trivial_bodies: int = 150
    """With several results, the combinations of their constants would have no end."""
    guard_steps: int = _scaling(300_000)
    """For inputs on both sides of each guard, where a trivial body is likeliest to fail."""
    tries_per_guard: int = 4
    further_steps: int = _scaling(400_000)
    """For larger inputs, where every output so far was trivial."""
    confirmation_steps: int = _scaling(1_000_000)
    confirming_inputs: int = _scaling(200)
    """Ten times the usual number, as a body that does no work may fail only rarely."""
    last_guard_steps: int = _scaling(500_000)
    """For the guards that no input has met. One that stays unmet acquits the contract."""
    finalists: int = 4
    """Bodies against which inputs are then aimed, one by one."""
    finalist_steps: int = _scaling(250_000)
    """The least that each of them gets, whatever the one before has spent."""

    invariant_steps: int = _scaling(150_000)
    """For an accepted output that breaks the object's invariant, which the first mutants mostly do."""

    # The witness.
    shrinking_steps: int = _scaling(150_000)
    """Few, since a smaller witness changes no verdict."""
    shrinks: int = 30

    factor: float = 1.0
    """What the figures that scale have been multiplied by."""

    def times(self, factor: float) -> Self:
        scaling = [figure.name for figure in fields(Budget) if figure.metadata.get("scales")]
        figures = {name: max(1, int(getattr(self, name) * factor)) for name in scaling}
        return evolve(self, factor=self.factor * factor, **figures)

    def scaled(self, count: int) -> int:
        """For a count that is worked out from the figures that do not scale."""
        return max(1, int(count * self.factor))


BUDGET = Budget()

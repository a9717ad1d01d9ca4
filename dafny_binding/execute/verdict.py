"""Runs a contract on tests, on generated inputs, on mutants and on trivial bodies, and draws the verdict."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import NamedTuple

from dafny_binding.execute.contract import CompiledContract, Input, Output, Refusal, Truth
from dafny_binding.execute.evidence import Ambiguity, BehaviourVerdict, Evidence, Failure, Shortcut, Tally
from dafny_binding.execute.examples import Example, as_plain
from dafny_binding.execute.quantifiers.formulas import Formula, all_of, negated
from dafny_binding.execute.runtime.faults import FAULTS, reason_for
from dafny_binding.execute.runtime.json_values import Mismatch
from dafny_binding.execute.runtime.machine import TOO_DEEP, Unknown
from dafny_binding.execute.runtime.values import MAX_WEIGHT
from dafny_binding.execute.search.budget import BUDGET, Budget
from dafny_binding.execute.search.inputs import Inputs
from dafny_binding.execute.search.outputs import Outputs
from dafny_binding.execute.search.trivial_bodies import TrivialBody, guards, is_definition, objections, trivial_bodies

_MAX_SAVED = 1_000
"""A witness of more characters than this is of no use as a line of a tests file."""
_TIGHT_SHARE = 0.9
"""The share of the inputs that must be decided for `tight`. A few that cost too much are no ground for doubt."""


def judge(
    contract: CompiledContract, examples: Iterable[Example] = (), *, seed: int = 0, budget: float = 1.0
) -> Evidence:
    """The evidence for a verdict, which is the same for the same arguments. `budget` multiplies every effort.

    Whatever the program does, it gets a verdict. An exception is a bug of ours, or comes from reading `examples`.
    """
    if contract.obstacle:
        return Evidence(verdict="unknown", reason=contract.obstacle)
    try:
        return _Trial(contract, seed, BUDGET.times(budget)).run(examples)
    except Mismatch:
        raise
    except RecursionError:
        return Evidence(verdict="unknown", reason=TOO_DEEP)
    except FAULTS as error:
        # An ill-typed program can give values that cannot be shown or compared.
        contract.machine.raise_if_bug(error)
        return Evidence(verdict="unknown", reason=reason_for(error))


class _Pair(NamedTuple):
    """Two outputs that the contract accepts for one input."""

    given: Input
    first: Output
    second: Output


class _Score:
    """How many inputs pinned down one output, and why the others did not."""

    def __init__(self) -> None:
        self.pinned = 0
        self.doubts: Counter[str] = Counter()

    @property
    def tried(self) -> int:
        return self.pinned + self.doubts.total()

    @property
    def is_tight(self) -> bool:
        return self.pinned > 0 and self.pinned >= _TIGHT_SHARE * self.tried


class _Trial:
    """The judging of one contract, with what has been found so far."""

    def __init__(self, contract: CompiledContract, seed: int, budget: Budget) -> None:
        self.contract, self.machine, self.budget = contract, contract.machine, budget
        self.inputs = Inputs(contract, seed, self.budget.question_steps)
        self.outputs = Outputs(contract, self.inputs.generator, self.budget.question_steps)
        self.positives, self.negatives, self.mutants = Tally(), Tally(), Tally()
        self.rejected: list[Failure] = []
        self.excluded: list[Failure] = []
        self.accepted: list[Failure] = []
        self.tested, self.generated = _Score(), _Score()
        self.pair: _Pair | None = None
        self.is_definition = False
        self.tried: list[tuple[Input, Output | None]] = []
        """Every input that meets the precondition, with an accepted output where one was found."""

    def run(self, source: Iterable[Example]) -> Evidence:
        # Reading the tests takes time, and no steps that matter.
        self.machine.allow(1 << 60, self.budget.factor)
        examples = list(takewhile(lambda _: not self.machine.is_late, source))
        self.machine.grant(self.budget.all_tests_steps)
        self.outputs.steps = self.budget.test_steps
        self.is_definition = self.machine.attempt(is_definition, self.contract, BUDGET.test_steps) is True
        checked = [(example, self._check(example)) for example in examples]
        right = [(example, passed) for example, passed in checked if example.valid and passed is not False]
        costly = [pair for pair in right if pair[1] is True and pair[0].size > self.budget.modest_test]
        right = [pair for pair in right if pair[1] is not True or pair[0].size <= self.budget.modest_test] + costly[:1]
        sample = right[:: 1 + len(right) // self.budget.mutated_tests] if not self.rejected else []
        for example, passed in sample:
            if isinstance(passed, Unknown):
                self.tested.doubts[passed.reason] += 1
            else:
                self._examine(example.given, example.output, self.tested, len(sample))
        from_tests = bool(self.rejected or self.accepted or self.pair)
        trivial = None
        self.outputs.steps = self.budget.question_steps
        if not self.rejected and not self.accepted:
            trivial = self._search(shrinks=not from_tests)
        score = self._score()
        verdict = self._verdict(trivial, score)
        return Evidence(
            verdict=verdict,
            reason=self._reason(score) if verdict == "unknown" else None,
            from_tests=from_tests or (verdict == "tight" and score is self.tested),
            rejected=tuple(self.rejected),
            excluded=tuple(self.excluded),
            accepted=tuple(self.accepted),
            ambiguity=self.pair and self._ambiguity(self.pair),
            shortcut=trivial,
            positives=self.positives,
            negatives=self.negatives,
            mutants=self.mutants,
            inputs=len(self.tried),
        )

    def _score(self) -> _Score:
        """The tests decide, unless a few of them are left in doubt; then the generated inputs count with them."""
        tested, both = self.tested, _Score()
        if not tested.tried:
            return self.generated
        if tested.is_tight or 2 * tested.pinned < tested.tried:
            return tested
        both.pinned, both.doubts = tested.pinned + self.generated.pinned, tested.doubts + self.generated.doubts
        return both

    def _verdict(self, trivial: Shortcut | None, score: _Score) -> BehaviourVerdict:
        if self.rejected:
            return "wrong"
        if self.accepted or trivial:
            return "weak"
        if self.machine.is_late:
            return "unknown"
        return "loose" if self.pair else "tight" if score.is_tight else "unknown"

    def _reason(self, score: _Score) -> str:
        if self.machine.is_late:
            return "the time is up"
        if score.doubts:
            return score.doubts.most_common(1)[0][0]
        if self.tried:
            return "no other output was found to try"
        obstacles = self.inputs.obstacles.most_common(1)
        return "no input met the precondition" + (f": {obstacles[0][0]}" if obstacles else "")

    def _check(self, example: Example) -> Truth:
        """Asks the contract about one test, and says whether it agrees."""
        contract, given, output, steps = self.contract, example.given, example.output, self.outputs.steps
        tally = Tally() if output is None else self.positives if example.valid else self.negatives
        refusal = contract.excluding(given, steps) if example.size <= MAX_WEIGHT else Unknown("a test is too large")
        if isinstance(refusal, Refusal) and not self.machine.chose:
            self._fail(self.excluded, example, refusal, None)
            return False
        if refusal is None and output is not None:
            refusal = contract.rejecting(given, output, steps)
            if isinstance(refusal, Refusal) and example.valid:
                others = [contract.rejecting(given, other, steps) for other in contract.aliased(given, output)]
                refusal = None if None in others else next((o for o in others if isinstance(o, Unknown)), refusal)
        if self.machine.chose and not isinstance(refusal, Unknown) and (refusal is None) != example.valid:
            refusal = Unknown("the contract depends on which value a `:|` picks")
        if isinstance(refusal, Unknown):
            tally.unknown += 1
            return refusal
        if (refusal is None) == example.valid or output is None:
            tally.right += 1
            return True
        tally.wrong += 1
        self._fail(self.rejected if example.valid else self.accepted, example, refusal, output)
        return False

    def _fail(self, failures: list[Failure], example: Example, refusal: Refusal | None, output: Output | None) -> None:
        """Only the first of a kind is shown, so only its values are printed."""
        if failures:
            failures.append(Failure(example.origin, {}))
            return
        clause, formal = refusal or (None, None)
        shown = self.contract.shown_output(example.given, output) if output else None
        typed = formal and (formal.name, repr(formal.sort))
        failures.append(Failure(example.origin, self.contract.shown_input(example.given), shown, clause, typed))

    def _examine(self, given: Input, right: Output | None, score: _Score, among: int) -> Unknown | None:
        """Sets an accepted output against its mutants. `among` is how many inputs will share the work."""
        found = right or self.outputs.accepted(given)
        doubt = found if isinstance(found, Unknown) else None
        self.tried.append((given, None if isinstance(found, Unknown) else found))
        rejected = self.mutants.right
        if isinstance(found, Output):
            is_foregone = self.is_definition and score is self.generated
            usual = max(self.budget.mutants, self.budget.mutants_in_all // among)
            count = self.budget.scaled(self.budget.mutants_of_definition if is_foregone else usual)
            others: Iterable[Output] = self.outputs.mutants(given, found, count)
            if not self.is_definition and (len(self.tried) - 1) % self.budget.inputs_per_alternative == min(
                3, among - 1
            ):
                others = chain(others, self.outputs.rivals(given, found))
            doubt = self._compare(given, found, others)
        if doubt is None:
            score.pinned += self.mutants.right > rejected
        elif self.machine.left > 0 or not score.tried:
            # An input that was cut short by the end of the whole budget was not tried in full.
            score.doubts[doubt.reason] += 1
        return doubt

    def _compare(self, given: Input, right: Output, others: Iterable[Output]) -> Unknown | None:
        doubt = None
        for other in others:
            verdict = self.contract.accepts(given, other, self.outputs.steps)
            if verdict is False:
                self.mutants.right += 1
            elif not self.contract.differ(given, right, other):
                continue
            elif isinstance(verdict, Unknown):
                self.mutants.unknown += 1
                doubt = verdict
                if verdict.costly:
                    break
            else:
                self.mutants.wrong += 1
                self.pair = self.pair or _Pair(given, right, other)
        return doubt

    def _search(self, *, shrinks: bool) -> Shortcut | None:
        contract, machine, score = self.contract, self.machine, self.generated
        machine.grant(self.budget.search_steps)
        among = BUDGET.inputs if contract.inputs else 1
        for given in self.inputs.take(self.budget.inputs_if_cheap, machine.left // 2):
            doubt = self._examine(given, None, score, among)
            if doubt is not None and doubt.costly:
                self.inputs.back_off()
            is_costly = machine.left < self.budget.cheap_floor
            has_enough = score.tried >= self.budget.inputs and (self.is_definition or is_costly)
            is_loose = self.pair and len(self.tried) >= self.budget.inputs_once_loose
            is_hopeless = score.tried >= self.budget.hopeless_inputs and not score.pinned
            if has_enough or is_loose or is_hopeless:
                break
        if not self.tried or (self.is_definition and not self.pair):
            return None
        machine.grant(self.budget.confirmation_steps)
        bodies = self._meeting(trivial_bodies(contract), self.tried)
        body = self._trivial_body(bodies) if bodies or not self.pair else None
        machine.grant(self.budget.shrinking_steps)
        if body:
            self._witness_with(body)
        if self.pair and shrinks:
            self.pair = self._shrunk(self.pair, body)
        return body and Shortcut(body.returns, contract.modifies, len(self.tried))

    def _explore_guards(self) -> list[Formula] | None:
        """Tries inputs on both sides of each guard. Gives those that none met, or None if they cannot be told."""
        self.machine.grant(self.budget.guard_steps)
        found = self.machine.attempt(guards, self.contract, self.machine.left)
        if isinstance(found, Unknown):
            return None
        unreached = self._unreached(found, self.budget.tries_per_guard)
        if not self.pair:
            # Where a guard fails, the contract may say nothing at all; likelier still where they all do.
            failures = [negated(guard) for guard in found]
            self._unreached(failures, self.budget.tries_per_guard // 2)
            if len(failures) > 1:
                self._unreached([all_of(failures)], self.budget.tries_per_guard)
        return unreached

    def _trivial_body(self, bodies: list[TrivialBody]) -> TrivialBody | None:
        """One of these, which have met the contract so far, that meets it at every guard and on many more inputs."""
        machine, known = self.machine, len(self.tried)
        unreached = self._explore_guards()
        machine.grant(self.budget.confirmation_steps)
        bodies = self._meeting(bodies, self.tried[known:])
        if bodies and not self.pair:
            bodies = self._look_further(bodies)
        if not bodies or not self.pair or unreached is None:
            return None
        self.inputs.grow()
        more = self.inputs.take(self.budget.confirming_inputs - len(self.tried), machine.left // 2)
        bodies, known = self._confirmed(bodies, more), len(self.tried)
        machine.grant(self.budget.last_guard_steps)
        if not bodies or self._unreached(unreached, 5 * self.budget.tries_per_guard):
            return None
        self.inputs.calm()
        for body in bodies[: self.budget.finalists]:
            if self._meeting([body], self.tried[known:]):
                machine.grant(max(machine.left, self.budget.finalist_steps))
                if self._withstands(body):
                    return body
            # Only the first has been tried on the inputs that confirmed it.
            known = 0
        return None

    def _look_further(self, bodies: list[TrivialBody]) -> list[TrivialBody]:
        """Where every output so far was trivial, as for a filter that little passes, the inputs were too dull."""
        self.machine.grant(self.budget.further_steps)
        self.inputs.grow()
        for given in self.inputs.take(self.budget.confirming_inputs - len(self.tried), self.machine.left // 2):
            doubt = self._examine(given, None, _Score(), BUDGET.inputs)
            if doubt is not None and doubt.costly:
                self.tried.pop()
                self.inputs.back_off()
            else:
                bodies = self._meeting(bodies, self.tried[-1:])
            if self.pair or not bodies:
                break
        self.machine.grant(self.budget.confirmation_steps)
        return bodies

    def _unreached(self, goals: list[Formula], tries: int) -> list[Formula]:
        """Aims inputs at the guards that none has met, and gives those that are left."""
        left = []
        for goal in goals:
            if any(self.inputs.holds(goal, given) for given, _ in reversed(self.tried)):
                continue
            aimed = self.inputs.aimed(goal, self.budget.scaled(tries))
            given = next((given for given in aimed if given and self.inputs.holds(goal, given)), None)
            if given is None:
                left.append(goal)
            else:
                self._examine(given, None, self.generated, BUDGET.inputs)
        return left

    def _meeting(self, bodies: list[TrivialBody], tried: Sequence[tuple[Input, Output | None]]) -> list[TrivialBody]:
        """Those that meet the contract on all of these inputs. They serve as mutants on the way."""
        for given, right in tried:
            bodies = [body for body in bodies if self._meets(body, given)]
            for other in [body.output(given) for body in bodies if right and not self.pair]:
                if right and self.contract.differ(given, right, other):
                    self.pair = self.pair or _Pair(given, right, other)
        return bodies

    def _meets(self, body: TrivialBody, given: Input) -> bool:
        return self.contract.accepts(given, body.output(given), self.outputs.steps) is True

    def _withstands(self, body: TrivialBody) -> bool:
        """Whether it meets the contract on inputs that are aimed at its own failure."""
        goals = self.machine.attempt(partial(objections, self.contract), body, self.outputs.steps)
        if isinstance(goals, Unknown):
            return False
        for given in (
            given
            for goal in goals
            for given in self.inputs.aimed(goal, self.budget.scaled(self.budget.tries_per_guard))
        ):
            verdict = given is not None and self.contract.accepts(given, body.output(given), self.outputs.steps)
            if verdict is not True and not (isinstance(verdict, Unknown) and verdict.costly):
                return False
        return True

    def _confirmed(self, bodies: list[TrivialBody], more: Iterable[Input]) -> list[TrivialBody]:
        for given in more:
            while bodies:
                verdict = self.contract.accepts(given, bodies[0].output(given), self.outputs.steps)
                if verdict is True:
                    self.tried.append((given, None))
                elif isinstance(verdict, Unknown) and verdict.costly:
                    self.inputs.back_off()
                else:
                    bodies = self._meeting(bodies[1:], self.tried)
                    continue
                break
            if not bodies or self.machine.left < 2 * self.outputs.steps:
                break
        return bodies

    def _witness_with(self, body: TrivialBody) -> None:
        """The best witness sets the trivial body's output against a better one."""
        for given, right in self.tried:
            if right and self.contract.differ(given, right, body.output(given)):
                self.pair = _Pair(given, right, body.output(given))
                return

    def _shrunk(self, pair: _Pair, body: TrivialBody | None) -> _Pair:
        shows_body = body is not None and not self.contract.differ(pair.given, pair.second, body.output(pair.given))

        def others(given: Input, right: Output) -> Iterable[Output]:
            return (
                [body.output(given)] if body and shows_body else self.outputs.mutants(given, right, self.budget.mutants)
            )

        tries = self.budget.shrinks
        while tries > 0:
            for given in islice(self.inputs.simpler(pair.given), tries):
                tries -= 1
                if smaller := self._pair_for(given, others):
                    pair = smaller
                    break
            else:
                break
        return pair

    def _pair_for(self, given: Input, others: Callable[[Input, Output], Iterable[Output]]) -> _Pair | None:
        contract, steps = self.contract, self.outputs.steps
        right = self.outputs.accepted(given) if contract.allows(given, steps) is True else None
        if not isinstance(right, Output):
            return None
        for other in others(given, right):
            if contract.accepts(given, other, steps) is True and self.contract.differ(given, right, other):
                return _Pair(given, right, other)
        return None

    def _ambiguity(self, pair: _Pair) -> Ambiguity:
        contract, (given, first, second) = self.contract, pair
        self.machine.grant(self.budget.shrinking_steps)
        shown = contract.shown_input(given), contract.shown_output(given, first), contract.shown_output(given, second)
        is_short = sum([len(text) for values in shown for text in values.values()]) < _MAX_SAVED
        try:
            return Ambiguity(*shown, as_plain(contract, given, second) | {"valid": False} if is_short else None)
        except (Mismatch, RecursionError):
            pass
        except FAULTS as error:
            self.machine.raise_if_bug(error)
        return Ambiguity(*shown)

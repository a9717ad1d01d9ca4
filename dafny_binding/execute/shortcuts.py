"""Whether a contract can be met without doing the work. That is an accusation, so it is tried hard."""

from collections.abc import Iterable, Sequence
from functools import partial

from dafny_binding.execute.contract import Input, Output
from dafny_binding.execute.evidence import Gap, OpenBound, Shortcut
from dafny_binding.execute.invariants import lost_invariant
from dafny_binding.execute.open_bounds import Bound, open_bounds
from dafny_binding.execute.pairs import Pair
from dafny_binding.execute.quantifiers.formulas import Formula, all_of, negated
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.trivial_bodies import (
    TrivialBody,
    guards,
    objections,
    overwriting_bodies,
    trivial_bodies,
)
from dafny_binding.execute.trial import Score, Trial


class Shortcuts:
    """The search for a trivial body, or else for a bound that is open on one side, or an invariant that is lost."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.contract, self.machine, self.budget = trial, trial.contract, trial.machine, trial.budget
        self.inputs, self.outputs, self.tried = trial.inputs, trial.outputs, trial.tried
        self.body: TrivialBody | None = None
        """The one that was found."""

    def find(self, *, bounds: bool = True) -> Gap | None:
        """It leaves the trial with the pair that shows it best."""
        self.machine.grant(self.budget.confirmation_steps)
        bodies = self._meeting(trivial_bodies(self.contract), self.tried)
        # The guards are explored for a second output too, while none is known.
        seeks_pair = not self.trial.pair and not self.inputs.is_large
        self.body = self._trivial_body(bodies) if bodies or seeks_pair else None
        if self.body is None and self.trial.pair:
            self.body = self._overwriting_body()
        self.machine.grant(self.budget.shrinking_steps)
        if self.body is None:
            return self._open_bound() or lost_invariant(self.trial) if bounds and self.trial.pair else None
        if not self._shows(self.body):
            self.trial.pair = self._pair_with(self.body) or self.trial.pair
        overwrites = self.body.overwrite.statement if self.body.overwrite else None
        return Shortcut(self.body.returns, self.contract.modifies, len(self.tried), overwrites)

    def may_exist(self, inputs: Sequence[Input]) -> bool:
        """A quick look: whether a trivial body meets the contract on these."""
        return bool(self._meeting(trivial_bodies(self.contract), [(given, None) for given in inputs]))

    def _shows(self, body: TrivialBody) -> bool:
        """Whether the pair sets this body against a wrong answer. So it does where the real body is as plain."""
        pair = self.trial.pair
        if pair is None or self.trial.is_by_design or body.overwrite or not any(term.slots for term in body.terms):
            return False
        return not self.contract.differ(pair.given, pair.first, body.output(pair.given))

    def _overwriting_body(self) -> TrivialBody | None:
        self.machine.grant(self.budget.confirmation_steps)
        bodies = [
            body for body in self._meeting(overwriting_bodies(self.contract), self.tried) if self._pair_with(body)
        ]
        return self._trivial_body(bodies) if bodies else None

    def _open_bound(self) -> OpenBound | None:
        self.machine.grant(self.budget.confirmation_steps)
        for bound in open_bounds(self.trial):
            if self._stays_open(bound):
                self.trial.pair = bound.pair(self.tried)
                return OpenBound(bound.number.path, "larger" if bound.sign > 0 else "smaller", len(self.tried))
        return None

    def _stays_open(self, bound: Bound) -> bool:
        known = len(self.tried)
        if self._explore_guards() != []:
            return False
        self.machine.grant(self.budget.confirmation_steps)
        for given in self.inputs.take(self.budget.inputs_if_cheap - len(self.tried), self.machine.left // 4):
            right = self.outputs.accepted(given)
            if isinstance(right, Output):
                self.tried.append((given, right))
        return bound.is_open(self.tried[known:]) is not False

    def _explore_guards(self) -> list[Formula] | None:
        """Tries inputs on both sides of each guard. Gives those that none met, or None if they cannot be told."""
        self.machine.grant(self.budget.guard_steps)
        found = self.machine.attempt(guards, self.contract, self.machine.left)
        if isinstance(found, Unknown):
            return None
        unreached = self._unreached(found, self.budget.tries_per_guard)
        if not self.trial.pair:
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
        if bodies and not self.trial.pair:
            bodies = self._look_further(bodies)
        if not bodies or not self.trial.pair or unreached is None:
            return None
        # A second search for the guards of a large contract takes a second, and all but always fails too.
        if unreached and self.inputs.is_large:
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
            doubt = self.trial.examine(given, None, Score(), BUDGET.inputs)
            if doubt is not None and doubt.costly:
                self.tried.pop()
                self.inputs.back_off()
            else:
                bodies = self._meeting(bodies, self.tried[-1:])
            if self.trial.pair or not bodies:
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
                self.trial.examine(given, None, self.trial.generated, BUDGET.inputs)
        return left

    def _meeting(self, bodies: list[TrivialBody], tried: Sequence[tuple[Input, Output | None]]) -> list[TrivialBody]:
        """Those that meet the contract on all of these inputs. They serve as mutants on the way."""
        for given, right in tried:
            bodies = [body for body in bodies if self._meets(body, given)]
            for other in [body.output(given) for body in bodies if right and not self.trial.pair]:
                if right and self.contract.differ(given, right, other):
                    self.trial.note(Pair(given, right, other))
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

    def _pair_with(self, body: TrivialBody) -> Pair | None:
        """The best witness sets the trivial body's output against a better one."""
        contract, overwrite = self.contract, body.overwrite
        for given, right in self.tried:
            trivial = body.output(given)
            if (
                right
                and contract.differ(given, right, trivial)
                and (not overwrite or overwrite.is_undone(given, right))
            ):
                return Pair(given, right, trivial)
        if overwrite is None:
            return None
        # A constant that the contract demands, as in clearing something, is no shortcut.
        for given, _ in self.tried[: self.budget.inputs_once_loose]:
            trivial = body.output(given)
            for other in [Output(trivial.values), *self.outputs.mutants(given, trivial, self.budget.mutants)]:
                if overwrite.is_undone(given, other) and contract.accepts(given, other, self.outputs.steps) is True:
                    return Pair(given, other, trivial)
        return None

"""Runs a contract on tests, on generated inputs, on mutants and on trivial bodies, and draws the verdict."""

from collections.abc import Callable, Iterable
from itertools import chain, cycle, islice, takewhile

from dafny_binding.execute.ambiguities import ambiguity, shrunk, stands
from dafny_binding.execute.breaches import breach
from dafny_binding.execute.contract import CompiledContract, Input, Output, Refusal, Truth
from dafny_binding.execute.evidence import BehaviourVerdict, Evidence, FailedCase, Gap, Shortcut, Tally
from dafny_binding.execute.examples import Example
from dafny_binding.execute.representation import reaches_more_than
from dafny_binding.execute.runtime.faults import FAULTS, reason_for
from dafny_binding.execute.runtime.json_values import Mismatch
from dafny_binding.execute.runtime.machine import MAX_SOURCE, TOO_DEEP, Unknown
from dafny_binding.execute.runtime.values import MAX_WEIGHT
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.stand_ins import axiomatised
from dafny_binding.execute.search.trivial_bodies import is_definition
from dafny_binding.execute.shortcuts import Shortcuts
from dafny_binding.execute.trial import Score, Trial
from dafny_binding.execute.unbuilt import idle_body, pins_every_output
from dafny_binding.semantics.names.signatures import implementation
from dafny_binding.semantics.symbols import Symbol


def judge(
    contract: CompiledContract, examples: Iterable[Example] = (), *, seed: int = 0, budget: float = 1.0
) -> Evidence:
    """The evidence for a verdict, which is the same for the same arguments. `budget` multiplies every effort.

    Whatever the program does, it gets a verdict. An exception is a bug of ours, or comes from reading `examples`.
    """
    return _guarded(contract, lambda: _Judge(Trial(contract, seed, BUDGET.times(budget))).contract_on(examples))


def judge_claim(contract: CompiledContract, *, seed: int = 0, budget: float = 1.0) -> Evidence:
    """For a routine that is exempt, such as a lemma, whose contract need not pin anything down.

    It looks for a breach, and for a lemma's results that a trivial body could give. The verdict is `weak` or `unknown`.
    """
    effort = BUDGET.times(budget)
    if reaches_more_than(contract.symbol, effort.claim_source):
        return Evidence(verdict="unknown")
    return _guarded(contract, lambda: _Judge(Trial(contract, seed, effort)).claim())


def _guarded(contract: CompiledContract, search: Callable[[], Evidence]) -> Evidence:
    if contract.obstacle:
        return Evidence(verdict="unknown", reason=contract.obstacle)
    try:
        return search()
    except Mismatch:
        raise
    except RecursionError:
        return Evidence(verdict="unknown", reason=TOO_DEEP)
    except FAULTS as error:
        # An ill-typed program can give values that cannot be shown or compared.
        contract.machine.raise_if_bug(error)
        return Evidence(verdict="unknown", reason=reason_for(error))


class _Judge:
    """The stages of one trial, in their order."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.contract, self.machine, self.budget = trial, trial.contract, trial.machine, trial.budget
        self.positives, self.negatives = Tally(), Tally()
        self.rejected: list[FailedCase] = []
        self.excluded: list[FailedCase] = []
        self.accepted: list[FailedCase] = []
        self.objection: str | None = None
        """Why a pair that was found is no witness."""
        self.guessed: frozenset[Symbol] = frozenset()
        """The functions without a body on which the pair may rest."""

    def contract_on(self, source: Iterable[Example]) -> Evidence:
        trial = self.trial
        # Reading the tests takes time, and no steps that matter.
        self.machine.allow(1 << 60, self.budget.factor)
        examples = list(takewhile(lambda _: not self.machine.is_late, source))
        self._try_tests(examples)
        # Nothing is reported of a function that its body defines, unless an answer supplies it.
        symbol = self.contract.symbol
        trial.inputs.is_patient = not symbol.is_function or symbol.world.is_paired or not implementation(symbol)
        from_tests = bool(self.rejected or self.accepted or trial.pair)
        trial.outputs.steps = self.budget.question_steps
        # A test is about the real functions, so nothing is guessed for it, and no guess makes up for one in doubt.
        with self.contract.guessing(None if self.positives.unknown else trial.stand_ins):
            shortcut = None if self.rejected or self.accepted else self._search(shrinks=not from_tests)
            score = self._score()
            verdict = self._verdict(shortcut, score)
            reason = self._reason(score) if verdict == "unknown" else None
            witness = trial.pair and ambiguity(trial, trial.pair)
        if verdict == "unknown" and not examples and not self.objection and not self.machine.is_late:
            verdict, shortcut = self._without_inputs()
            reason = reason if verdict == "unknown" else None
        return Evidence(
            verdict=verdict,
            reason=reason,
            from_tests=from_tests or (verdict == "tight" and score is trial.tested),
            rejected=tuple(self.rejected),
            excluded=tuple(self.excluded),
            accepted=tuple(self.accepted),
            ambiguity=witness,
            shortcut=shortcut,
            breach=self._breach(examples),
            positives=self.positives,
            negatives=self.negatives,
            mutants=trial.mutants,
            inputs=len(trial.tried),
            guessed=self.guessed,
            axiomatised=frozenset(trial.stand_ins.withheld),
        )

    def claim(self) -> Evidence:
        trial, contract = self.trial, self.contract
        self.machine.allow(self.budget.claim_steps, self.budget.factor)
        self.machine.source_limit = self.budget.claim_source
        trial.inputs.is_patient, trial.inputs.steps = False, self.budget.claim_steps // 4
        inputs = list(trial.inputs.take(self.budget.body_inputs, self.machine.left // 2))
        broken = breach(trial, inputs)
        self.machine.grant(self.budget.claim_steps)
        shortcuts = Shortcuts(trial)
        if contract.symbol.is_function or not contract.results or not inputs or not shortcuts.may_exist(inputs):
            return Evidence(verdict="unknown", breach=broken)
        self.machine.source_limit, trial.inputs.steps = MAX_SOURCE, self.budget.question_steps
        self.machine.grant(self.budget.guard_steps)
        for given in inputs[: self.budget.inputs_once_loose]:
            trial.examine(given, None, trial.generated, BUDGET.inputs)
        shortcut = shortcuts.find(bounds=False)
        if shortcut is None or trial.pair is None:
            return Evidence(verdict="unknown", breach=broken)
        witness = ambiguity(trial, shrunk(trial, trial.pair, shortcuts.body))
        return Evidence(verdict="weak", ambiguity=witness, shortcut=shortcut, breach=broken, inputs=len(trial.tried))

    def _breach(self, examples: list[Example]) -> FailedCase | None:
        """The body has been run on the inputs of the search. Where that ended early, it gets some more."""
        trial, count = self.trial, self.budget.body_inputs
        self.machine.grant(self.budget.body_steps)
        inputs: Iterable[Input] = [example.given for example in examples[:count]]
        ended_early = len(trial.tried) < count and bool(trial.tried or self.rejected or self.accepted)
        if ended_early and not trial.inputs.is_large:
            inputs = chain(inputs, trial.inputs.take(count, self.machine.left // 2))
        return breach(trial, inputs)

    def _try_tests(self, examples: list[Example]) -> None:
        trial = self.trial
        self.machine.grant(self.budget.all_tests_steps)
        trial.outputs.steps = self.budget.test_steps
        trial.is_definition = self.machine.attempt(is_definition, self.contract, BUDGET.test_steps) is True
        checked = [(example, self._check(example)) for example in examples]
        right = [(example, passed) for example, passed in checked if example.valid and passed is not False]
        costly = [pair for pair in right if pair[1] is True and pair[0].size > self.budget.modest_test]
        right = [pair for pair in right if pair[1] is not True or pair[0].size <= self.budget.modest_test] + costly[:1]
        sample = right[:: 1 + len(right) // self.budget.mutated_tests] if not self.rejected else []
        for example, passed in sample:
            if isinstance(passed, Unknown):
                trial.tested.doubts[passed.explanation] += 1
            else:
                trial.examine(example.given, example.output, trial.tested, len(sample))

    def _check(self, example: Example) -> Truth:
        """Asks the contract about one test, and says whether it agrees."""
        contract, given, output, steps = self.contract, example.given, example.output, self.trial.outputs.steps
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

    def _fail(
        self, failures: list[FailedCase], example: Example, refusal: Refusal | None, output: Output | None
    ) -> None:
        """Only the first of a kind is shown, so only its values are printed."""
        if failures:
            failures.append(FailedCase(example.origin, {}))
            return
        clause, formal = refusal or (None, None)
        shown = self.contract.shown_output(example.given, output) if output else None
        typed = formal and (formal.name, repr(formal.sort))
        failures.append(FailedCase(example.origin, self.contract.shown_input(example.given), shown, clause, typed))

    def _search(self, *, shrinks: bool) -> Gap | None:
        trial, machine = self.trial, self.machine
        self._try_inputs()
        if not trial.tried or (trial.is_definition and not trial.pair):
            return None
        if not trial.pair and self._score().is_tight:
            self._try_flags()
        if not trial.pair and self._score().is_tight and not trial.inputs.is_large:
            self._try_ties()
        shortcuts = Shortcuts(trial)
        shortcut = shortcuts.find()
        machine.grant(self.budget.shrinking_steps)
        is_hint = trial.is_by_design and shortcut is None
        if trial.pair and shrinks and not is_hint and (shortcut is None or isinstance(shortcut, Shortcut)):
            trial.pair = shrunk(trial, trial.pair, shortcuts.body)
        self.guessed = frozenset(machine.guessed if trial.pair else ())
        if withheld := axiomatised(self.guessed, self.contract.symbol):
            return self._without_guesses_of(withheld, shortcut)
        return shortcut

    def _without_guesses_of(self, withheld: set[Symbol], shortcut: Gap | None) -> Gap | None:
        """Keeps only what can be shown without giving these functions a value."""
        trial = self.trial
        trial.stand_ins.withheld = withheld
        self.machine.grant(self.budget.confirmation_steps)
        if not trial.pair or not stands(trial, trial.pair):
            name = min(symbol.name for symbol in withheld)
            trial.pair, self.objection = None, f"it depends on `{name}`, which has no body and is defined by axioms"
            return None
        return shortcut

    def _without_inputs(self) -> tuple[BehaviourVerdict, Shortcut | None]:
        """What the contract's form shows, where the search could decide no input."""
        contract, machine = self.contract, self.machine
        if self.trial.generated.pinned:
            return "unknown", None
        machine.grant(self.budget.body_steps)
        if shortcut := idle_body(self.trial):
            return "weak", shortcut
        # A precondition that was found false may be impossible. One about an object that is too large is given credit.
        is_too_large = self.trial.inputs.are_too_large and any(f.sort.kind == "object" for f in contract.inputs)
        machine.grant(self.budget.body_steps)
        is_tight = is_too_large and machine.attempt(pins_every_output, contract, machine.left) is True
        return "tight" if is_tight else "unknown", None

    def _try_inputs(self) -> None:
        trial, machine, score = self.trial, self.machine, self.trial.generated
        machine.grant(self.budget.search_steps)
        among = BUDGET.inputs if self.contract.inputs else 1
        if not self.contract.inputs:
            # There is no smaller input to fall back on, and the one that there is may have the whole budget.
            trial.inputs.steps *= self.budget.large_state_factor
        for given in trial.inputs.take(self.budget.inputs_if_cheap, machine.left // 2):
            trial.outputs.steps = trial.inputs.steps
            doubt = trial.examine(given, None, score, among)
            if doubt is not None and doubt.costly:
                trial.inputs.back_off()
                if not score.pinned and score.tried >= self.budget.costly_inputs:
                    break
            is_costly = machine.left < self.budget.cheap_floor
            has_enough = score.tried >= self.budget.inputs and (trial.is_definition or is_costly)
            wanted = self.budget.inputs_once_loose * (2 if trial.is_by_design else 1)
            is_loose = trial.pair and (is_costly or len(trial.tried) >= wanted)
            is_hopeless = score.tried >= self.budget.hopeless_inputs and not score.pinned
            has_enough |= trial.inputs.is_large and (bool(trial.pair) or score.tried >= self.budget.inputs_if_large)
            if has_enough or is_loose or is_hopeless:
                break

    def _try_flags(self) -> None:
        """A contract that lets a routine fail mostly ties the flag to the state, so no single change shows it."""
        trial = self.trial
        self.machine.grant(self.budget.flag_steps)
        for given, right in islice(cycle(trial.tried), self.budget.flag_tries):
            if right and not trial.pair:
                trial.compare(given, right, trial.outputs.flipped(given, right))

    def _try_ties(self) -> None:
        """Random inputs seldom tie, and random mutants seldom hit the one other answer."""
        trial = self.trial
        self.machine.grant(self.budget.tie_steps)
        for given in chain(trial.inputs.ties(), trial.inputs.found[: self.budget.inputs_once_loose]):
            right = trial.outputs.accepted(given)
            if isinstance(right, Output):
                trial.compare(given, right, trial.outputs.every_small(given, right))
            if trial.pair:
                trial.tried.append((given, trial.pair.first))
            if trial.pair or self.machine.left <= 0:
                break

    def _score(self) -> Score:
        """The tests decide, unless a few of them are left in doubt; then the generated inputs count with them."""
        tested, both = self.trial.tested, Score()
        if not tested.tried:
            return self.trial.generated
        if tested.is_tight or 2 * tested.pinned < tested.tried:
            return tested
        both.pinned, both.doubts = (
            tested.pinned + self.trial.generated.pinned,
            tested.doubts + self.trial.generated.doubts,
        )
        return both

    def _verdict(self, trivial: Gap | None, score: Score) -> BehaviourVerdict:
        if self.rejected:
            return "wrong"
        if self.accepted or trivial:
            return "weak"
        if self.machine.is_late or self.objection:
            return "unknown"
        return "loose" if self.trial.pair else "tight" if score.is_tight else "unknown"

    def _reason(self, score: Score) -> str:
        if self.machine.is_late:
            return "the time is up"
        if self.objection:
            return self.objection
        if score.doubts:
            return score.doubts.most_common(1)[0][0]
        if self.trial.tried:
            return "no other output was found to try"
        obstacle = self.trial.inputs.obstacle()
        return "no input met the precondition" + (f": {obstacle}" if obstacle else "")

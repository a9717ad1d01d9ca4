"""VCG, after "Verified but Vacuous": a plan, and then for each component a spec, its code and its proof."""

import re
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from dafny_binding.generate.conversation import Conversation
from dafny_binding.generate.judge import Judge
from dafny_binding.generate.pipelines.answer import PipelineAnswer
from dafny_binding.generate.pipelines.outline import Part, SentBack, merged, parts_of, program_in, text_of
from dafny_binding.generate.pipelines.plan import PlannedMethod, described, read_plan
from dafny_binding.generate.pipelines.specs import read_spec
from dafny_binding.generate.prompting import Agent, PromptFields
from dafny_binding.generate.tasks import Task
from dafny_binding.phrases import excerpt

Obstacles = Callable[[str], str | None]
"""Why a program cannot be translated or built, if the fault is the program's."""

_OBJECTION = re.compile(r"^\W{0,4}SPEC AT FAULT\W{1,6}(?P<name>[\w'?]+)\W{1,6}(?P<reason>(?s:.*))", re.MULTILINE)
_LONGEST_OBJECTION = 2_000


@frozen
class _Settled:
    """The spec and the program, as far as they are frozen and proved."""

    spec: tuple[Part, ...]
    program: tuple[Part, ...]


@frozen
class _Objection:
    """Why the spec of a component goes back to the SpecAgent."""

    component: str
    feedback: str


class _OutOfRounds(Exception):
    def __init__(self, answer: PipelineAnswer) -> None:
        self.answer = answer


def vcg(task: Task, fields: PromptFields, talk: Conversation, judge: Judge, obstacles: Obstacles) -> PipelineAnswer:
    try:
        plan = _plan(task, fields, talk)
        return _Team(plan, evolve(fields, plan=described(plan)), talk, judge, obstacles).build(task)
    except _OutOfRounds as end:
        return end.answer


def _plan(task: Task, fields: PromptFields, conversation: Conversation) -> tuple[PlannedMethod, ...]:
    while (reply := conversation.ask("planner", fields)) is not None:
        try:
            return read_plan(reply, task)
        except SentBack as fault:
            fields = evolve(fields, attempt=reply[-_LONGEST_OBJECTION:].strip(), feedback=str(fault))
    raise _OutOfRounds(PipelineAnswer(failure="no-plan", reason=conversation.last_fault(fields)))


class _Team:
    """The three agents that work through a plan. An agent's rounds are never renewed, so going back has an end."""

    def __init__(
        self,
        plan: Sequence[PlannedMethod],
        fields: PromptFields,
        conversation: Conversation,
        judge: Judge,
        obstacles: Obstacles,
    ) -> None:
        self._plan, self._fields, self._conversation = plan, fields, conversation
        self._judge, self._obstacles = judge, obstacles
        self._specs: dict[str, tuple[Part, ...]] = {}
        self._answer = PipelineAnswer()
        self._proved: PipelineAnswer | None = None
        """The last answer that passed the gate. It stands if no later one can be both proved and translated."""

    def build(self, task: Task) -> PipelineAnswer:
        names = [method.name for method in self._plan]
        datatypes = parts_of("\n".join(task.datatypes))
        # What is settled before each component that has been reached.
        stages, objection = [_Settled(datatypes, datatypes)], ""
        while len(stages) <= len(names):
            method, before = self._plan[len(stages) - 1], stages[-1]
            spec = self._specs[method.name] = self._spec(method, before, objection)
            result = self._code(method, _Settled(merged(before.spec, spec), merged(before.program, spec)))
            if isinstance(result, _Objection):
                # What was built on that spec goes with it.
                stages, objection = stages[: names.index(result.component) + 1], result.feedback
            else:
                stages, objection = [*stages, result], ""
        return self._answer

    def _spec(self, method: PlannedMethod, before: _Settled, objection: str) -> tuple[Part, ...]:
        last = self._specs.get(method.name, ())
        if last and not objection:
            objection = "The spec of a method before it has changed. Write this one again to fit."
        fields = evolve(self._about(method, before.spec), attempt=text_of(last).strip(), feedback=objection)
        while (reply := self._conversation.ask("spec", fields)) is not None:
            try:
                fields = evolve(fields, attempt=program_in(reply))
                added = read_spec(fields.attempt, method, before.spec, before.program)
            except SentBack as fault:
                fields = evolve(fields, feedback=str(fault))
                continue
            judgement = self._judge.on_spec(text_of(merged(before.spec, added)), method.name)
            if judgement.passed:
                return added
            fields = evolve(fields, feedback=judgement.feedback)
        reason = f"`{method.name}`: {self._conversation.last_fault(fields)}"
        raise _OutOfRounds(self._proved or evolve(self._answer, failure="no-spec", reason=reason))

    def _code(self, method: PlannedMethod, given: _Settled) -> _Settled | _Objection:
        fields, spec = self._about(method, given.program), text_of(given.spec)
        is_entry = method is self._plan[-1]
        agent: Agent = "implementation"
        while (reply := self._conversation.ask(agent, fields)) is not None:
            if objection := self._objection(reply, method, fields.feedback):
                return objection
            try:
                fields = evolve(fields, attempt=program_in(reply))
            except SentBack as fault:
                fields = evolve(fields, feedback=str(fault))
                continue
            agent, parts = "prover", merged(given.program, parts_of(fields.attempt))
            program = text_of(parts)
            judgement = self._judge.on_code(program, spec, with_tests=is_entry)
            # A program without its entry is no answer to the task, however well its other components do.
            if is_entry:
                self._answer = PipelineAnswer(program=program, spec=spec, verifier=judgement.verifier)
            if judgement.faulty_spec in self._reached(method):
                return _Objection(judgement.faulty_spec, judgement.feedback)
            obstacle = self._obstacles(program) if judgement.passed and is_entry else None
            if judgement.passed and obstacle is None:
                return _Settled(given.spec, parts)
            fields = evolve(fields, feedback=f"It is proved, but {obstacle}." if obstacle else judgement.feedback)
            if obstacle:
                self._proved = self._answer
        reason = f"`{method.name}`: {self._conversation.last_fault(fields)}"
        raise _OutOfRounds(self._proved or evolve(self._answer, failure="not-proved", reason=reason))

    def _objection(self, reply: str, method: PlannedMethod, feedback: str) -> _Objection | None:
        """The SpecAgent weighs it, and whatever that writes must pass the gate again."""
        claim = _OBJECTION.search(reply)
        if claim is None or claim["name"] not in self._reached(method):
            return None
        reason = excerpt(claim["reason"], _LONGEST_OBJECTION)
        words = f"In the proof of `{method.name}`, this spec was said to be at fault: {reason}\n"
        words += "Mend it if that is so. If it is right, write it again as it is."
        return _Objection(claim["name"], f"{words}\n\n{feedback}".strip())

    def _reached(self, method: PlannedMethod) -> list[str]:
        return [planned.name for planned in self._plan[: self._plan.index(method) + 1]]

    def _about(self, method: PlannedMethod, frozen: Sequence[Part]) -> PromptFields:
        return evolve(
            self._fields,
            component=method.name,
            signature=method.signature,
            purpose=method.purpose,
            frozen=text_of(frozen).strip(),
        )

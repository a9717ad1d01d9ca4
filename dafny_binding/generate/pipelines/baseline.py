"""The baseline, after Li et al.: Dafny as a language on the way to Python, repaired until Dafny accepts it.

It is the control. It asks for no contract and checks none, and must not be improved.
"""

from attrs import evolve

from dafny_binding.generate.conversation import Conversation
from dafny_binding.generate.judge import Judge
from dafny_binding.generate.pipelines.answer import PipelineAnswer
from dafny_binding.generate.pipelines.outline import SentBack, program_in
from dafny_binding.generate.prompting import PromptFields


def baseline(fields: PromptFields, conversation: Conversation, judge: Judge) -> PipelineAnswer:
    answer = PipelineAnswer()
    while (reply := conversation.ask("baseline", fields)) is not None:
        try:
            program = program_in(reply) + "\n"
        except SentBack as fault:
            fields = evolve(fields, feedback=str(fault))
            continue
        judgement = judge.on_dafny_alone(program)
        answer = PipelineAnswer(program=program, verifier=judgement.verifier)
        if judgement.passed:
            return answer
        fields = evolve(fields, attempt=program.strip(), feedback=judgement.feedback)
    return evolve(answer, failure="not-proved", reason=conversation.last_fault(fields))

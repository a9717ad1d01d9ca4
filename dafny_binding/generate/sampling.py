"""One sample, from its task to its result."""

from attrs import evolve, frozen

from dafny_binding.assessment.measurement import recorded_options, tool_versions
from dafny_binding.errors import InputError, crash_report
from dafny_binding.generate.conversation import Conversation, Refused
from dafny_binding.generate.delivery import CERTIFICATE, Courier, dafny_files
from dafny_binding.generate.judge import Judge
from dafny_binding.generate.models.allowance import OutOfTokens
from dafny_binding.generate.output import SampleFolder
from dafny_binding.generate.pipelines.answer import PipelineAnswer
from dafny_binding.generate.pipelines.baseline import baseline
from dafny_binding.generate.pipelines.vcg import vcg
from dafny_binding.generate.prompting import task_fields
from dafny_binding.generate.results import GeneratedSample
from dafny_binding.generate.sample_log import key_of
from dafny_binding.generate.settings import RunSettings
from dafny_binding.generate.tasks import Task
from dafny_binding.generate.translation import TranslationResult
from dafny_binding.generate.translation.translator import FileContents
from dafny_binding.workers.pool import JobFailed, Stopped


@frozen
class _Ending:
    """It `is_final` unless it hangs on an accident, a missing tool or the budget, which the next run may not meet."""

    sample: GeneratedSample
    files: FileContents | None = None
    notes: tuple[str, ...] = ()
    is_final: bool = True


def sample_key(task: Task, settings: RunSettings) -> str:
    """A result with this key need not be made again."""
    bench = settings.bench
    judging = [bench.target, bench.policy, tool_versions(bench.options), recorded_options(bench.options)]
    asking = [settings.pipeline, settings.rounds, settings.prompts.texts, settings.allowance.model.identity]
    return key_of(task, judging, asking)


def make_sample(task: Task, number: int, settings: RunSettings, folder: SampleFolder) -> GeneratedSample:
    """Raises `InputError` or `OSError` for what would hit every sample, and `Stopped`."""
    log, bench = folder.log(), settings.bench
    conversation = Conversation(settings.allowance, settings.prompts, log, settings.rounds)
    fields, judge, courier = task_fields(task, bench.target), Judge(task, bench, log), Courier(task, bench, log)
    blank = GeneratedSample(task=task.id, number=number, status="error")
    try:
        if settings.pipeline == "vcg":
            answer = vcg(task, fields, conversation, judge, courier.obstacle)
        else:
            answer = baseline(fields, conversation, judge)
        ending = _delivered(task, answer, courier, evolve(blank, verifier=answer.verifier))
    except Refused as refusal:
        ending = _Ending(evolve(blank, status="refused", reason=str(refusal)))
    except OutOfTokens:
        reason = "the budget of tokens is spent; a higher one goes on from here"
        ending = _Ending(evolve(blank, status="out-of-tokens", reason=reason), is_final=False)
    except (InputError, OSError, Stopped):
        raise
    except Exception as error:
        if settings.allowance.is_stopped:
            raise Stopped from None
        reason = str(error) if isinstance(error, JobFailed) else crash_report(error, task.id)
        ending = _Ending(evolve(blank, reason=reason), is_final=False)
    sample = evolve(ending.sample, tokens=conversation.tokens, rounds=conversation.rounds)
    key = sample_key(task, settings) if ending.is_final else None
    return folder.finish(sample, ending.files or {}, ending.notes, key)


def _delivered(task: Task, answer: PipelineAnswer, courier: Courier, sample: GeneratedSample) -> _Ending:
    files = dafny_files(task, answer.program, answer.spec) if answer.program else {}
    if answer.failure or not answer.program:
        return _Ending(evolve(sample, status=answer.failure or "error", reason=answer.reason), files)
    # Only VCG has a spec. The baseline's programs have not been through the gate, and get no certificate.
    if answer.spec:
        certified = courier.certified(files)
        if certified.text is None:
            return _Ending(evolve(sample, status="not-certified", reason=certified.failure), files, is_final=False)
        files[CERTIFICATE] = certified.text.encode()
    translated = courier.translated(answer.program)
    result = translated.result
    return _Ending(_tested(sample, task, result), {**translated.files, **files}, result.notes, not result.missing_tool)


def _tested(sample: GeneratedSample, task: Task, result: TranslationResult) -> GeneratedSample:
    sample = evolve(sample, translation_fault=result.translation_fault)
    if result.status != "tested":
        return evolve(sample, status=result.status, reason=result.reason)
    public = len(task.public_tests)
    hidden = [test.status == "passed" for test in result.tests if test.line > public]
    sample = evolve(sample, hidden_tests=all(hidden) if hidden else None)
    if result.passed:
        return evolve(sample, status="passed")
    failed = [test for test in result.tests if test.status != "passed"]
    first = failed[0]
    which = f"hidden test {first.line - public}" if first.line > public else f"public test {first.line}"
    reason = f"it fails {len(failed):,} of {len(result.tests):,}, first {which}, as {first.status}: {first.detail}"
    if result.translation_fault:
        reason = f"a fault of translation, since the Python passes: {reason}"
    return evolve(sample, status="failed-tests", reason=reason)

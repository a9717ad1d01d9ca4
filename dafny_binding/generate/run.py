"""All the samples of a run, several at a time."""

import threading
from collections.abc import Sequence
from queue import Empty, SimpleQueue

from attrs import frozen

from dafny_binding.audit.run import Progress
from dafny_binding.generate.conversation import Exchange
from dafny_binding.generate.judge import require_working_dafny
from dafny_binding.generate.models.allowance import cost
from dafny_binding.generate.output import SampleFolder
from dafny_binding.generate.results import GeneratedSample
from dafny_binding.generate.sampling import make_sample, sample_key
from dafny_binding.generate.settings import RunSettings
from dafny_binding.generate.tasks import Task, UnusableTask
from dafny_binding.workers.pool import Stopped

# A wait without a limit cannot be interrupted on Windows.
_WAKE_SECONDS = 0.2


@frozen(eq=False)
class WantedSample:
    task: Task | UnusableTask
    number: int
    folder: SampleFolder


def tokens_spent(wanted: Sequence[WantedSample]) -> int:
    """What earlier runs have paid for these samples."""
    exchanges = (exchange for sample in wanted for exchange in sample.folder.log().every(Exchange))
    return sum(cost(exchange.messages, exchange.reply) for exchange in exchanges)


def make_samples(
    wanted: Sequence[WantedSample], settings: RunSettings, threads: int, progress: Progress
) -> tuple[GeneratedSample, ...]:
    """In the order given.

    After an error, the calls that are under way are waited for and kept. After Ctrl-C they are not, which is why the
    threads are daemons and no executor's: an executor holds up the program's exit for as long as a model takes.
    """
    done = {sample: found for sample in wanted if (found := _known(sample, settings))}
    reused = sum(isinstance(sample.task, Task) for sample in done)
    waiting = [sample for sample in reversed(wanted) if sample not in done]
    results: SimpleQueue[tuple[WantedSample, GeneratedSample] | BaseException | None] = SimpleQueue()
    running, errors = min(threads, len(waiting)), []
    progress(len(done), reused, len(wanted))
    if waiting:
        require_working_dafny(settings.bench)
    try:
        for _ in range(running):
            threading.Thread(target=_work, args=(waiting, settings, results), name="generate", daemon=True).start()
        while running:
            try:
                result = results.get(timeout=_WAKE_SECONDS)
            except Empty:
                continue
            if result is None:
                running -= 1
            elif isinstance(result, BaseException):
                errors.append(result)
            else:
                done[result[0]] = result[1]
                progress(len(done), reused, len(wanted))
    finally:
        settings.allowance.stop()
    if errors:
        raise errors[0]
    return tuple([done[sample] for sample in wanted])


def _known(wanted: WantedSample, settings: RunSettings) -> GeneratedSample | None:
    task = wanted.task
    if isinstance(task, UnusableTask):
        return GeneratedSample(task=task.id, number=wanted.number, status="unusable-task", reason=task.reason)
    return wanted.folder.finished(sample_key(task, settings)) if wanted.folder.path.exists() else None


def _work(
    waiting: list[WantedSample],
    settings: RunSettings,
    results: "SimpleQueue[tuple[WantedSample, GeneratedSample] | BaseException | None]",
) -> None:
    """Its last word is None."""
    try:
        while not settings.allowance.is_stopped:
            try:
                wanted = waiting.pop()
            except IndexError:
                break
            assert isinstance(wanted.task, Task)
            results.put((wanted, make_sample(wanted.task, wanted.number, settings, wanted.folder)))
    except Stopped:
        pass
    except BaseException as error:
        settings.allowance.stop()
        results.put(error)
    finally:
        results.put(None)

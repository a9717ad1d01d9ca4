"""One run of the command `dafny verify`, in the blocking and the asyncio way."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.judgement import judge, may_skip_proofs
from dafny_binding.verifier.options import LOG_FILE, invocation
from dafny_binding.verifier.presentation import presented, watching
from dafny_binding.verifier.processes import Completed, CouldNotRun, IsCancelled, run
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.result import Result, RunVerdict, Watcher
from dafny_binding.verifier.staging import stage


def verify(dafny: Dafny, request: Request, *, cancel: threading.Event | None = None) -> Result:
    """Runs Dafny and waits for it. Any number of threads may call this at once.

    Whatever goes wrong with Dafny is a verdict. The one exception is `Cancelled`, after `cancel` is set or `stop_all`.
    """
    return run_command(dafny, request, cancel.is_set if cancel else None)


async def verify_async(dafny: Dafny, request: Request) -> Result:
    """Like `verify`, but it holds up no event loop: no work is done on it, and Dafny has a lower priority than it.

    A cancelled task ends only when Dafny and its files are gone.
    """
    return await in_thread(lambda cancel: run_command(dafny, request, cancel.is_set, background=True))


def run_command(
    dafny: Dafny,
    request: Request,
    is_cancelled: IsCancelled | None,
    *,
    background: bool = False,
    on_progress: Watcher | None = None,
) -> Result:
    staged = stage(request)
    plan = invocation(dafny, request, staged.roots)
    files = {name: file.text for name, file in staged.files.items()}
    # Dafny 2.3 counts columns in bytes.
    locate = partial(staged.place, encoding="utf-8" if dafny.legacy else "utf-16-le")
    may_skip = any(map(may_skip_proofs, files.values()))

    def result_of(ran: Completed) -> Result:
        result = judge(dafny, ran, locate, proof_seconds=plan.proof_seconds, may_skip=may_skip)
        return presented(result, request, staged, plan)

    tell = watching(on_progress)

    def watch(output: str) -> None:
        whole_lines = output[: output.rfind("\n") + 1]
        tell(result_of(Completed(None, whole_lines)))

    try:
        ran = run(
            plan.command,
            files,
            seconds=request.time_limit,
            log=LOG_FILE,
            is_cancelled=is_cancelled,
            background=background,
            watch=watch if on_progress else None,
        )
    except CouldNotRun as error:
        return Result(RunVerdict.ERROR, f"Dafny could not be run: {error}.", ignored_options=plan.ignored)
    return result_of(ran)


async def in_thread(work: Callable[[threading.Event], Result]) -> Result:
    """Awaits `work`. If the task is cancelled, the event that `work` was given is set, and its end is awaited."""
    import asyncio  # It takes 30 ms, which the command line should not pay.
    from concurrent.futures import Future

    cancel = threading.Event()
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(work(cancel))
        except BaseException as error:
            future.set_exception(error)

    # In the loop's shared pool, long runs would hold up other work and the interpreter's exit.
    threading.Thread(target=settle, name="verify", daemon=True).start()
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        cancel.set()
        with suppress(Exception):
            await asyncio.wrap_future(future)
        raise

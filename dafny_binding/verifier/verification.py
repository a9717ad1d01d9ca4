"""The blocking and the asyncio way to verify."""

import threading
from contextlib import suppress
from functools import partial

from attrs import evolve

from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.judgement import judge
from dafny_binding.verifier.options import LOG_FILE, invocation
from dafny_binding.verifier.processes import CouldNotRun, run
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.result import Result, RunVerdict
from dafny_binding.verifier.staging import stage


def verify(dafny: Dafny, request: Request, *, cancel: threading.Event | None = None) -> Result:
    """Runs Dafny and waits for it. Any number of threads may call this at once.

    Whatever goes wrong with Dafny is a verdict. The one exception is `Cancelled`, after `cancel` is set or `stop_all`.
    """
    return _verify(dafny, request, cancel, background=False)


async def verify_async(dafny: Dafny, request: Request) -> Result:
    """Like `verify`, but it holds up no event loop: no work is done on it, and Dafny has a lower priority than it.

    A cancelled task ends only when Dafny and its files are gone.
    """
    import asyncio  # It takes 30 ms, which the command line should not pay.
    from concurrent.futures import Future

    cancel = threading.Event()
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(_verify(dafny, request, cancel, background=True))
        except BaseException as error:
            future.set_exception(error)

    # In the loop's shared pool, long runs would hold up other work and the interpreter's exit.
    threading.Thread(target=work, name="verify", daemon=True).start()
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        cancel.set()
        with suppress(Exception):
            await asyncio.wrap_future(future)
        raise


def _verify(dafny: Dafny, request: Request, cancel: threading.Event | None, *, background: bool) -> Result:
    staged = stage(request)
    plan = invocation(dafny, request, staged.roots)
    files = {name: file.text for name, file in staged.files.items()}
    try:
        ran = run(plan.command, files, seconds=request.time_limit, log=LOG_FILE, cancel=cancel, background=background)
    except CouldNotRun as error:
        return Result(RunVerdict.ERROR, f"Dafny could not be run: {error}.", ignored_options=plan.ignored)

    # Dafny 2.3 counts columns in bytes.
    locate = partial(staged.place, encoding="utf-8" if dafny.legacy else "utf-16-le")
    result = judge(dafny, ran, locate, proof_seconds=plan.proof_seconds)
    return evolve(
        result,
        reason=staged.restore_names(result.reason),
        messages=tuple(evolve(message, text=staged.restore_names(message.text)) for message in result.messages),
        ignored_options=plan.ignored,
        output=staged.restore_names(result.output),
    )

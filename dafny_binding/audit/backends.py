"""Where an audit's jobs run: on this machine's cores, or on a Dask cluster. Both measure in the same way."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from attrs import evolve

from dafny_binding.assessment.jobs import measure_in
from dafny_binding.assessment.measurement import Job, Measurement, cut_short
from dafny_binding.cores import usable_cores
from dafny_binding.errors import InputError
from dafny_binding.version import __version__
from dafny_binding.workers.pool import JobFailed, Pool, shared_pool

if TYPE_CHECKING:
    from dafny_binding.engine.toolchain import Toolchain

T = TypeVar("T")

_CONNECT_SECONDS = 15
_FIRST_WORKER_SECONDS = 300


class Runner(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs should be under way to keep it busy."""

    def toolchain(self, setting: str | None) -> "Toolchain":
        """The Dafny that the jobs will find. Raises `InputError`."""

    def submit(self, job: Job) -> Future[Measurement]: ...

    def result(self, job: Job, future: Future[Measurement]) -> Measurement:
        """Raises `InputError` if no more jobs can be run."""

    def run(self, work: Callable[[], T]) -> T:
        """What any other work returns. It keeps its own time. Raises `JobFailed`, or `InputError` as `result` does."""

    def close(self) -> None: ...


class LocalRunner:
    def __init__(self, jobs: int | None) -> None:
        size = jobs or usable_cores()
        self.capacity = 16 * size
        self._pool, self._threads = Pool(size), ThreadPoolExecutor(size, "audit")

    def toolchain(self, setting: str | None) -> "Toolchain":
        from dafny_binding.engine.toolchain import find_toolchain

        return find_toolchain(setting)

    def submit(self, job: Job) -> Future[Measurement]:
        return self._threads.submit(measure_in, self._pool, job)

    def result(self, job: Job, future: Future[Measurement]) -> Measurement:
        return future.result()

    def run(self, work: Callable[[], T]) -> T:
        return self._pool.run(work)

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)


class ClusterRunner:
    """The cluster's machines need this version of the package, and Dafny. Each job brings its files along."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("a cluster needs Dask: in a clone, pip install '.[dask]'") from None
        self._address = address
        self._setting: str | None = None
        connect: Any = distributed.Client
        try:
            # A client that is given a malformed address takes half a minute to close.
            distributed.comm.addressing.get_address_host_port(address)
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
            # Enough for a cluster that grows while the audit runs.
            self.capacity = max(256, 8 * sum(self._client.nthreads().values()))
            self._executor = self._client.get_executor(pure=False)
            self._on_every_worker(_require_version, __version__)
        except BaseException as error:
            self._client.close()
            if isinstance(error, OSError):
                raise InputError(f"the cluster at {address} is not ready: {error}") from None
            raise

    def toolchain(self, setting: str | None) -> "Toolchain":
        from dafny_binding.engine.toolchain import find_toolchain

        self._setting = setting
        found: dict[str, Toolchain] = {str(tools): tools for tools in self._on_every_worker(find_toolchain, setting)}
        if len(found) > 1:
            raise InputError(f"the cluster's workers differ: they have {' and '.join(sorted(found))}")
        return found.popitem()[1]

    def submit(self, job: Job) -> Future[Measurement]:
        return self._submit(_measure_there, job, self._setting, __version__)

    def result(self, job: Job, future: Future[Measurement]) -> Measurement:
        try:
            return self._awaited(future)
        except JobFailed as failure:
            return cut_short(Measurement(), job, str(failure), timed_out=False)

    def run(self, work: Callable[[], T]) -> T:
        future: Future[T] = self._submit(_run_there, work, __version__)
        return self._awaited(future)

    def close(self) -> None:
        self._client.close()

    def _submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        if self._client.status != "running":
            raise self._lost()
        future: Future[T] = self._executor.submit(function, *arguments)
        return future

    def _awaited(self, future: Future[T]) -> T:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise JobFailed("every Dask worker that tried it died") from None
        except (InputError, JobFailed):
            raise
        except Exception as error:
            raise self._lost(error) from None

    def _on_every_worker(self, function: Any, argument: object) -> list[Any]:
        try:
            return list(self._client.run(function, argument).values())
        except InputError as error:
            raise InputError(f"on the cluster: {error}") from None
        except ImportError as error:
            raise InputError(f"the cluster's workers need dafny-binding {__version__}: {error}") from None

    def _lost(self, error: Exception | None = None) -> InputError:
        return InputError(f"the cluster at {self._address} stopped working{f' ({error!r})' if error else ''}")


def _require_version(version: str) -> None:
    if version != __version__:
        raise InputError(f"a worker has dafny-binding {__version__}, and the audit is run with {version}")


def _run_there(work: Callable[[], T], version: str) -> T:
    _require_version(version)
    return shared_pool().run(work)


def _measure_there(job: Job, setting: str | None, version: str) -> Measurement:
    """A worker may have joined since the cluster was examined, and may keep its Dafny in another place."""
    _require_version(version)
    if wanted := job.options.toolchain:
        from dafny_binding.engine.toolchain import find_toolchain

        found = find_toolchain(setting)
        if str(found) != str(wanted):
            raise InputError(f"a worker has {found}, and the audit is run with {wanted}")
        job = evolve(job, options=evolve(job.options, toolchain=found))
    return measure_in(shared_pool(), job)

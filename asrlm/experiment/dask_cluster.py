"""A `Cluster` on dask.distributed. Scheduling, retries and transport are all Dask's."""

import logging
import os
import signal
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from asrlm.core.compute.kernels import JOBS_VARIABLE, jobs
from asrlm.core.compute.workspace import temporary_files
from asrlm.core.errors import AsrlmError, StrPath, import_extra, quote
from asrlm.core.notes import logger, note
from asrlm.experiment.cache import code_digest
from asrlm.formats.files import pipes

Item = TypeVar("Item")
Result = TypeVar("Result")
Scheduler = Any  # "local", an address, or a dask.distributed.Client

CONNECT_SECONDS = 10
SILENT = logging.CRITICAL + 1
LOOPBACK = "127.0.0.1"
TERMINAL_SIGNALS = ("SIGINT", "SIGHUP", "SIGQUIT")  # which reach every process of a command


@dataclass(frozen=True)
class DaskCluster:
    client: Any
    folder: Path

    @property
    def workers(self) -> int:
        return len(self.client.nthreads())

    @property
    def workers_per_machine(self) -> int:
        machines = Counter(urlsplit(address).hostname for address in self.client.nthreads())
        return max(machines.values(), default=1)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """A future, which may itself be an argument of later calls."""
        return self.client.submit(
            _call, Path.cwd(), pipes.copies(), function, *arguments, pure=False
        )

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        running: deque[Any] = deque()
        ahead = 4 * max(self.workers, 1)  # results wait on disk, so do not run far ahead
        for item in items:
            running.append(self.submit(function, item))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def as_completed(self, futures: Iterable[Any]) -> Iterator[Any]:
        import distributed

        return (
            future.result() for future in distributed.as_completed(futures, loop=self.client.loop)
        )


@contextmanager
def connect(scheduler: Scheduler | None, temp: StrPath | None) -> Iterator[DaskCluster | None]:
    """With no scheduler there is no cluster, and Dask is not imported."""
    if scheduler is None:
        yield None
        return
    distributed = import_extra("distributed", extra="cluster")
    with ExitStack() as stack:
        with temporary_files(temp):
            scratch = tempfile.TemporaryDirectory(
                prefix="asrlm-", dir=temp, ignore_cleanup_errors=True
            )
        folder = Path(stack.enter_context(scratch)).resolve()
        client = _open_client(scheduler, folder, stack) if isinstance(scheduler, str) else scheduler
        try:
            _check_workers(client, folder)
            yield DaskCluster(client, folder)
        except distributed.KilledWorker:
            remedy = "See the workers' logs; they may need more memory. Finished stages are kept."
            raise AsrlmError("several workers died on the same task", remedy=remedy) from None
        except Exception as error:  # its kind depends on which call first missed the scheduler
            is_cut_off = isinstance(error, CancelledError | distributed.comm.CommClosedError)
            if client.status == "running" and not is_cut_off:
                raise
            remedy = "Start it again and run the same command; finished stages are kept."
            raise AsrlmError("the connection to the scheduler was lost", remedy=remedy) from None


def _open_client(address: str, folder: Path, stack: ExitStack) -> Any:
    import distributed

    for dask_log in map(logging.getLogger, ("distributed", "distributed.client")):
        stack.callback(dask_log.setLevel, dask_log.level)
        dask_log.setLevel(SILENT)  # what goes wrong is told in one line of ours
    target = _start_local_cluster(folder, stack) if address == "local" else address
    try:
        client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        remedy = "Check that `dask scheduler` runs there, or use --scheduler local."
        raise AsrlmError(f"no scheduler answers at {quote(address)}", remedy=remedy) from None
    stack.enter_context(client).forward_logging(logger.name)
    if address == "local":
        client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.http_server.stop())
        client.run(lambda dask_worker: dask_worker.http_server.stop())
    return client


def _start_local_cluster(folder: Path, stack: ExitStack) -> Any:
    """A Dask port runs any code that it is sent, so each asks for a key that only this run has."""
    import dask.config
    import distributed

    import_extra("cryptography", extra="cluster")
    # Dask always opens HTTP ports. They serve nothing, and are closed once there is a client.
    no_pages: dict[str, list[str]] = {
        f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")
    }
    stack.enter_context(dask.config.set(no_pages))
    with _deaf_to_the_terminal():
        cluster = distributed.LocalCluster(
            host=LOOPBACK,
            security=distributed.Security.temporary(),
            n_workers=jobs(),
            threads_per_worker=1,
            memory_limit=0,  # Dask would count mapped models as a worker's own memory
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
            local_directory=str(folder),
            silence_logs=SILENT,
            env={JOBS_VARIABLE: "1"},
        )
        return stack.enter_context(cluster)


@contextmanager
def _deaf_to_the_terminal() -> Iterator[None]:
    """Workers started in here inherit this, so they are shut down in order, with no traceback."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in filter(None, (getattr(signal, name, None) for name in TERMINAL_SIGNALS)):
                stack.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield


def _check_workers(client: Any, folder: Path) -> None:
    if not client.nthreads():
        note("waiting for the cluster's first worker")
        client.wait_for_workers(1)
    answers = client.run(_inspect, folder, on_error="return")
    for worker, answer in answers.items():
        if not isinstance(answer, tuple) or answer[0] != code_digest():
            remedy = "Install the same version of asrlm there as here."
            raise AsrlmError(f"the worker {worker} does not run this asrlm", remedy=remedy)
        if not answer[1]:
            remedy = "Name a folder that all machines share with --temp."
            raise AsrlmError(f"the worker {worker} does not see {folder.parent}", remedy=remedy)


def _inspect(folder: Path) -> tuple[str, bool]:
    return code_digest(), folder.is_dir()


def _call(
    cwd: Path, copies: dict[str, Path], function: Callable[..., Result], *arguments: Any
) -> Result:
    if cwd.is_dir():  # so that relative paths mean the same on a worker
        os.chdir(cwd)
    pipes.inherit(copies)
    return function(*arguments)

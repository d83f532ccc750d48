"""Compiled loops, and the threads that run them on several cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain, islice
from threading import Event
from typing import Any, TypeVar, cast

import numba

from asrlm.core.compute.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Block = TypeVar("Block")
Result = TypeVar("Result")

JOBS_VARIABLE = "ASRLM_JOBS"
DEFAULT_JOBS_LIMIT = 8  # each thread holds a block in memory, and more of them gain little
_jobs_limit: ContextVar[int | None] = ContextVar("jobs_limit", default=None)
_map_is_over: ContextVar[Event | None] = ContextVar("map_is_over", default=None)


def kernel(function: Function, **options: bool) -> Function:
    """Compile with Numba on first use. The result is kept on disk and runs without the GIL."""
    compiled = numba.njit(function, nogil=True, no_cfunc_wrapper=True, **options)
    with suppress(RuntimeError):  # Numba found no folder that it may write to
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def step_kernel(function: Function) -> Function:
    """A kernel that other kernels call in their inner loops. It may not make or return arrays, and
    in exchange skips the counting of references to those it is given, which would cost the most."""
    return kernel(function, _nrt=False, forceinline=True)


def inner_kernel(function: Function) -> Function:
    """A step that Python never calls. It is spared the unpacking of its arguments, which for large
    tuples takes longer to compile than the step itself."""
    options = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(function, nogil=True, no_cfunc_wrapper=True, **options))


def jobs() -> int:
    chosen = os.environ.get(JOBS_VARIABLE, "")
    cores = min(int(numba.config.NUMBA_DEFAULT_NUM_THREADS), DEFAULT_JOBS_LIMIT)
    return _jobs_limit.get() or (chosen.isdecimal() and int(chosen)) or cores


@contextmanager
def limited_jobs(limit: int | None) -> Iterator[None]:
    token = _jobs_limit.set(limit and min(limit, jobs()))
    try:
        yield
    finally:
        _jobs_limit.reset(token)


def parallel_map(function: Callable[[Block], Result], blocks: Iterable[Block]) -> Iterator[Result]:
    """Like `map`, on `jobs()` threads, with only a few blocks in memory at a time.

    Callers cut blocks by size alone, so no result depends on the number of threads.
    """
    threads, blocks = jobs(), iter(blocks)
    first_two = list(islice(blocks, 2))
    alone = threads == 1 or len(first_two) < 2
    blocks = chain(iter(first_two), blocks)
    del first_two
    if alone:
        yield from map(function, blocks)
        return
    over = Event()
    with ThreadPoolExecutor(threads, initializer=_map_is_over.set, initargs=(over,)) as pool:
        running: deque[Future[Result]] = deque()
        try:
            for block in blocks:
                running.append(pool.submit(function, block))
                if len(running) > threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            over.set()


def check_wanted() -> None:
    """A long block calls this now and then, so that it ends soon after an error or Ctrl-C."""
    if (over := _map_is_over.get()) and over.is_set():
        raise CancelledError

"""Plain threads over kernels that release the interpreter lock.

No pool outlives a call, so the library is safe after a fork and from many threads at once.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

from sociolect.base.errors import InputError

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_threads: ContextVar[int] = ContextVar("threads", default=_CORES)


def thread_count() -> int:
    """How many threads the current job may use."""
    return _threads.get()


@contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    """Limit the block to ``count`` threads; None keeps the current limit."""
    if count is not None and count < 1:
        raise InputError(f"The number of threads must be at least 1, not {count}.")
    token = _threads.set(count or _threads.get())
    try:
        yield
    finally:
        _threads.reset(token)


def in_threads[T, R](work: Callable[[T], R], jobs: Iterable[T]) -> list[R]:
    """``work`` for each job, in order. A job that calls this again runs on its own thread alone."""
    pending = list(jobs)
    workers = min(thread_count(), len(pending))
    if workers <= 1:
        return [work(job) for job in pending]
    with use_threads(1):
        context = copy_context()
    pool = ThreadPoolExecutor(workers)
    try:
        return list(pool.map(lambda job: context.copy().run(work, job), pending))
    finally:
        pool.shutdown(cancel_futures=True)


def in_waves[T, R](work: Callable[[T], R], jobs: Iterable[T], each: int = 1) -> Iterator[R]:
    """As ``in_threads``, for results too large to hold all at once: ``each`` per thread at a time."""
    pending, wave = list(jobs), each * thread_count()
    for start in range(0, len(pending), wave):
        yield from in_threads(work, pending[start : start + wave])

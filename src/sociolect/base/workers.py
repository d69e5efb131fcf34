"""Other processes that can take jobs. ``sociolect.cluster`` provides them; all else only asks."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Protocol


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many jobs can run at once."""

    def map[S, T, R](self, work: Callable[[S, T], R], shared: S, jobs: Iterable[T]) -> Iterator[R]:
        """``work(shared, job)`` for each job, in order.

        ``work`` is a function at the top of a module. The rest is plain values, arrays, frames and objects
        of this package that hold such things.
        """


workers: ContextVar[Workers | None] = ContextVar("workers", default=None)

"""Notes and progress. The library only reports; the command line decides what is shown."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

type Advance = Callable[[int], None]
type Bars = Callable[[str, int | None], AbstractContextManager[Advance]]

log = logging.getLogger("sociolect")
bars: ContextVar[Bars | None] = ContextVar("bars", default=None)


def note(message: str) -> None:
    """Tell the user something in passing."""
    log.info(message)


def warn(message: str) -> None:
    """Tell the user something that may change how they read the result."""
    log.warning(message)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Advance]:
    """A piece of long work. Call what it yields with each amount done."""
    show = bars.get()
    if show is None:
        yield lambda _: None
    else:
        with show(description, total) as advance:
            yield advance


def track[T](items: Iterable[T], description: str) -> Iterator[T]:
    """``items``, counted on a progress bar."""
    with task(description, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)

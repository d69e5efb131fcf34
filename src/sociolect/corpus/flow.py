"""A stream of frames and the steps to run on it. Jobs are written once, against this class.

Here each step runs in this process, one frame at a time. ``cluster.spread`` runs the same steps on workers,
so a step is a function of this package or a ``partial`` of one, never a closure.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import polars as pl

from sociolect.corpus import spill
from sociolect.corpus.steps.funnel import Funnel

Step = Callable[..., pl.DataFrame]


class Flow:
    """At least one frame, all with the same columns. It can be gone through once."""

    def __init__(self, frames: Iterable[pl.DataFrame]) -> None:
        self._frames = iter(frames)

    @staticmethod
    def of(frames: Iterable[pl.DataFrame]) -> Flow:
        return frames if isinstance(frames, Flow) else Flow(frames)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return self._frames

    def head(self) -> pl.DataFrame:
        """Some of the first rows, to see the columns by. Nothing is used up."""
        first = next(self._frames)
        self._frames = chain(iter([first]), self._frames)  # a list's iterator lets go of it at its end
        return first

    def map[R](self, step: Callable[[pl.DataFrame], R]) -> Iterator[R]:
        """What ``step`` makes of each frame, in order."""
        return map(step, self)

    def then(self, step: Step, funnel: Funnel | None = None) -> Flow:
        """Each frame as ``step`` changes it. Given a ``funnel``, the step takes one as a keyword."""
        return Flow(step(frame) if funnel is None else step(frame, funnel=funnel) for frame in self)

    def numbered(self) -> Flow:
        """With each row's place as the column ``POSITION``, unless it has one."""
        return Flow(spill.numbered(self))

    def by_author(self) -> Flow:
        """Numbered frames, in no order, that each hold every post of their authors."""
        return Flow(spill.by_author(self))

    def alike(self, frames: Iterable[pl.DataFrame]) -> Flow:
        """Frames that this process made, whose further steps run where this flow's do."""
        return Flow(frames)

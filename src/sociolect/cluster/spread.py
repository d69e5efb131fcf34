"""A flow whose frames wait in the scratch folder and whose steps run on the workers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.arrays import offsets_of, stretches
from sociolect.base.progress import task
from sociolect.cluster.pieces import read_piece
from sociolect.cluster.runner import Runner
from sociolect.corpus import opening, spill
from sociolect.corpus.columns import conformed, frame_bytes
from sociolect.corpus.flow import Flow, Step
from sociolect.corpus.steps.funnel import Funnel

type Steps = tuple[tuple[Callable[..., Any], bool], ...]  # each with whether it takes a funnel
_MOST_BUCKETS = 512  # a larger bucket is parted again by the worker that gets it
_TRIAL_ROWS = 100


@dataclass(frozen=True)
class Part:
    """One frame of a piece."""

    piece: Path
    number: int
    rows: int = 0
    size: int = 0  # in memory
    renames: dict[str, str] = field(default_factory=dict)
    columns: pl.DataFrame | None = None  # an empty frame, where other shards have other columns
    start: int | None = None  # the position of its first row, if it is to be numbered

    def load(self) -> pl.DataFrame:
        frame: pl.DataFrame = read_piece(self.piece, self.number).rename(self.renames)
        frame = frame if self.columns is None else conformed(frame, self.columns.schema)
        return frame if self.start is None else next(spill.numbered([frame], self.start))


@dataclass(frozen=True)
class Bucket:
    """Every post of some authors: one frame from each of the pieces."""

    pieces: tuple[Path, ...]
    number: int


@dataclass(frozen=True)
class Spread(Flow):
    """Steps wait until their results are needed, and then run together, one task for each part or bucket."""

    runner: Runner
    jobs: list[Part] | list[Bucket]
    steps: Steps = ()
    funnel: Funnel | None = None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (part.load() for part in self._parts())

    def head(self) -> pl.DataFrame:
        frame = next(_frames(self.jobs[0]))
        return _through(self.steps, frame.head(_TRIAL_ROWS), Funnel()) if self.steps else frame

    def map[R](self, step: Callable[[pl.DataFrame], R]) -> Iterator[R]:
        results = replace(self, steps=(*self.steps, (step, False)))._parts()
        return (read_piece(part.piece, part.number) for part in results)

    def then(self, step: Step, funnel: Funnel | None = None) -> Spread:
        return replace(self, steps=(*self.steps, (step, funnel is not None)), funnel=funnel or self.funnel)

    def numbered(self) -> Spread:
        if spill.POSITION in self.head():
            return self
        parts = list(self._parts())
        starts = accumulate((part.rows for part in parts), initial=0)
        return Spread(self.runner, [replace(p, start=at) for p, at in zip(parts, starts, strict=False)])

    def by_author(self) -> Spread:
        """The number of buckets follows from the input alone, so a job can resume on other workers."""
        parts = list(self.numbered()._parts())
        ends = offsets_of(np.array([part.size for part in parts]))
        count = min(int(ends[-1]) // opening.BATCH_BYTES + 1, _MOST_BUCKETS)
        jobs = [parts[first:end] for first, end in stretches(ends, spill.HELD_BYTES)]
        pieces = tuple(tracked(self.runner, _dealt, count, jobs, "Grouping by author"))
        filled = sorted({number for piece in pieces for number in read_piece(piece, -1)})
        return Spread(self.runner, [Bucket(pieces, number) for number in filled or [0]])

    def alike(self, frames: Iterable[pl.DataFrame]) -> Spread:
        gathered = spill.gathered(frames)
        return Spread(self.runner, [Part(self.runner.put(frame), 0, *shape_of(frame)) for frame in gathered])

    def _parts(self) -> Iterator[Part]:
        """What comes out of the steps."""
        if not self.steps and isinstance(self.jobs[0], Part):
            yield from self.jobs
            return
        for piece in tracked(self.runner, _run, self.steps, self.jobs, "Running on the workers"):
            shapes, funnel = read_piece(piece, -1)
            if self.funnel is not None:
                self.funnel.add(funnel)
            yield from (Part(piece, number, *shape) for number, shape in enumerate(shapes))


def tracked(
    runner: Runner, work: Callable[..., Iterable[Any]], shared: Any, jobs: list[Any], name: str
) -> Iterator[Path]:
    """``runner.pieces`` on a progress bar."""
    with task(name, len(jobs)) as advance:
        for piece in runner.pieces(work, shared, jobs):
            advance(1)
            yield piece


def shape_of(frame: pl.DataFrame) -> tuple[int, int]:
    return frame.height, frame_bytes(frame)


def _frames(job: Part | Bucket) -> Iterator[pl.DataFrame]:
    if isinstance(job, Part):
        return iter([job.load()])
    return spill.by_author(read_piece(piece, job.number) for piece in job.pieces)


def _through(steps: Steps, value: Any, funnel: Funnel) -> Any:
    for step, counts in steps:
        value = step(value, funnel=funnel) if counts else step(value)
    return value


def _run(steps: Steps, job: Part | Bucket) -> Iterator[Any]:
    """Each frame's result; last, their shapes and what the steps removed."""
    shapes, funnel = [], Funnel()
    for frame in _frames(job):
        result = _through(steps, frame, funnel)
        shapes.append(shape_of(result) if isinstance(result, pl.DataFrame) else (0, 0))
        yield result
    yield shapes, funnel


def _dealt(count: int, parts: list[Part]) -> Iterator[Any]:
    """A frame for each bucket; last, the numbers of those with rows."""
    frame = pl.concat([part.load() for part in parts], rechunk=True)
    buckets = spill.parted(frame, spill.bucket_of(frame, "author", 0, count))
    yield from (buckets.get(number, frame.clear()) for number in range(count))
    yield sorted(buckets)

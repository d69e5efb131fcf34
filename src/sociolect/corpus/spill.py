"""Regroup a stream of frames in bounded memory. What does not fit waits in a nameless temporary file."""

import io
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import IO

import polars as pl

from sociolect.base.errors import InputError
from sociolect.base.threads import thread_count
from sociolect.corpus import opening
from sociolect.corpus.columns import frame_bytes, stacked

POSITION = "__position"
HELD_BYTES = 96 << 20  # a stream up to this size stays in memory
FRAME_BYTES = 32 << 20
_BUCKETS = 256
_ROWS_A_BUCKET = 50_000
_FINER = 100
_DEEPEST = 3


@dataclass(frozen=True)
class _Stored:
    offset: int
    length: int
    size: int  # in memory


class _Store:
    """Frames in a file that only this process can read and that goes when it ends, however it ends."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def put(self, frame: pl.DataFrame) -> _Stored:
        content = io.BytesIO()
        frame.write_ipc(content, compression="lz4")
        try:
            self._file = self._file or tempfile.TemporaryFile(prefix="sociolect-")  # noqa: SIM115
            offset = self._file.seek(0, os.SEEK_END)
            return _Stored(offset, self._file.write(content.getbuffer()), frame_bytes(frame))
        except OSError as error:
            raise InputError(
                f"Cannot write a temporary file in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room for the input."
            ) from None

    def get(self, stored: _Stored) -> pl.DataFrame:
        assert self._file is not None
        self._file.seek(stored.offset)
        return pl.read_ipc(self._file.read(stored.length))

    def close(self) -> None:
        if self._file:
            self._file.close()


class Spool(_Store):
    """Frames kept for a second pass, in the order in which they came."""

    def __init__(self) -> None:
        super().__init__()
        self._frames: list[pl.DataFrame | _Stored] = []
        self._size = self.rows = 0

    def add(self, frame: pl.DataFrame) -> None:
        self.rows += frame.height
        self._size += frame_bytes(frame)
        self._frames.append(frame if self._size <= FRAME_BYTES else self.put(frame))

    def tee(self, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """``frames``, each kept as it passes."""
        for frame in frames:
            self.add(frame)
            yield frame

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (self.get(frame) if isinstance(frame, _Stored) else frame for frame in self._frames)


def numbered(batches: Iterable[pl.DataFrame], start: int = 0) -> Iterator[pl.DataFrame]:
    """Frames with each row's place in the stream as the column ``POSITION``, unless they have it."""
    for frame in batches:
        places = pl.int_range(start, start + frame.height, dtype=pl.Int64, eager=True)
        yield frame if POSITION in frame else frame.with_columns(places.alias(POSITION))
        start += frame.height


def gathered(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small batches joined. Little is left of a dump's block, and each call to Polars has a fixed cost."""
    waiting: list[pl.DataFrame] = []
    size = 0
    for frame in batches:
        waiting.append(frame)
        size += frame_bytes(frame)
        if 2 * size >= opening.BATCH_BYTES:
            yield stacked(list(_drained(waiting))).rechunk()
            size = 0
    if waiting:
        yield stacked(waiting)


def ahead(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The batches, with the next one read on another thread while this one is used."""
    if thread_count() == 1:
        yield from batches
        return
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (frame := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield frame


def by_author(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Frames that each hold every post of their authors, in input order, with a ``POSITION`` column.

    A small input comes back as one frame. Posts without an author are spread over the frames. The order of
    the frames means nothing: ``in_order`` brings rows back into the input's order.
    """
    return by_key(batches, "author")


def by_key(batches: Iterable[pl.DataFrame], key: str) -> Iterator[pl.DataFrame]:
    """As ``by_author``, for any column."""
    return _by_key(numbered(batches), key, 0)


def in_order(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The rows of all the frames, sorted by ``POSITION``. Rows of one position keep their order."""
    return _in_order(frames, _ROWS_A_BUCKET)


def _in_order(frames: Iterable[pl.DataFrame], width: int) -> Iterator[pl.DataFrame]:
    for group, size in _buckets(frames, lambda frame: frame[POSITION] // width):
        if size > HELD_BYTES and width > 1:  # joined authors crowd into the first positions
            yield from _in_order(group, max(width // _FINER, 1))
        else:
            yield pl.concat(group).sort(POSITION, maintain_order=True)


def bucket_of(frame: pl.DataFrame, key: str, salt: int, count: int) -> pl.Series:
    """One of ``count`` numbers for each row, the same for rows with one value of ``key``."""
    values = frame[key]
    return values.hash(salt).zip_with(values.is_not_null(), frame[POSITION].hash(salt)) % count


def parted(frame: pl.DataFrame, buckets: pl.Series) -> dict[int, pl.DataFrame]:
    """The rows of each bucket, in their order."""
    keyed = frame.with_columns(buckets.alias("__bucket"))
    return {
        key[0]: part for key, part in keyed.partition_by("__bucket", as_dict=True, include_key=False).items()
    }


def _by_key(frames: Iterable[pl.DataFrame], key: str, depth: int) -> Iterator[pl.DataFrame]:
    for group, size in _buckets(frames, lambda frame: bucket_of(frame, key, depth + 1, _BUCKETS)):
        if size > HELD_BYTES and depth < _DEEPEST:  # past that depth, it is one author who is so big
            yield from _by_key(group, key, depth + 1)
        else:
            frame = pl.concat(group)
            yield frame if frame[POSITION].is_sorted() else frame.sort(POSITION, maintain_order=True)


def _drained(frames: list[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames, leaving the list empty so that it keeps none of them alive."""
    frames.reverse()
    while frames:
        yield frames.pop()


def _buckets(
    frames: Iterable[pl.DataFrame], bucket: Callable[[pl.DataFrame], pl.Series]
) -> Iterator[tuple[Iterable[pl.DataFrame], int]]:
    """Runs of whole buckets in ascending order, each with its size in memory."""
    held: list[pl.DataFrame] = []
    stored: dict[int, list[_Stored]] = defaultdict(list)
    with closing(_Store()) as store:

        def put_away() -> None:
            frame = pl.concat(held, rechunk=True)
            held.clear()
            for key, part in parted(frame, bucket(frame)).items():
                stored[key].append(store.put(part))

        size = 0
        for frame in frames:
            held.append(frame)
            size += frame_bytes(frame)
            if size > HELD_BYTES:
                put_away()
                size = 0
        if held and not stored:
            yield _drained(held), size
            return
        if held:
            put_away()
        run: list[_Stored] = []
        size = 0
        for key in sorted(stored):
            more = sum(part.size for part in stored[key])
            if run and size + more > FRAME_BYTES:
                yield map(store.get, run), size
                run, size = [], 0
            run += stored[key]
            size += more
        if run:
            yield map(store.get, run), size

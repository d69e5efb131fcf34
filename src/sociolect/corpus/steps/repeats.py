"""Drop every copy of a text but the first, wherever in the stream the copies are."""

from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np
import polars as pl

from sociolect.base.arrays import Array
from sociolect.corpus.flow import Flow
from sociolect.corpus.spill import POSITION, Spool, by_key
from sociolect.corpus.steps.funnel import Funnel
from sociolect.text.bulk import composed

_SIGNATURE = "__signature"


def without_duplicates(frames: Iterable[pl.DataFrame], funnel: Funnel) -> Iterator[pl.DataFrame]:
    """Takes one byte of memory for each post; the rest waits on disk."""
    with closing(Spool()) as spool:
        hashes = (_hashes(frame["text"]) for frame in spool.tee(frames))
        repeated = None
        for group in by_key(hashes, "hash"):
            repeated = np.zeros(spool.rows, bool) if repeated is None else repeated
            later = group.filter(~pl.col("hash").is_first_distinct(), pl.col("hash").is_not_null())
            repeated[later[POSITION].to_numpy()] = True
        if repeated is not None:
            yield from _without(spool, repeated, "duplicates", "the same text as an earlier post", funnel)


def without_near_duplicates(frames: Flow, funnel: Funnel) -> Iterator[pl.DataFrame]:
    """Takes about 100 bytes of memory for each post."""
    from sociolect.corpus.duplicates import HASHES, clusters

    with closing(Spool()) as spool:
        signed = bytearray()  # grows in place, where joining arrays would need twice the room
        for frame in frames.then(_signed):
            spool.add(frame.drop(_SIGNATURE))
            signed += frame[_SIGNATURE].to_numpy().tobytes()
        repeated = clusters(np.frombuffer(signed, np.uint8).reshape(-1, HASHES)) != np.arange(spool.rows)
        del signed
        yield from _without(spool, repeated, "near duplicates", "nearly the same as an earlier post", funnel)


def _signed(frame: pl.DataFrame) -> pl.DataFrame:
    from sociolect.corpus.duplicates import HASHES, signatures

    return frame.with_columns(pl.Series(_SIGNATURE, signatures(frame["text"]), pl.Array(pl.UInt8, HASHES)))


def _hashes(texts: pl.Series) -> pl.DataFrame:
    return pl.select(hash=pl.when(texts.is_not_null()).then(composed(texts.str.strip_chars()).hash()))


def _without(spool: Spool, repeated: Array, name: str, why: str, funnel: Funnel) -> Iterator[pl.DataFrame]:
    start = 0
    for frame in spool:
        yield funnel.keep(name, why, frame, pl.Series(~repeated[start : start + frame.height]))
        start += frame.height

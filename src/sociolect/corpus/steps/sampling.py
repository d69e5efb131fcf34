"""Random choices that depend on the seed and the order of the input, never on how it was batched."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing

import numpy as np
import polars as pl

from sociolect.corpus.columns import as_text
from sociolect.corpus.spill import POSITION, Spool
from sociolect.corpus.steps.funnel import WHO, Funnel, places_in
from sociolect.corpus.write import attach


def lots(positions: pl.Series, seed: int) -> pl.Series:
    """A random number for each position, by the SplitMix64 generator."""
    mixed = (positions.to_numpy().astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed += np.random.default_rng(seed).integers(0, 2**64, dtype=np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return pl.Series("lot", mixed ^ (mixed >> np.uint64(31)))


def balanced(
    frames: Iterable[pl.DataFrame], target: str, seed: int, funnel: Funnel
) -> Iterator[pl.DataFrame]:
    """As many random rows of each label as the rarest label has. Rows with no label go."""
    sizes = Counter[str]()
    with closing(Spool()) as spool:
        for frame in spool.tee(frames):
            sizes.update(dict(as_text(frame[target]).drop_nulls().alias("label").value_counts().iter_rows()))
        least, random = min(sizes.values(), default=0), np.random.default_rng(seed)
        chosen, starts = np.zeros(sizes.total() + 1, bool), {}
        start = 0
        for label in sorted(sizes):
            starts[label] = start
            chosen[start : start + least] = True
            random.shuffle(chosen[start : start + sizes[label]])
            start += sizes[label]
        for frame in spool:
            kept = np.zeros(frame.height, bool)
            labels = as_text(frame[target]).alias("label").to_frame().with_row_index().drop_nulls()
            for label, rows in labels.group_by("label").agg("index").iter_rows():
                kept[rows] = chosen[starts[label] : starts[label] + len(rows)]
                starts[label] += len(rows)
            why = f"beyond {least:,} rows, the size of the rarest {target}"
            yield funnel.keep("balance", why, frame, pl.Series(kept))


def split(
    frames: Iterable[pl.DataFrame], shares: Mapping[str, float], target: str | None, seed: int
) -> Iterator[pl.DataFrame]:
    """Rows with a column ``split``: each part gets its share of each label's authors, and train the rest."""

    def unit(frame: pl.DataFrame) -> pl.Series:
        return frame[WHO].fill_null(lots(frame[POSITION], 0))

    def firsts(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.unique(WHO, keep="first", maintain_order=True)

    seen: list[pl.DataFrame] = []
    with closing(Spool()) as spool:
        for frame in spool.tee(frames):
            label = (as_text(frame[target]).hash() if target else frame[POSITION] * 0).alias("label")
            seen.append(firsts(pl.DataFrame([unit(frame), frame[POSITION], label])))
            if sum(part.height for part in seen[1:]) > max(seen[0].height, 100_000):
                seen = [firsts(pl.concat(seen))]
        units = firsts(pl.concat(seen))
        units = units.sort(lots(units[POSITION], seed + 1)).select(WHO, part=_part(shares)).sort(WHO)
        who, names = units[WHO].to_numpy(), pl.Series([*shares, "train"])
        for frame in spool:
            yield attach(frame, {"split": names.gather(units["part"].gather(places_in(who, unit(frame))))})


def _part(shares: Mapping[str, float]) -> pl.Expr:
    """The number of each unit's part. Each part gets a unit of a label, if one is left for training."""
    rank, size = pl.int_range(pl.len()).over("label"), pl.len().over("label").cast(pl.Int64)
    end, part = pl.lit(0), pl.lit(0)
    for share in shares.values():
        end = pl.min_horizontal(end + (size * share).round().clip(1), size - 1)
        part = part + (rank >= end)
    return part

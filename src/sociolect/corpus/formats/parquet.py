"""Parquet, a stretch of rows at a time."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus import opening
from sociolect.corpus.columns import LABELS, TIME, as_text, frame_bytes

_KEPT = {"repost": pl.Boolean, "reply": pl.Boolean, "latitude": pl.Float64, "longitude": pl.Float64}
# Each slice decodes the row groups that it touches, so a slice spans several batches.
_BATCHES_A_SLICE = 8
_GROUP_ROWS, _GROUP_BYTES = 32_768, 16 << 20


def read_parquet(file: opening.Input) -> Iterator[pl.DataFrame]:
    try:
        table = pl.scan_parquet(_seekable(file), glob=False, hive_partitioning=False)
        total, start, rows = table.select(pl.len()).collect().item(), 0, 1000
        while start == 0 or start < total:
            frame = table.slice(start, rows).collect()
            start += rows
            batch = max(1, opening.BATCH_BYTES * frame.height // max(1, frame_bytes(frame)))
            rows = batch * _BATCHES_A_SLICE
            for offset in range(0, max(1, frame.height), batch):
                yield pl.DataFrame(map(_plain, frame.slice(offset, batch)))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{file.name} is not a whole Parquet file ({reason}). Save it again.") from None


def _seekable(file: opening.Input) -> Path:
    path = Path(file.path)
    if path.is_file():
        with path.open("rb") as content:
            if content.read(4) == b"PAR1":
                return path.resolve()
    copy = Path(file.closing.enter_context(tempfile.TemporaryDirectory(prefix="sociolect-"))) / "copy"
    with copy.open("wb") as unpacked:
        unpacked.writelines(file.pieces())
    return copy


def _plain(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if column.name == "time" and isinstance(kind, pl.Datetime):
        return column.dt.convert_time_zone("UTC").cast(TIME)
    if _KEPT.get(column.name) == kind:
        return column
    if isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested():
        return column.cast(LABELS)
    if kind == pl.Binary:  # older writers store strings so
        try:
            return column.cast(pl.String)
        except pl.exceptions.PolarsError:
            pass
    return as_text(column)


@contextmanager
def parquet_writer(stream: IO[bytes]) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Polars cannot append to a file, so batches wait on disk and are joined at the end."""
    with tempfile.TemporaryDirectory(prefix="sociolect-") as folder:
        parts: list[Path] = []
        rows = size = 1

        def write(frame: pl.DataFrame) -> None:
            nonlocal rows, size
            rows, size = rows + frame.height, size + frame_bytes(frame)
            parts.append(Path(folder) / f"{len(parts)}.arrow")
            frame.write_ipc(parts[-1], compression="lz4")

        yield write
        table = pl.scan_ipc(parts, glob=False) if parts else pl.LazyFrame()
        # A row group is held whole, and a row may be all that an author wrote.
        group = min(max(_GROUP_BYTES * rows // size, 1), _GROUP_ROWS)
        table.sink_parquet(stream, row_group_size=group, compression_level=1)

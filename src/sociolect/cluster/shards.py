"""Read each file of a source on a worker, and line the results up as if they had been read in turn."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from sociolect.base.errors import InputError
from sociolect.cluster.pieces import read_piece
from sociolect.cluster.runner import Runner
from sociolect.cluster.spread import Part, Spread, shape_of, tracked
from sociolect.corpus.columns import respelled, united
from sociolect.corpus.opening import display_name, extension
from sociolect.corpus.source import Source
from sociolect.corpus.spill import gathered


def read_shards(runner: Runner, source: Source, need_text: bool) -> Spread:
    jobs = [_job(source, path) for path in source.paths]
    parts: list[Part] = []
    schema: dict[str, pl.DataType] = {}
    for piece in tracked(runner, _read, need_text, jobs, "Reading files"):
        shapes, columns, seen = read_piece(piece, -1)
        source.seen.add(seen)
        renames = respelled(columns.columns, list(schema))
        schema = united([schema, columns.rename(renames).schema])
        parts += [Part(piece, number, rows, size, renames) for number, (rows, size) in enumerate(shapes)]
    source.conclude()
    every = pl.DataFrame(schema=schema)
    return Spread(
        runner, [replace(part, columns=every) for part in [p for p in parts if p.rows] or parts[:1]]
    )


def _job(source: Source, path: str) -> tuple[Source, int | None, Any]:
    """A shard, its size, and a stamp that changes whenever its content may have."""
    file = Path(path).absolute()
    if path == "-" or not (file.is_file() or file.is_dir()):
        raise InputError(
            f"Workers cannot read {display_name(path)}. Save it to a file, or leave out --scheduler."
        )
    shard, facts = replace(source, paths=(str(file),)), file.stat()
    # These take their authors or labels from further files, so they are read anew each time.
    if file.is_dir() or extension(path) in (".xml", ".js") or source.format in ("pan", "x-archive"):
        return shard, None, os.urandom(16).hex()
    return shard, facts.st_size, (facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino)


def _read(need_text: bool, job: tuple[Source, int | None, Any]) -> Iterator[Any]:
    """The frames; last, their shapes, their columns and what reading showed."""
    shard, size, _ = job
    file, shapes, schema = Path(shard.paths[0]), [], dict[str, pl.DataType]()
    if not file.exists() or size not in (None, file.stat().st_size):
        raise InputError(
            f"A worker does not see the same {file} as this machine. "
            "Put the input where every machine has it under one path, and do not write to it meanwhile."
        )
    for frame in gathered(frame for _, frame in shard.frames(need_text)):
        shapes.append(shape_of(frame))
        schema = united([schema, frame.schema])
        yield frame
    yield shapes, pl.DataFrame(schema=schema), shard.seen

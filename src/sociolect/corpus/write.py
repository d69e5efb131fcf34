"""Tables back into files: whole or not at all, and with users' text kept as text."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import polars as pl

from sociolect.base.errors import InputError, choose
from sociolect.base.files import atomic
from sociolect.corpus.cells import guarded
from sociolect.corpus.columns import as_text, aside, conformed
from sociolect.corpus.opening import COMPRESSED, compressor, extension

PathLike = str | os.PathLike[str]
# A frame as lines, given whether it is the first. Bytes, as a string between would take longer than the rest.
Render = Callable[[pl.DataFrame, bool], bytes]

EXTENSIONS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".fasttext": "fasttext",
    ".ft": "fasttext",
    ".vardial": "vardial",
    ".pan": "pan",
}
LABEL_FORMATS = (".fasttext", ".ft", ".vardial")
_CONTROLS = [chr(code) for code in (*range(32), *range(127, 160)) if chr(code) not in "\t\n"]
_CONTROLS += [*"\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"]


@dataclass(frozen=True)
class Lines:
    """Rows in a format of lines. Made on a worker, they leave the writer only bytes to copy."""

    columns: pl.DataFrame  # empty
    content: bytes


def ready(frame: pl.DataFrame, format: str) -> pl.DataFrame | Lines:
    """``frame``, as near to being written in ``format`` as it can get without the writer."""
    return Lines(frame.clear(), _LINES[format](frame, False)) if format in _LINES else frame


@dataclass
class TableWriter:
    """Takes frames one after another. The first one sets the columns."""

    format: str
    _write: Callable[[Any], object]  # for a format of lines, it takes their bytes
    _schema: pl.Schema | None = None

    def write(self, rows: pl.DataFrame | Lines) -> None:
        first, frame = self._schema is None, rows.columns if isinstance(rows, Lines) else rows
        if self._schema is None:
            frame = pl.DataFrame(c.cast(pl.String) if c.dtype == pl.Null else c for c in frame)
            self._schema = frame.schema
        if set(frame.columns) - set(self._schema):
            raise ValueError(f"The columns changed from {list(self._schema)} to {frame.columns}.")
        frame = conformed(frame, self._schema)
        self._write(_LINES[self.format](frame, first) if self.format in _LINES else frame)
        if isinstance(rows, Lines):
            self._write(rows.content)


def write_table(frame: pl.DataFrame, path: PathLike, format: str | None = None) -> None:
    """Write a frame in the format that the extension names; ``-`` is CSV on standard output."""
    with table_writer(path, format) as writer:
        writer.write(frame)


@contextmanager
def table_writer(path: PathLike, format: str | None = None) -> Iterator[TableWriter]:
    """Write a table batch by batch. The file appears only if the block finishes."""
    name = os.fspath(path)
    format = format or _format_of(name)
    choose(dict.fromkeys(EXTENSIONS.values()), format, "output format")
    with ExitStack() as stack:
        if format == "pan":
            write = stack.enter_context(_module("pan").pan_writer(Path(name)))
        elif format in _LINES:
            write = _line_writer(_stream(name, stack))
        else:
            write = stack.enter_context(getattr(_module(format), f"{format}_writer")(_stream(name, stack)))
        yield TableWriter(format, write)


def check_output(path: PathLike | None, inputs: Iterable[PathLike] = (), format: str | None = None) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is also an input."""
    if path is None or os.fspath(path) == "-":
        return
    target, format = Path(path), format or _format_of(os.fspath(path))
    if not target.resolve().parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist. Create it first.")
    if target.is_dir() and (format != "pan" or any(target.iterdir())):
        raise InputError(f"{path} is a folder that exists. Name a new file to write.")
    if target.is_file() and any(Path(given).exists() and target.samefile(given) for given in inputs):
        raise InputError(f"{path} is also an input, and would be overwritten. Name another output.")


def attach(frame: pl.DataFrame, outputs: Mapping[str, Any]) -> pl.DataFrame:
    """``frame`` with output fields added. A user's column of the same name becomes ``input_<name>``.

    >>> attach(pl.DataFrame({"note": ["mine"]}), {"note": pl.Series(["ours"])}).columns
    ['input_note', 'note']
    """
    for name in outputs:
        if name in frame:
            frame = frame.rename({name: aside(name, [*frame.columns, *outputs])})
    return frame.hstack([pl.Series(name, values) for name, values in outputs.items()])


def _format_of(path: str) -> str:
    if path == "-" or (Path(path).exists() and not extension(path) and not Path(path).is_file()):
        return "csv"
    if extension(path) not in EXTENSIONS:
        raise InputError(
            f"Cannot tell a table format from the name {path}. End it in one of {', '.join(EXTENSIONS)}."
        )
    return EXTENSIONS[extension(path)]


def _module(name: str) -> Any:
    return import_module(f"sociolect.corpus.formats.{name}")


def _stream(path: str, stack: ExitStack) -> IO[bytes]:
    if path == "-":
        sys.stdout.flush()
        stack.callback(sys.stdout.flush)
        return getattr(sys.stdout, "buffer", None) or _Decoding()  # type: ignore[return-value]
    file: IO[bytes] = stack.enter_context(stack.enter_context(atomic(path)).open("wb"))
    if kind := COMPRESSED.get(Path(path).suffix.lower()):
        packer = compressor(kind)
        # No name or time in the gzip header, so that the same table gives the same file.
        packed = packer.GzipFile("", "wb", 3, file, mtime=0) if kind == "gzip" else packer.open(file, "wb")
        file = stack.enter_context(packed)
    return file


class _Decoding:
    """Standard output where it takes only text, as in a notebook."""

    def write(self, content: bytes) -> None:
        sys.stdout.write(content.decode())

    def isatty(self) -> bool:
        return sys.stdout.isatty()


def _line_writer(stream: IO[bytes]) -> Callable[[bytes], object]:
    if not stream.isatty():
        return stream.write
    escapes = {ord(control): f"\\u{ord(control):04x}" for control in _CONTROLS}
    return lambda content: stream.write(content.decode().translate(escapes).encode())


def _delimited(separator: str) -> Render:
    def render(frame: pl.DataFrame, first: bool) -> bytes:
        cells = pl.DataFrame(c if c.dtype.is_numeric() else guarded(as_text(c)) for c in frame)
        header = pl.DataFrame([guarded(pl.Series(frame.columns, dtype=pl.String)).to_list()], orient="row")
        content = io.BytesIO()
        for part in [header, cells.fill_nan(None)] if first else [cells.fill_nan(None)]:
            part.write_csv(content, separator=separator, include_header=False)
        return content.getvalue()

    return render


def _jsonl(frame: pl.DataFrame, _: bool) -> bytes:
    content = io.BytesIO()
    pl.DataFrame(as_text(c) if c.dtype.is_temporal() else c for c in frame).write_ndjson(content)
    return content.getvalue()


_LINES: dict[str, Render] = {
    "csv": _delimited(","),
    "tsv": _delimited("\t"),
    "jsonl": _jsonl,
    "fasttext": lambda frame, _: _module("lines").fasttext_lines(frame).encode(),
    "vardial": lambda frame, _: _module("lines").vardial_lines(frame).encode(),
}

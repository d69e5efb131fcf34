"""A file, a pipe or standard input as blocks of whole UTF-8 lines, within stated limits."""

import codecs
import io
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import polars as pl

from sociolect.base.errors import InputError

BATCH_BYTES = 8 << 20
MAX_TEXT_CHARACTERS = 20_000_000
MAX_LINE_BYTES = 128 << 20
MAX_NESTING = 100
MAX_WHOLE_BYTES = 2 << 30  # for formats that cannot be streamed
MAX_EXPANSION = 1000  # times the compressed size, beyond FREE_BYTES
FREE_BYTES = 1 << 30

COMPRESSED = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2", ".xz": "lzma"}
_MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh91AY": "bz2", b"\xfd7zXZ": "lzma"}
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY = (b"PAR1", *WORKBOOKS)


@dataclass
class Tally:
    """What a reader passed over, so that nothing is dropped silently."""

    skip_bad: bool = False
    broken: int = 0
    first_broken: str = ""
    passed: Counter[str] = field(default_factory=Counter)

    def bad(self, place: str, problem: str) -> None:
        """Refuse a broken record, or count it under ``--skip-bad``."""
        if not self.skip_bad:
            raise InputError(f"{place} {problem}. Mend it, or pass --skip-bad to count it and go on.")
        self.broken += 1
        self.first_broken = self.first_broken or f"{place} {problem}"


@dataclass
class Input:
    """One input. ``wanted`` is the name of the text column, which helps to find a header."""

    path: str
    encoding: str
    wanted: str
    tally: Tally
    closing: ExitStack
    fields: tuple[str, ...] = ()  # of an export, to keep beside the usual ones
    sheet: str | None = None
    glance: bool = False  # only the columns are wanted, so a reader may leave rows out
    document: list[Any] = field(default_factory=list, init=False)  # its JSON value, once parsed

    @property
    def name(self) -> str:
        return display_name(self.path)

    def bad(self, line: int, problem: str) -> None:
        self.tally.bad(f"{self.name}, line {line}", problem)

    def beside(self, path: Path) -> Input:
        """Another file of the same export."""
        return replace(self, path=str(path))

    @cached_property
    def head(self) -> bytes:
        """The start of the content, as UTF-8 unless the format is binary."""
        return next(self._pieces, b"")

    def pieces(self) -> Iterator[bytes]:
        """The content from its start. It can be read once."""
        yield self.head
        yield from self._pieces

    def whole(self) -> bytes:
        """All the content, for a format that cannot be streamed."""
        content = io.BytesIO()
        for piece in self.pieces():
            content.write(piece)
            if content.tell() > MAX_WHOLE_BYTES:
                raise InputError(
                    f"{self.name} is over {MAX_WHOLE_BYTES >> 30} GB, the limit for a format that is read "
                    "whole. Save it as JSON Lines, CSV or Parquet."
                )
        return content.getvalue()

    def text(self) -> str:
        """All the content, decoded."""
        content = self.whole()
        try:
            return content.decode()
        except UnicodeDecodeError as error:
            raise self._undecodable(content.count(b"\n", 0, error.start) + 1) from None

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Valid UTF-8 that ends in a line break, with the number of its first line."""
        line, rest = 1, b""
        for piece in self.pieces():
            cut = piece.rfind(b"\n") + 1
            if cut:
                block, rest = b"".join((rest, memoryview(piece)[:cut])), piece[cut:]
                yield line, self._valid(line, block)
                line += block.count(b"\n")
            else:
                rest += piece
            self.check_line(line, len(rest))
        if rest:
            yield line, self._valid(line, rest + b"\n")

    def check_line(self, line: int, size: int) -> None:
        if size > MAX_LINE_BYTES:
            raise InputError(
                f"{self.name}, line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MB. "
                "Check its line breaks and quotation marks, or name the right --format."
            )

    def _valid(self, line: int, block: bytes) -> bytes:
        if _decodes(block):
            return block
        lines = block.split(b"\n")
        broken = [at for at, content in enumerate(lines) if not _decodes(content)]
        # Many such lines mean a wrong encoding: skipping them would drop every accented text.
        if not self.tally.skip_bad or len(broken) > 1 + len(lines) // 1000:
            raise self._undecodable(line + broken[0])
        for at in broken:
            self.bad(line + at, "is not valid UTF-8")
            lines[at] = b""
        return b"\n".join(lines)

    def _undecodable(self, line: int) -> InputError:
        return InputError(
            f"{self.name}, line {line} is not valid {self.encoding}. "
            "Name the file's encoding, such as --encoding cp1252 or --encoding utf-16."
        )

    @cached_property
    def _pieces(self) -> Iterator[bytes]:
        pieces = self._recoded(self._unpacked())
        yield next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        yield from pieces

    def _recoded(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        first = next(pieces, b"")
        if codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig") or first.startswith(_BINARY):
            yield first
            yield from pieces
            return
        line, decoder = 1, codecs.getincrementaldecoder(self.encoding)()
        try:
            while first:
                recoded = decoder.decode(first).encode()
                line += recoded.count(b"\n")
                yield recoded
                first = next(pieces, b"")
            yield decoder.decode(b"", final=True).encode()
        except UnicodeError as error:
            raise self._undecodable(line + first.count(b"\n", 0, getattr(error, "start", 0))) from None

    def _unpacked(self) -> Iterator[bytes]:
        try:
            file = sys.stdin.buffer if self.path == "-" else Path(self.path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror}. Check the path.") from None
        if self.path != "-":
            self.closing.enter_context(file)
        raw = _Counted(file)
        kind = next((kind for magic, kind in _MAGIC.items() if raw.start.startswith(magic)), None)
        stream: Any = compressor(kind).open(raw, **_options(kind)) if kind else raw
        size = 0
        while piece := self._piece(stream, kind):
            size += len(piece)
            if size > max(FREE_BYTES, MAX_EXPANSION * raw.count):
                raise InputError(
                    f"{self.name} unpacks to over {MAX_EXPANSION} times its size, which real text "
                    "does not. If you trust it, unpack it first."
                )
            yield piece

    def _piece(self, stream: IO[bytes], kind: str | None) -> bytes:
        own = [getattr(compressor(kind), name, OSError) for name in ("ZstdError", "LZMAError") if kind]
        errors: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, *own)
        try:
            return stream.read(BATCH_BYTES)
        except errors as error:
            raise InputError(f"{self.name} is cut short or damaged ({error}). Get it again.") from None


class _Counted:
    """A stream that shows its first bytes and counts what is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.start, self.count = file, file.read(8), 0

    def read(self, size: int) -> bytes:
        data = self.start[self.count : self.count + size]
        data += self.file.read(size - len(data))
        self.count += len(data)
        return data


def compressor(kind: str) -> Any:
    """The standard library's module for a kind of compression."""
    return import_module(f"compression.{kind}")


def _options(kind: str) -> dict[str, Any]:
    if kind != "zstd":
        return {}
    return {"options": {compressor(kind).DecompressionParameter.window_log_max: 31}}  # Reddit dumps


def _decodes(content: bytes) -> bool:
    try:
        return content.isascii() or bool(len(as_one_string(content)))
    except pl.exceptions.ComputeError:
        return False


def as_one_string(block: bytes) -> pl.Series:
    """A block as a column of one value. Polars checks UTF-8 some twenty times as fast as ``decode``."""
    return pl.Series("text", [block]).cast(pl.String)


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def extension(path: str) -> str:
    """The extension under any compression.

    >>> extension("posts.v2.CSV.gz")
    '.csv'
    """
    file = Path(path.lower())
    return Path(file.stem).suffix if file.suffix in COMPRESSED else file.suffix


@contextmanager
def opened(path: str, encoding: str, wanted: str, tally: Tally, **choices: Any) -> Iterator[Input]:
    """An input that is closed when the block ends."""
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    with ExitStack() as closing:
        yield Input(path, encoding, wanted, tally, closing, **choices)

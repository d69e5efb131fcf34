"""CSV and TSV as spreadsheets save them.

Polars is fast but pads short rows and cannot name a line, so it gets only the records that a regular
expression has shown to be well formed. The standard library reads the rest.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.cells import filled_rows, unguarded, with_lists
from sociolect.corpus.columns import folded
from sociolect.corpus.formats.header import ROWS_SEEN, find_header
from sociolect.corpus.opening import MAX_LINE_BYTES, Input, as_one_string

_SEPARATORS = ",;\t|"
_WIDEST_PATTERN = 300
_OPEN_CELL = re.compile(r'(?:^|\t)"(?:[^"]|"")*+\Z')


@dataclass
class _Layout:
    separator: str
    names: list[str]
    padded: bool  # a space follows each separator
    unquoted: bool = False  # a TSV file has shown that its quotation marks are part of its texts


def read_csv(file: Input, separators: str = _SEPARATORS) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    blocks = file.blocks()
    layout, line, body = _layout(file, next(blocks, (1, b""))[1].decode(), separators)
    rest = ""
    for number, block in chain([(line, body.encode())], blocks):
        line = number - rest.count("\n")
        frame, line, rest = _records(file, layout, line, rest.encode() + block)
        file.check_line(line, len(rest))
        yield _tidy(file, frame)
    if rest:
        frame, _, _ = _records(file, layout, line, rest.encode(), last=True)
        yield _tidy(file, frame)


def read_tsv(file: Input) -> Iterator[pl.DataFrame]:
    return read_csv(file, "\t,;|")


def _reader(lines: Any, separator: str, padded: bool = False, **options: Any) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, **options)


def _layout(file: Input, text: str, separators: str) -> tuple[_Layout, int, str]:
    """The separator and header that fit the first rows best, then the line and text that follow them."""
    candidates = []
    for separator in separators:
        reader, rows, ends = _reader(io.StringIO(text[: 1 << 20], newline=""), separator), [], [0]
        with suppress(csv.Error):
            for row in islice(reader, ROWS_SEEN):
                rows.append(row)
                ends.append(reader.line_num)
        if not any(cell.strip() for row in rows for cell in row):
            raise InputError(f"{file.name} has no header row. Its first row must name the columns.")
        header = find_header(rows, file.wanted)
        width = len(header.names)
        named = folded(file.wanted) in map(folded, header.names)
        fitting = sum(len(row) == width for row in rows[header.start :]) if width > 1 else 0
        padded = width > 1 and all(cell.startswith(" ") for cell in rows[header.start][1:])
        names = unguarded(pl.Series(header.names)).to_list()
        layout = _Layout(separator, names if len(set(names)) == width else header.names, padded)
        candidates.append(((named, fitting, width), layout, ends[header.end], header.start))
    _, layout, lines, start = max(candidates, key=lambda candidate: candidate[0])
    file.tally.passed["rows above the header"] += start
    above = sum(map(len, islice(io.StringIO(text[: 1 << 20], newline=""), lines)))
    return layout, lines + 1, text[above:]


def _records(
    file: Input, layout: _Layout, line: int, block: bytes, last: bool = False
) -> tuple[pl.DataFrame, int, str]:
    """The whole records of a block, then the line and text of an unfinished one."""
    width, separator = len(layout.names), re.escape(layout.separator)
    if layout.padded or width > _WIDEST_PATTERN:
        return _carefully(file, layout, line, block.decode(), last)
    content = as_one_string(block)

    def after(cell: str) -> str:
        record = f"{cell}(?:{separator}{cell}){{{width - 1}}}"
        return str(content.str.replace(rf"\A(?:(?:{record})?\r?\n)*", "")[0])

    plain = rf'[^"\r\n{separator}]*'
    # Many TSV files have no quoting: there, a quotation mark that opens a text must not swallow lines.
    if layout.separator == "\t" and width > 1 and b'"' in block and not after(r"[^\t\r\n]*"):
        odd = after(rf'(?:"(?:[^"\t\n]|"")*"|{plain})')
        may_go_on = not last and odd.count("\n") == 1 and _OPEN_CELL.search(odd)
        layout.unquoted |= bool(odd) and not may_go_on
        if layout.unquoted:
            return _quickly(layout, block, None), line, ""
    rest = after(rf'(?:"(?:[^"]|"")*"|{plain})')
    sound = block[: len(block) - len(rest.encode())]
    frame = _quickly(layout, sound, '"')
    if not rest:
        return frame, line, ""
    others, line, rest = _carefully(file, layout, line + sound.count(b"\n"), rest, last)
    return pl.concat([frame, others]), line, rest


def _quickly(layout: _Layout, records: bytes, quote: str | None) -> pl.DataFrame:
    # The stand-in header keeps Polars from skipping blank lines, or a byte-order mark, at the start.
    header = layout.separator.join(map(str, range(len(layout.names)))).encode() + b"\n"
    frame = pl.read_csv(header + records, separator=layout.separator, quote_char=quote, infer_schema=False)
    frame.columns = layout.names
    return frame


def _carefully(
    file: Input, layout: _Layout, line: int, text: str, last: bool = False
) -> tuple[pl.DataFrame, int, str]:
    lines, width = io.StringIO(text, newline="").readlines(), len(layout.names)
    rows, at, feed = [], 0, _Feed(lines)
    reader = _reader(feed, layout.separator, layout.padded, strict=True)
    while at < len(lines):
        try:
            row = next(reader)
        except csv.Error:
            if feed.at > len(lines) and not last:
                break
            file.bad(line + at, "has a quotation mark that is not closed or not doubled")
            feed.at = at + 1
        else:
            if "".join(row[width:]).strip() or (len(row) < width and "".join(row).strip()):
                file.bad(line + at, f"has {len(row)} cells, but the header has {width}")
            else:
                rows.append(row[:width] + [""] * (width - len(row)))
        at = feed.at
    frame = pl.DataFrame(rows, schema=dict.fromkeys(layout.names, pl.String), orient="row")
    return frame, line + at, "".join(lines[at:])


@dataclass
class _Feed:
    """Lines for a reader, which can be wound back after a broken record."""

    lines: list[str]
    at: int = 0

    def __iter__(self) -> _Feed:
        return self

    def __next__(self) -> str:
        self.at += 1
        if self.at > len(self.lines):
            raise StopIteration
        return self.lines[self.at - 1]


def _tidy(file: Input, frame: pl.DataFrame) -> pl.DataFrame:
    if frame.width > 1:  # with one column, an empty row is an empty text, and keeps its place
        rows = frame.height
        frame = filled_rows(frame)
        file.tally.passed["empty rows"] += rows - frame.height
    columns = (unguarded(column.replace("", None)) for column in frame)
    return pl.DataFrame(c if folded(c.name) == folded(file.wanted) else with_lists(c) for c in columns)

"""Spreadsheets. Every cell is read as the text that it holds, and users' text is written as text."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import polars as pl

from sociolect.base.errors import InputError, listed
from sociolect.corpus.cells import filled_rows, with_lists
from sociolect.corpus.columns import as_text, find, folded
from sociolect.corpus.formats.delimited import read_csv
from sociolect.corpus.formats.header import ROWS_SEEN, find_header
from sociolect.corpus.opening import MAX_WHOLE_BYTES, WORKBOOKS, Input

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_576, 16_384, 32_767


def read_xlsx(file: Input) -> Iterator[pl.DataFrame]:
    """The sheet that the user named, else the one with the text column, else the first."""
    import fastexcel

    content = file.whole()
    if _unpacked_size(content) > MAX_WHOLE_BYTES:
        raise InputError(f"{file.name} unpacks to over {MAX_WHOLE_BYTES >> 30} GB. Save it as CSV.")
    try:
        book = fastexcel.read_excel(content)
        names = [_named(file, book.sheet_names)] if file.sheet else book.sheet_names
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
        cells = {s.name: _cells(s) for s in sheets if file.sheet or s.visible == "visible"}
    except (fastexcel.FastExcelError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{file.name} is not a whole workbook ({reason}). Save it again as .xlsx.") from None
    tables = {name: _table(file, sheet) for name, sheet in cells.items() if sheet is not None}
    if not tables:
        raise InputError(f"{file.name} is empty. Name a file with at least one text.")
    fitting = [name for name, (t, _) in tables.items() if folded(file.wanted) in map(folded, t.columns)]
    if len(fitting) > 1:
        raise InputError(f"{file.name} has texts on the sheets {listed(fitting)}. Name one with --sheet.")
    table, above = tables[(fitting or list(tables))[0]]
    filled = filled_rows(table) if table.width > 1 else table
    file.tally.passed.update(
        {
            "other sheets": len(tables) - 1,
            "rows above the header": above,
            "empty rows": table.height - filled.height,
        }
    )
    yield pl.DataFrame(c if folded(c.name) == folded(file.wanted) else with_lists(c) for c in filled)


def read_qualtrics(file: Input) -> Iterator[pl.DataFrame]:
    """Survey tools save either kind of sheet, and their header rows are told by their content."""
    return read_xlsx(file) if file.head.startswith(WORKBOOKS) else read_csv(file)


read_surveymonkey = read_qualtrics


def _unpacked_size(content: bytes) -> int:
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
    return len(content)  # the older .xls, or damage that the reader will name


def _named(file: Input, names: list[str]) -> str:
    if (name := find(names, file.sheet or "")) is None:
        raise InputError(f"{file.name} has no sheet {file.sheet!r}. Its sheets are {listed(names)}.")
    return name


def _cells(sheet: Any) -> pl.DataFrame | None:
    cells: pl.DataFrame = sheet.to_polars() if sheet.height else pl.DataFrame()
    return cells if cells.width and filled_rows(cells).height else None


def _table(file: Input, cells: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The rows under the header, and the number above it."""
    first = int(cells.select(pl.any_horizontal(pl.all().str.contains(r"\S")).arg_max()).item())
    header = find_header(cells.slice(first, ROWS_SEEN).fill_null("").rows(), file.wanted)
    table = cells.slice(first + header.end)
    table.columns = header.names
    return table, header.start


@contextmanager
def xlsx_writer(stream: IO[bytes]) -> Iterator[Callable[[pl.DataFrame], None]]:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    packed = io.BytesIO()  # a zip file that fails half way would complain again when it is collected
    with tempfile.TemporaryDirectory(prefix="sociolect-") as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, row = book.add_worksheet(), 0
        sheet.freeze_panes(1, 0)

        def write(frame: pl.DataFrame) -> None:
            nonlocal row
            frame = pl.DataFrame(map(_storable, frame))
            if max(row, 1) + frame.height > _MOST_ROWS or frame.width > _MOST_COLUMNS:
                raise InputError(f"A sheet holds {_MOST_ROWS:,} rows, too few here. Write .csv or .parquet.")
            if not row:
                bold, row = book.add_format({"bold": True}), 1
                for at, name in enumerate(frame.columns):
                    sheet.write_string(0, at, name, bold)
                    sheet.set_column(at, at, 60 if name == "text" else min(max(len(name) + 2, 12), 40))
            writers = [sheet.write_string if c.dtype == pl.String else sheet.write for c in frame]
            for values in frame.iter_rows():
                for at, value in enumerate(values):
                    if value is not None:
                        writers[at](row, at, value)
                row += 1

        try:
            yield write
        finally:
            try:
                book.close()  # which also closes its scratch files
            except FileCreateError as error:
                raise error.args[0] from None
    stream.write(packed.getbuffer())


def _storable(column: pl.Series) -> pl.Series:
    """Numbers that a sheet holds exactly stay numbers; the rest becomes text."""
    kind = column.dtype
    if kind == pl.Boolean or (kind.is_float() and not column.is_infinite().any()):
        return column.fill_nan(None) if kind.is_float() else column
    if kind.is_integer() and (column.cast(pl.Float64).abs() < 1e15).all():
        return column
    text = as_text(column)
    if (text.str.len_chars() > _MOST_CHARACTERS).any():
        raise InputError(
            f"The column {column.name!r} holds a value of over {_MOST_CHARACTERS:,} characters, "
            "which a sheet would cut. Write .csv or .parquet."
        )
    return text

"""Formats with one text on a line and no header: plain lines, fastText and VarDial."""

from collections.abc import Iterator

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.columns import LABELS, as_text, conformed, find
from sociolect.corpus.opening import Input, as_one_string

_LABEL = r"(?:^|[ \t])__label__[^ \t]+"


def _lines(file: Input) -> Iterator[pl.DataFrame]:
    for line, block in file.blocks():
        lines = as_one_string(block).str.split("\n")[0].head(-1)
        yield pl.DataFrame({"text": lines.str.strip_suffix("\r")}).with_row_index("line", line)


def _filled(file: Input) -> Iterator[pl.DataFrame]:
    for frame in _lines(file):
        filled = frame.filter(pl.col("text").str.contains(r"\S"))
        file.tally.passed["empty rows"] += frame.height - filled.height
        yield filled


def read_lines(file: Input) -> Iterator[pl.DataFrame]:
    return (frame.select("text") for frame in _lines(file))


def read_fasttext(file: Input) -> Iterator[pl.DataFrame]:
    """``label`` holds lists only where some line has several labels."""
    text = pl.col("text")
    name = pl.element().str.strip_chars_start().str.strip_prefix("__label__")
    for frame in _filled(file):
        frame = frame.select(
            text.str.replace_all(_LABEL, "").str.strip_chars(" \t"),
            label=text.str.extract_all(_LABEL).list.eval(name).list.unique(maintain_order=True),
        )
        several = (frame["label"].list.len() > 1).any()
        label = pl.col("label")
        yield frame.with_columns(pl.when(label.list.len() > 0).then(label if several else label.list.first()))


def read_vardial(file: Input) -> Iterator[pl.DataFrame]:
    text = pl.col("text")
    for frame in _filled(file):
        labelled = frame["text"].str.contains("\t", literal=True)
        for line in frame["line"].filter(~labelled):
            file.bad(line, "has no tab before a label")
        yield frame.filter(labelled).select(
            text.str.replace(r"\t[^\t]*$", ""), label=text.str.extract(r"\t([^\t]*)$")
        )


def fasttext_lines(frame: pl.DataFrame) -> str:
    """``__label__a __label__b text``. A token of the text that would pass for a label gets one more ``_``."""
    text, labels = _text_and_labels(frame, "fastText")
    marked = labels.list.eval("__label__" + pl.element().str.replace_all(r"\s+", "_") + " ").list.join("")
    return _ended(marked.fill_null("") + text.str.replace_all(r"(^|\s)__label__", "${1}___label__"))


def vardial_lines(frame: pl.DataFrame) -> str:
    text, labels = _text_and_labels(frame, "VarDial")
    return _ended(text + "\t" + _one_line(labels.list.join(",")))


def _text_and_labels(frame: pl.DataFrame, format: str) -> tuple[pl.Series, pl.Series]:
    others = [name for name in frame.columns if name not in ("text", "author")]
    names = [name for name in ("prediction", "label") if name in frame] or others
    if not names or (names is others and len(others) > 1):
        raise InputError(
            f"{format} lines hold one column of labels. Use a single --target, or write a table."
        )
    if (text := find(frame.columns, "text")) is None:
        raise InputError(f"{format} lines need a row for each text, in a column called text. Write a table.")
    return _one_line(as_text(frame[text])), conformed(frame.select(names[0]), {names[0]: LABELS})[:, 0]


def _one_line(column: pl.Series) -> pl.Series:
    return column.fill_null("").str.replace_all(r"[\t\n\v\f\r\x85\u2028\u2029]+", " ")


def _ended(lines: pl.Series) -> str:
    return "".join((lines + "\n").to_list())

"""Formats with one text on a line and no header: plain lines, fastText and VarDial."""

from collections.abc import Iterator

import polars as pl

from sociolect.corpus.opening import Input

_LABEL = r"(?:^|[ \t])__label__[^ \t]+"


def _lines(file: Input) -> Iterator[pl.DataFrame]:
    for line, block in file.blocks():
        lines = pl.Series("text", [block]).cast(pl.String).str.split("\n")[0].head(-1)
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

"""The table of formats, and how one is told from its extension and first records."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

import polars as pl

from sociolect.base.errors import InputError, choose
from sociolect.corpus.columns import folded
from sociolect.corpus.formats.platforms import platform_of
from sociolect.corpus.formats.records import first_records, whole_document
from sociolect.corpus.opening import WORKBOOKS, Input, extension

Reader = Callable[[Input], Iterator[pl.DataFrame]]

# Format -> module, which is imported when used and has a function read_<format>.
FORMATS = {
    "csv": "delimited",
    "tsv": "delimited",
    "xlsx": "xlsx",
    "json": "jsonl",
    "jsonl": "jsonl",
    "parquet": "parquet",
    "lines": "lines",
    "fasttext": "lines",
    "vardial": "lines",
    "folder": "folder",
    "pan": "pan",
    "twitter": "twitter",
    "twarc": "twitter",
    "x-archive": "twitter",
    "reddit": "reddit",
    "mastodon": "mastodon",
    "bluesky": "bluesky",
    "qualtrics": "xlsx",
    "surveymonkey": "xlsx",
}
# Their later records can bring new columns, or lists where there were single values.
UNEVEN = {"json", "jsonl", "fasttext", "pan"}
EXPORTS = {"twitter", "twarc", "x-archive", "reddit", "mastodon", "bluesky"}


def reader(name: str) -> Reader:
    module = import_module(f"{__package__}.{choose(FORMATS, name, 'format')}")
    read: Reader = getattr(module, f"read_{name.replace('-', '_')}")
    return read


def detect(file: Input) -> str:
    """The name of a file's format."""
    if file.path != "-" and Path(file.path).is_dir():
        from sociolect.corpus.formats.folder import folder_format

        return folder_format(Path(file.path)) or "folder"
    head, suffix = file.head, extension(file.path)
    if head.startswith(b"PAR1") or suffix == ".parquet":
        return "parquet"
    if head.startswith(b"PK\x03\x04") and suffix == ".zip":
        raise InputError(f"{file.name} is a ZIP archive. Unpack it, and name the folder or a file in it.")
    if head.startswith(WORKBOOKS):
        return "xlsx"
    start = head[: 1 << 16].lstrip()
    if not start and suffix not in ("", ".txt"):
        raise InputError(f"{file.name} is empty. Name a file with at least one text.")
    if b"\0" in start[:4] or head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{file.name} is not {file.encoding} text. If it is UTF-16, pass --encoding utf-16.")
    if start.startswith(b"window.YTD."):
        return "x-archive"
    if suffix == ".xml":
        return "pan"
    if suffix == ".csv":
        return "csv"
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix != ".tsv" and re.match(rb'(\[\s*)?\{\s*"', start)):
        return _json_format(file)
    return _text_format(file, start.decode(errors="replace").split("\n")[:200], suffix)


def _json_format(file: Input) -> str:
    if is_document(file):
        return platform_of([whole_document(file)], file.wanted) or "json"
    return platform_of(first_records(file.head), file.wanted) or "jsonl"


def is_document(file: Input) -> bool:
    """Whether JSON content is one value and not a record a line."""
    first, _, rest = file.head.lstrip().partition(b"\n")
    if first.startswith(b"[") or first.strip() == b"{":
        return True
    if extension(file.path) in (".jsonl", ".ndjson"):
        return False
    return not rest.lstrip().startswith(b"{") or first.rstrip().endswith((b"[", b",", b":"))


def _text_format(file: Input, lines: list[str], suffix: str) -> str:
    lines = [line.rstrip("\r") for line in lines if line.strip()]
    if not lines:
        return "lines"
    if suffix in (".ft", ".fasttext") or any(re.search(r"(^|\s)__label__\S", line) for line in lines[:5]):
        return "fasttext"
    if suffix == ".vardial":
        return "vardial"
    table = "tsv" if suffix == ".tsv" or "\t" in lines[0] else "csv"
    if (
        file.wanted != "text"
        or _names_text(lines[0])
        or (suffix == ".tsv" and any(map(_names_text, lines[:9])))
    ):
        return table
    labels = [line.rpartition("\t")[2] for line in lines if "\t" in line]
    if "\t" in lines[0] and 2 * len(labels) > len(lines):
        sentence = len(lines[0].partition("\t")[0].split()) > 2
        return "vardial" if labels[0] in labels[1:] or sentence else "tsv"
    return "tsv" if suffix == ".tsv" else "lines"


def _names_text(line: str) -> bool:
    cells = re.split(r"[,;\t|]", line)
    return "text" in (folded(cell.strip(' "')) for cell in cells) and all(len(c.split()) < 5 for c in cells)

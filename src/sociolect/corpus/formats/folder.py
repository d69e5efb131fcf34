"""A folder of text files, with a subfolder for each label."""

import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.opening import BATCH_BYTES, Input, extension, opened

_TEXTS = ("", ".txt", ".text", ".md")
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")


def files_under(folder: Path) -> list[Path]:
    """Every file but the hidden ones, in order."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(path for path in found if path.is_file())


def folder_format(folder: Path) -> str | None:
    """The format of a folder, or None for a folder of tables or dumps."""
    from sociolect.corpus.formats.twitter import archive_parts

    if archive_parts(folder):
        return "x-archive"
    if (folder / "outbox.json").is_file():
        return "mastodon"
    files = files_under(folder)
    texts, tables = sum(map(_is_text, files)), len(tables_among(files))
    authors = sum(path.suffix == ".xml" for path in files)
    if authors and authors >= max(tables, texts - 2):  # truth.txt and a README
        return "pan"
    return None if tables and tables >= texts else "folder"


def tables_among(files: list[Path]) -> list[Path]:
    return [path for path in files if extension(path.name) in _TABLES or _is_dump(path)]


def read_folder(file: Input) -> Iterator[pl.DataFrame]:
    """``label`` is the first folder on the way to a file, and ``file`` the whole way."""
    root = Path(file.path)
    files = files_under(root)
    texts = [path for path in files if _is_text(path)]
    if not texts:
        raise InputError(f"{file.name} holds no text files. Name a folder of .txt files, or a table.")
    labelled = [path for path in texts if path.parent != root]
    file.tally.passed["files that are not .txt"] += len(files) - len(texts)
    file.tally.passed["files outside the label folders"] += len(texts) - len(labelled or texts)
    rows, size = [], 0
    for path in labelled or texts:
        with opened(str(path), file.encoding, file.wanted, file.tally) as one:
            text = one.text().replace("\r\n", "\n").rstrip("\n")
        way = [part.encode(errors="replace").decode() for part in path.relative_to(root).parts]
        rows.append((text, way[0], "/".join(way)))
        size += len(text)
        if size > BATCH_BYTES or path is (labelled or texts)[-1]:
            frame = pl.DataFrame(rows, ["text", "label", "file"], orient="row")
            yield frame if labelled else frame.drop("label")
            rows, size = [], 0


def _is_dump(path: Path) -> bool:
    return path.suffix == ".zst" and not extension(path.name)


def _is_text(path: Path) -> bool:
    return extension(path.name) in _TEXTS and not _is_dump(path)

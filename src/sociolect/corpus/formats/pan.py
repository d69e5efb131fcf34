"""PAN author profiling: one XML file for each author, ``truth.txt``, and answer files."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.columns import as_text, find
from sociolect.corpus.formats.header import distinct
from sociolect.corpus.opening import BATCH_BYTES, MAX_NESTING, Input, opened

_TRAITS = ("extroverted", "stable", "agreeable", "conscientious", "open")
# The columns of truth.txt differ by year and have no names, so their values name them.
_VALUES = {
    "type": r"bot|human",
    "gender": r"bot|male|female|m|f",
    "age_group": r"\d\d-\w\d|\d\d-xx|\d0s",
    "label": r"[01]|n?i",
}
_POSTS = ("document", "conversation")

Labels = dict[str, str]


def read_pan(file: Input) -> Iterator[pl.DataFrame]:
    """An author's file, or every such file under a folder."""
    root = Path(file.path)
    paths = sorted(p for p in root.rglob("*.xml") if p.name[0] != ".") if root.is_dir() else [root]
    truths = {folder: _truth(file, folder) for folder in dict.fromkeys(path.parent for path in paths)}
    rows, size = [], 0
    for path in paths:
        with opened(str(path), file.encoding, file.wanted, file.tally) as one:
            attributes, texts = _author(one if root.is_dir() else file)
        if attributes is not None:
            known = {
                name: value for name, value in attributes.items() if value.lower() not in ("xx", "xx-xx")
            }
            named = known.pop("id", path.stem)
            truth = truths[path.parent]
            author = path.stem if path.stem in truth else named
            rows += [{**known, **truth.get(author, {}), "text": text, "author": author} for text in texts]
            size += sum(map(len, texts)) + 100 * len(texts)
        if size > BATCH_BYTES:
            yield _frame(rows)
            rows, size = [], 0
    if rows:
        yield _frame(rows)


def _frame(rows: list[Labels]) -> pl.DataFrame:
    names = dict.fromkeys(["text", "author", *(name for row in rows for name in row)])
    return pl.DataFrame(pl.Series(name, [row.get(name) for row in rows], pl.String) for name in names)


class _RefusedError(Exception):
    pass


def _author(file: Input) -> tuple[Labels | None, list[str]]:
    """The attributes of the ``author`` element and its texts. An answer file has one empty text."""
    parser = expat.ParserCreate(None if file.encoding == "utf-8" else "utf-8")
    parser.buffer_text = True
    inside: list[str] = []
    attributes: Labels = {}
    texts: list[list[str]] = []

    def start(name: str, given: Labels) -> None:
        if not inside:
            if name != "author":
                raise _RefusedError(f"starts with <{name}> and not with PAN's <author>")
            attributes.update(given)
        if len(inside) == MAX_NESTING:
            raise _RefusedError(f"is nested more than {MAX_NESTING} levels deep")
        inside.append(name)
        if name in _POSTS:
            texts.append([])

    def doctype(*_: object) -> None:
        raise _RefusedError("has a DOCTYPE, and XML entities are never expanded")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: inside.pop()
    parser.CharacterDataHandler = lambda text: texts[-1].append(text) if set(inside) & {*_POSTS} else None
    parser.StartDoctypeDeclHandler = doctype
    content = file.whole()
    try:
        parser.Parse(content, True)
    except (_RefusedError, expat.ExpatError, LookupError, ValueError) as error:
        reason = str(error) if isinstance(error, _RefusedError) else f"is not valid XML ({error})"
        file.bad(parser.CurrentLineNumber, reason)
        return None, []
    return attributes, ["".join(parts).strip() for parts in texts] or [""]


def _truth(file: Input, folder: Path) -> dict[str, Labels]:
    folder = folder.resolve()
    above = folder.parent
    places = [folder / "truth.txt", above / f"{folder.name}.txt", above / f"{above.name}.txt"]
    found = [path for path in [*places, *sorted(folder.glob("truth*.txt"))] if path.is_file()]
    for path in found:
        with opened(str(path), file.encoding, file.wanted, file.tally) as truth:
            if b":::" in truth.head:
                return _labels(truth)
    return {}


def _labels(truth: Input) -> dict[str, Labels]:
    rows: list[list[str]] = []
    for number, line in enumerate(truth.text().split("\n"), 1):
        cells = [cell.strip() for cell in line.split(":::")]
        if line.strip() and rows and len(cells) != len(rows[0]):
            truth.bad(number, f"has {len(cells)} columns, but the first line has {len(rows[0])}")
        elif line.strip():
            rows.append(cells)
    names: list[str] = []
    for values in list(zip(*rows, strict=True))[1:]:
        names.append(_name_of(values, names))
    return {row[0]: dict(zip(distinct(names), row[1:], strict=True)) for row in rows}


def _name_of(values: Iterable[str], taken: list[str], otherwise: str = "variety") -> str:
    seen = {value.lower() for value in values if value}
    patterns = _VALUES | dict.fromkeys(_TRAITS, r"-?[01](\.\d+)?")
    if "age_group" in taken:  # the year with five traits
        del patterns["label"]
    fitting = (name for name, p in patterns.items() if all(re.fullmatch(p, value) for value in seen))
    return next((name for name in fitting if seen and name not in taken), otherwise)


@contextmanager
def pan_writer(folder: Path) -> Iterator[Callable[[pl.DataFrame], None]]:
    """A folder of ``<author id lang type gender/>`` files. It appears only if the block finishes."""
    frames: list[pl.DataFrame] = []
    yield lambda frame: frames.append(
        frame.select(pl.selectors.matches(r"^((?i:author)|lang|prediction(_.+)?)$"))
    )
    answers = _answers(pl.concat(frames) if frames else pl.DataFrame())
    scratch = folder.resolve().with_name(f".{os.urandom(6).hex()}.{folder.name}")
    try:
        scratch.mkdir()
        for row in answers.iter_rows(named=True):
            if row.get("type") == "bot" and "gender" in row:
                row["gender"] = "bot"
            element = ElementTree.Element("author", {name: value or "" for name, value in row.items()})
            with (scratch / f"{row['id']}.xml").open("xb") as answer:
                answer.write(ElementTree.tostring(element, "utf-8") + b"\n")
        scratch.replace(folder)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Nothing was changed.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _answers(frame: pl.DataFrame) -> pl.DataFrame:
    predictions = [as_text(column) for column in frame if column.name.startswith("prediction")]
    name = find(frame.columns, "author")
    if not predictions or name is None or frame[name].is_duplicated().any():
        raise InputError("PAN answers need one prediction for each author. Use predict with --per author.")
    authors = as_text(frame[name]).fill_null("")
    for author in authors.filter(~authors.str.contains(r"^\w[\w.@ -]*$")):
        raise InputError(f"The author {author!r} cannot be the name of a PAN file. Write a table instead.")
    columns = [authors.alias("id"), *([as_text(frame["lang"])] if "lang" in frame else [])]
    for column in predictions:
        taken = [each.name for each in columns]
        target = re.sub(r"^(?=\d)|[^\w-]", "_", column.name.partition("_")[2]) if "_" in column.name else ""
        name = target if target in (*_VALUES, *_TRAITS) else _name_of(column, taken, target or "variety")
        columns.append(column.alias(distinct([*taken, name])[-1]))
    return pl.DataFrame(columns)

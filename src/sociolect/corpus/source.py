"""Any input as one table of posts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from sociolect.base.errors import InputError, listed
from sociolect.base.progress import note, task, warn
from sociolect.corpus.columns import (
    LABELS,
    as_text,
    aside,
    conformed,
    find,
    folded,
    no_column,
    respelled,
    restored,
    stacked,
    united,
)
from sociolect.corpus.flow import Flow
from sociolect.corpus.formats.detect import EXPORTS, UNEVEN, detect, reader
from sociolect.corpus.opening import MAX_TEXT_CHARACTERS, Tally, display_name, opened
from sociolect.corpus.spill import ahead, gathered
from sociolect.corpus.where import Condition, conditions
from sociolect.text.bulk import composed

type PathLike = str | os.PathLike[str]
type Where = Sequence[str] | Mapping[str, Any] | None

# What platforms call the columns of our table.
_ALIASES = {"body": "text", "full_text": "text", "content": "text", "subreddit": "community"}
_ALIASES |= {"author_flair_text": "flair"}
_EXPORTED = "text author id time repost reply community flair handle lang client visibility hashtags links"
_USUAL = {name: name for name in _EXPORTED.split()} | _ALIASES
_LABEL_FLAGS = ("--target", "--by")

# Set while a cluster is in use: it reads a source's files on its workers.
elsewhere: ContextVar[Callable[[Source, bool], Flow] | None] = ContextVar("elsewhere", default=None)


@dataclass
class Seen:
    """What reading has shown so far."""

    names: dict[str, str] = field(default_factory=dict)  # our name -> the user's
    tally: Tally = field(default_factory=Tally)
    formats: set[str] = field(default_factory=set)
    checked: set[str] = field(default_factory=set)
    matched: bool = False  # whether any row passed ``where``
    unmatched: pl.DataFrame = field(default_factory=pl.DataFrame)  # until then, the last rows that did not

    def add(self, shard: Seen) -> None:
        self.names = shard.names | self.names
        self.formats |= shard.formats
        self.tally.broken += shard.tally.broken
        self.tally.first_broken = self.tally.first_broken or shard.tally.first_broken
        self.tally.passed.update(shard.tally.passed)
        self.matched |= shard.matched
        self.unmatched = shard.unmatched if shard.unmatched.height else self.unmatched


@dataclass(frozen=True)
class Source:
    """Files and how to read them.

    Frames hold ``text``, ``author`` if there is one, and the user's columns as strings or lists of
    strings. A platform's export also gives typed ``time``, ``repost``, ``reply``, ``latitude`` and
    ``longitude``; ``corpus.fields.post_fields`` gives those for any frame.
    """

    paths: tuple[str, ...]
    text: str | None = None
    author: str | None = None
    where: tuple[Condition, ...] = ()
    format: str | None = None
    encoding: str = "utf-8"
    skip_bad: bool = False
    sheet: str | None = None
    fields: tuple[str, ...] = ()  # of an export, to keep beside the usual ones
    seen: Seen = field(default_factory=Seen, init=False, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        paths: PathLike | Iterable[PathLike],
        *,
        text: str | None = None,
        author: str | None = None,
        where: Where = None,
        format: str | None = None,
        encoding: str = "utf-8",
        skip_bad: bool = False,
        sheet: str | None = None,
        fields: Iterable[str] | None = None,
    ) -> Source:
        given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        files = tuple(file for path in given for file in _expanded(os.fspath(path)))
        if not files:
            raise InputError("No input was named. Pass at least one file.")
        how = (format and format.lower(), encoding, skip_bad, sheet, tuple(fields or ()))
        return cls(files, text, author, conditions(where), *how)

    @property
    def name(self) -> str:
        return listed(map(display_name, self.paths), most=3)

    @property
    def tally(self) -> Tally:
        """What the last reading passed over."""
        return self.seen.tally

    @property
    def is_export(self) -> bool:
        """Whether what was read so far came from a platform."""
        return bool(self.seen.formats & EXPORTS)

    def with_fields(self, names: Iterable[str]) -> Source:
        """This source, also reading these fields of an export."""
        return replace(self, fields=(*self.fields, *names))

    def read(self, need_text: bool = True, guard: Callable[[int], None] | None = None) -> pl.DataFrame:
        """Every row. With ``need_text`` false, the input may have no text column.

        ``guard`` is told the bytes of text in each piece, and may raise an error.
        """
        if len(self.paths) > 1 and (spread := elsewhere.get()):
            return pl.concat(spread(self, need_text))
        frames = []
        for _, frame in self.frames(need_text):
            frames.append(frame)
            if guard:
                guard(int(frame["text"].str.len_bytes().sum()))
        whole = stacked(frames)
        self.conclude()
        return whole

    def flow(self) -> Flow:
        """The rows as a stream: read on the workers of a cluster in use, or else here, one batch ahead."""
        if spread := elsewhere.get():
            return spread(self, True)

        def counted() -> Iterator[pl.DataFrame]:
            batches = gathered(self.batches())
            # A thread that waits on a pipe could not be stopped.
            on_disk = all(Path(path).is_file() for path in self.paths)
            with task("Reading posts") as advance:
                for frame in ahead(batches) if on_disk else batches:
                    yield frame
                    advance(frame.height)

        return Flow(counted())

    def batches(self, need_text: bool = True) -> Iterator[pl.DataFrame]:
        """The rows, about 8 MB at a time, always with the same columns. Only a lone batch is ever empty."""
        frames = self.frames(need_text)
        first = list(islice(frames, 2))
        schema = united(frame.schema for _, frame in first)
        if len(first) > 1 and (len(self.paths) > 1 or first[0][0] in UNEVEN):
            schema = united([schema, *self._later_schemas(need_text)])
        empty = True
        for _, frame in chain(first, frames):
            if late := [n for n, k in frame.schema.items() if n not in schema or k == LABELS != schema[n]]:
                raise InputError(
                    f"{self.name} changes its columns part-way ({listed(late)}), which a stream cannot do. "
                    "Save it to a .jsonl file first."
                )
            if frame.height:
                empty = False
                yield conformed(frame, schema)
        self.conclude()
        if empty:
            yield pl.DataFrame(schema=schema)

    def column(self, frame: pl.DataFrame, name: str, flag: str) -> str:
        """The column of ``frame`` that a user means by ``name``, given with the option ``flag``."""
        found = self._resolved(frame, name, flag, self.seen.names, self.name)
        if flag in _LABEL_FLAGS and found != "author" and found not in self.seen.checked:
            from sociolect.corpus.spelling import point_out_twins

            self.seen.checked.add(found)
            point_out_twins(frame[found])
        return found

    def restore(self, frame: pl.DataFrame) -> pl.DataFrame:
        """``frame`` with the user's own column names, where they are free."""
        return restored(frame, self.seen.names)

    def frames(self, need_text: bool) -> Iterator[tuple[str, pl.DataFrame]]:
        """Each batch with its format and only its own columns. ``conclude`` must follow the last."""
        seen, columns = self.seen, dict[str, None]()
        seen.tally, seen.matched = Tally(self.skip_bad), False
        for path in self.paths:
            for kind, frame in self._file(path, seen.tally, need_text, columns):
                matching = self._matching(frame, path)
                seen.tally.passed["rows that --where leaves out"] += frame.height - matching.height
                seen.matched |= bool(matching.height)
                seen.unmatched = frame if frame.height and not seen.matched else seen.unmatched.clear()
                yield kind, matching

    def conclude(self) -> None:
        """Say what reading passed over, and refuse a ``where`` that nothing met."""
        tally = self.seen.tally
        if tally.broken:
            warn(f"Skipped broken lines: {tally.broken:,}. The first: {tally.first_broken}.")
        if passed := [f"{what}: {count:,}" for what, count in tally.passed.items() if count]:
            note(f"Passed over {'; '.join(passed)}.")
        if self.seen.unmatched.height and not self.seen.matched:
            raise self._no_match(self.seen.unmatched)

    def _file(
        self, path: str, tally: Tally, need_text: bool, columns: dict[str, None], glance: bool = False
    ) -> Iterator[tuple[str, pl.DataFrame]]:
        asked = [*self.fields, *filter(None, [self.author]), *(condition.column for condition in self.where)]
        fields = tuple(_USUAL.get(folded(name), name) for name in asked)
        choices = {"fields": fields, "sheet": self.sheet, "glance": glance}
        with opened(path, self.encoding, self.text or "text", tally, **choices) as file:
            kind, rows, any_frame = self.format or detect(file), 0, False
            self.seen.formats.add(kind)
            earlier = list(columns)
            for frame in reader(kind)(file):
                if not frame.width:
                    continue
                frame = self._named(frame, file.name, need_text and not any_frame, not any_frame)
                frame = frame.rename(respelled(frame.columns, earlier))
                columns |= dict.fromkeys(frame.columns)
                yield kind, _trimmed(frame, file.name, rows)
                rows, any_frame = rows + frame.height, True
            if not any_frame:
                yield kind, pl.DataFrame(schema={"text": pl.String})

    def _later_schemas(self, need_text: bool) -> Iterator[pl.Schema]:
        """A first look at each file, so that a column that starts late has a place from the start."""
        columns: dict[str, None] = {}
        for path in self.paths:
            if path != "-" and (Path(path).is_file() or Path(path).is_dir()):
                for kind, frame in self._file(path, Tally(self.skip_bad), need_text, columns, glance=True):
                    yield frame.schema
                    if kind not in UNEVEN:
                        break

    def _named(self, frame: pl.DataFrame, place: str, need_text: bool, first: bool) -> pl.DataFrame:
        """``frame`` with its text and author columns under those names."""
        renames: dict[str, str] = {}
        for ours, given in (("text", self.text), ("author", self.author)):
            own = _find(frame.columns, given or ours)
            if own is None and ((given and first) or (ours == "text" and need_text)):
                raise no_column(place, given or ours, frame.columns, f"--{ours}")
            if own in renames and given:
                raise InputError(f"The column {own!r} cannot be both text and author. Name another.")
            if own is not None:
                renames.setdefault(own, ours)
        for ours, given in (("text", self.text), ("author", self.author)):
            if (given or ours in renames.values()) and ours in frame and ours not in renames:
                renames[ours] = aside(ours, frame.columns)
        for own, ours in renames.items():
            self.seen.names.setdefault(ours, own)
        return frame.rename(renames)

    @staticmethod
    def _resolved(frame: pl.DataFrame, name: str, flag: str, names: Mapping[str, str], place: str) -> str:
        by_own_name = {names.get(column, column): column for column in frame.columns}
        own = find(by_own_name, name)
        found = by_own_name[own] if own is not None else _find(frame.columns, name)
        if found is None:
            raise no_column(place, name, by_own_name, flag)
        return found

    def _matching(self, frame: pl.DataFrame, path: str) -> pl.DataFrame:
        for condition in self.where if frame.height else ():
            name = self._resolved(frame, condition.column, "--where", self.seen.names, display_name(path))
            frame = frame.filter(condition.holds(frame[name]))
        return frame

    def _no_match(self, frame: pl.DataFrame) -> InputError:
        columns = (frame[self.column(frame, condition.column, "--where")] for condition in self.where)
        values = (f"{c.name} has {listed(as_text(c).drop_nulls().unique().sort(), most=8)}" for c in columns)
        return InputError(f"No row of {self.name} matches --where. Choose other values: {'; '.join(values)}.")


def _find(columns: list[str], name: str) -> str | None:
    return find(columns, name) or find(columns, _ALIASES.get(folded(name), name))


def _expanded(path: str) -> list[str]:
    """The files of a folder of tables, or of a pattern, for callers that have no shell to expand it."""
    if path != "-" and Path(path).is_dir():
        from sociolect.corpus.formats.folder import files_under, folder_format, tables_among

        if folder_format(Path(path)) is None:
            files = files_under(Path(path))
            tables = tables_among(files)
            if others := sorted(set(files) - set(tables)):
                note(f"Passed over files that are not tables: {listed(others, most=3)}.")
            return list(map(str, tables))
    if path == "-" or os.path.lexists(path):
        return [path]
    import glob

    matches = sorted(glob.glob(os.path.expanduser(path)))  # noqa: PTH111, PTH207
    if not matches:
        raise InputError(f"There is no file {path}. Check the path.")
    return matches


def _trimmed(frame: pl.DataFrame, place: str, rows_before: int) -> pl.DataFrame:
    """Labels and ids composed and without stray spaces, and null for each empty cell."""
    columns = []
    for column in frame:
        if column.name in ("text", "author"):
            column = as_text(column)
        if column.dtype == LABELS:
            column = column.list.eval(pl.element().str.strip_chars().str.normalize("NFC"))
        elif column.dtype == pl.String:
            column = (column if column.name == "text" else composed(column.str.strip_chars())).replace(
                "", None
            )
        if column.name == "text" and (column.str.len_bytes() > MAX_TEXT_CHARACTERS).any():
            for row in (column.str.len_chars() > MAX_TEXT_CHARACTERS).arg_true():
                raise InputError(
                    f"{place}, row {rows_before + row + 1} has a text over the limit of "
                    f"{MAX_TEXT_CHARACTERS:,} characters. Cut it into several rows."
                )
        columns.append(column)
    return pl.DataFrame(columns)


def read(
    paths: PathLike | Iterable[PathLike],
    *,
    text: str | None = None,
    author: str | None = None,
    where: Where = None,
    format: str | None = None,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    sheet: str | None = None,
    fields: Iterable[str] | None = None,
) -> pl.DataFrame:
    """Read tables, exports or dumps as one Polars frame of posts.

    ``text`` and ``author`` name the columns to use, and the frame calls them ``text`` and ``author``.
    ``where`` keeps matching rows: ``{"lang": "en"}`` or ``["lang=en"]``. The format is told from the
    extension and first record unless ``format`` names it. A broken line is an error unless ``skip_bad``
    is set. ``sheet`` picks a workbook's sheet, and ``fields`` keeps more of an export, such as
    ``user.location``. Labels and ids stay strings, and only an empty cell is missing.
    """
    how: dict[str, Any] = {"format": format, "encoding": encoding, "skip_bad": skip_bad, "sheet": sheet}
    return Source.of(paths, text=text, author=author, where=where, fields=fields, **how).read()

"""Label posts through lookups: a mapping from one of their columns, or the place that they came from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.columns import LABELS, as_text, find, folded
from sociolect.corpus.source import Source
from sociolect.corpus.spill import Spool
from sociolect.corpus.steps.funnel import WHO, Funnel, places_in
from sociolect.corpus.write import attach

_ANY = "*"


class Lookup(Protocol):
    @property
    def key(self) -> str:
        """What it goes by."""

    @property
    def labels(self) -> pl.DataFrame:
        """The labels that it can give, a row for each entry."""

    def entries(self, frame: pl.DataFrame, source: Source, funnel: Funnel) -> pl.Series:
        """The row of ``labels`` for each post, or null."""


@dataclass(frozen=True)
class Mapping:
    """A table whose first column is named after a column of the posts, and whose others are labels."""

    key: str
    values: pl.Series
    labels: pl.DataFrame

    @classmethod
    def read(cls, path: str, encoding: str = "utf-8") -> Mapping:
        table = own_table(path, encoding)
        if table.width < 2 or not table.height:
            raise InputError(
                f"{path} is not a mapping. Give it a column to look up, then a column of labels."
            )
        key = table.columns[0]
        table = table.with_columns(_comparable(table[key])).drop_nulls(table.columns[:2])
        table = table.unique(maintain_order=True)
        for value in table[key].filter(table[key].is_duplicated()):
            raise InputError(f"{path} gives {key} {value!r} two different labels. Keep one row for it.")
        return cls(key, table[key], table.drop(key))

    def entries(self, frame: pl.DataFrame, source: Source, funnel: Funnel) -> pl.Series:
        column = self._column(frame, source)
        values = pl.DataFrame({"value": column}).with_row_index("row")
        values = values.explode("value", empty_as_null=True) if column.dtype == LABELS else values
        # Entries with equal labels are one entry, so that two hashtags of one country do not clash.
        same = self.labels.with_row_index("__row").select(pl.col("__row").min().over(self.labels.columns))[
            :, 0
        ]
        found = _comparable(values["value"]).replace_strict(self.values, same, default=None)
        other = next(iter(same.filter(self.values == _ANY)), None)
        if other is None:
            self._note_unmatched(as_text(values["value"]).filter(found.is_null()), funnel)
        entry = pl.col("entry").drop_nulls()
        one = pl.when(entry.n_unique() == 1).then(entry.first()).when(entry.len() == 0).then(other)
        if column.dtype != LABELS:
            return found if other is None else found.fill_null(other)
        return values.with_columns(entry=found).group_by("row", maintain_order=True).agg(entry=one)["entry"]

    def _column(self, frame: pl.DataFrame, source: Source) -> pl.Series:
        if folded(self.key) in ("hashtag", "hashtags") and not find(frame.columns, self.key):
            return frame["text"].str.extract_all(r"#\w+")
        shown = frame.select(pl.exclude("^__.*$"))
        return frame[source.column(shown, self.key, "the first header of the --map file")]

    def _note_unmatched(self, values: pl.Series, funnel: Funnel) -> None:
        commonest = values.drop_nulls().alias("value").value_counts(sort=True).head(200)
        funnel.miss({(self.key, value): count for value, count in commonest.iter_rows()})


def own_table(path: str, encoding: str) -> pl.DataFrame:
    """A small table of settings, under its own column names."""
    source = Source.of(path, encoding=encoding)
    return pl.DataFrame(map(as_text, source.restore(source.read(need_text=False))))


def chains(lookups: Sequence[Lookup]) -> list[list[Lookup]]:
    """Lookups in groups. One that goes by a label of another follows it: flair to language to family."""
    groups: list[list[Lookup]] = []
    for lookup in lookups:
        fed = (g for g in groups if any(find(earlier.labels.columns, lookup.key) for earlier in g))
        if (group := next(fed, None)) is None:
            groups.append([lookup])
        else:
            group.append(lookup)
    return groups


def labels_of(frame: pl.DataFrame, chain: Sequence[Lookup], source: Source, funnel: Funnel) -> pl.DataFrame:
    """The labels of each post; all null unless each lookup of the chain found it."""
    names: dict[str, None] = {}
    for lookup in chain:
        entries = lookup.entries(frame, source, funnel)
        frame = frame.with_columns(lookup.labels.select(pl.all().gather(entries)))
        names |= dict.fromkeys(lookup.labels.columns)
    return frame.select(pl.when(entries.is_not_null()).then(pl.col(name)).alias(name) for name in names)


def label_posts(frame: pl.DataFrame, chain: Sequence[Lookup], source: Source, funnel: Funnel) -> pl.DataFrame:
    """The posts that have a label, with it."""
    labels, key = labels_of(frame, chain, source, funnel), chain[0].key
    labelled = attach(frame, labels.to_dict())
    return funnel.keep(f"label by {key}", f"no one label for its {key}", labelled, labels[:, 0].is_not_null())


def label_authors(
    frames: Iterable[pl.DataFrame], chain: Sequence[Lookup], source: Source, funnel: Funnel
) -> Iterator[pl.DataFrame]:
    """Every post of the authors whose labelled posts agree, with that label."""
    seen: list[pl.DataFrame] = []
    with closing(Spool()) as spool:
        for frame in spool.tee(frames):
            labels = labels_of(frame, chain, source, funnel)
            seen.append(labels.hstack([frame[WHO]]).drop_nulls([labels.columns[0], WHO]).unique())
            if sum(part.height for part in seen[1:]) > max(seen[0].height, 100_000):
                seen = [pl.concat(seen).unique().rechunk()]
        known = pl.concat(seen).unique().sort(WHO)
        clash, who, key = known[WHO].is_duplicated(), known[WHO].to_numpy(), chain[0].key
        for frame in spool:
            why = f"no {key} of the author has a label"
            frame = funnel.keep(f"label by {key}", why, frame, places_in(who, frame[WHO]).is_not_null())
            places = places_in(who, frame[WHO])
            frame = attach(frame, known.drop(WHO).select(pl.all().gather(places)).to_dict())
            yield funnel.keep("one label", "the author has several labels", frame, ~clash.gather(places))


def _comparable(values: pl.Series) -> pl.Series:
    """Values without what people vary: case, spaces, and the sign before a hashtag or a subreddit."""
    lowered = as_text(values).str.to_lowercase().str.normalize("NFC").str.strip_chars()
    return lowered.str.replace(r"^(?:#|/?r/)(\w)", "$1")

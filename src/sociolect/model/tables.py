"""A table of posts as datasets to train on, or as rows to score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, listed
from sociolect.corpus.columns import as_text, stacked
from sociolect.corpus.fields import post_fields
from sociolect.corpus.source import Source
from sociolect.features.posts import Posts
from sociolect.features.views import BEHAVIOURAL
from sociolect.model.dataset import Dataset, datasets
from sociolect.model.recipe import Recipe
from sociolect.model.rows import author_codes, posts_of


@dataclass(frozen=True)
class Labelled:
    """A table, and a dataset for each target. Row r of a dataset starts at ``frame[data.first[r]]``."""

    frame: pl.DataFrame
    targets: list[Dataset]


def labelled(
    source: Source,
    targets: Sequence[str],
    recipes: Sequence[Recipe],
    *,
    dev: Source | None = None,
    group: str | None = None,
    per: str | None = None,
    separator: str | None = None,
    mapping: Source | None = None,
    guard: Callable[[int], None] | None = None,
) -> Labelled:
    """Read ``source`` and then ``dev``. ``mapping`` adds targets that follow from one of the columns."""
    frame, marks = source.read(guard=guard), None
    width, frame = frame.width, _with_mapping(source, frame, mapping)
    targets = [*targets, *frame.columns[width:]]
    names = [source.column(frame, target, "--target") for target in targets]
    if "text" in names:
        raise InputError("The target cannot be the text itself. Name the column of labels with --target.")
    groups = None if group is None else source.column(frame, group, "--group")
    if dev is not None:
        extra = _with_mapping(dev, dev.read(), mapping)
        extra = extra.rename(
            {dev.column(extra, t, "--target"): n for t, n in zip(targets, names, strict=True)}
        )
        marks = [False] * frame.height + [True] * extra.height
        frame = stacked([frame, extra])
    own_names = source.restore(frame.head(0)).columns
    made = datasets(
        frame["text"],
        {own_names[frame.get_column_index(name)]: _labels(frame[name]) for name in names},
        authors=frame.get_column("author", default=None),
        groups=None if groups is None else as_text(frame[groups]),
        dev=marks,
        per=per,
        separator=separator,
        **fields_of(frame, recipes),
    )
    return Labelled(frame, made)


def fields_of(frame: pl.DataFrame, recipes: Sequence[Recipe]) -> dict[str, Any]:
    """The facts about posts that ``recipes`` read, as ``posts_of`` takes them."""
    fields = post_fields(frame)
    if not any(view.name in BEHAVIOURAL for recipe in recipes for view in recipe.views.values()):
        return {"reposts": fields.repost}
    seconds = None if fields.time is None else fields.time.dt.epoch("ms") / 1000
    return {"reposts": fields.repost, "replies": fields.reply, "times": seconds}


def rows_of(frame: pl.DataFrame, unit: str, recipe: Recipe) -> tuple[Posts, Array | None]:
    """The rows to score and, if they are authors, the row of each post."""
    owners = author_codes(frame["author"].to_list()) if unit == "author" and "author" in frame else None
    return posts_of(frame["text"].fill_null("").to_list(), owners, **fields_of(frame, [recipe])), owners


def _labels(column: pl.Series) -> pl.Series:
    return column if column.dtype.is_nested() else as_text(column)


def _with_mapping(source: Source, frame: pl.DataFrame, mapping: Source | None) -> pl.DataFrame:
    """``frame`` with the mapping's other columns, looked up by its first."""
    if mapping is None:
        return frame
    table = mapping.restore(mapping.read(need_text=False)).unique(maintain_order=True)
    if table.width < 2:
        raise InputError(f"{mapping.name} needs a column of labels, then one for each coarser target.")
    keys, column = as_text(table[:, 0]), as_text(frame[source.column(frame, table.columns[0], "--mapping")])
    if keys.is_duplicated().any():
        raise InputError(
            f"{mapping.name} maps {listed(keys.filter(keys.is_duplicated()).unique())} in two ways."
        )
    if missing := sorted(set(column.drop_nulls().unique()) - set(keys)):
        raise InputError(f"{mapping.name} has no row for {listed(missing)}. Add one for each label.")
    if taken := [name for name in table.columns[1:] if name in frame]:
        raise InputError(
            f"{source.name} already has the columns {listed(taken)}. Rename them in {mapping.name}."
        )
    return frame.with_columns(
        column.replace_strict(keys, as_text(table[name]), default=None).alias(name)
        for name in table.columns[1:]
    )

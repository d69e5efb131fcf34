"""Files as the columns that an evaluation takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from sociolect.base.errors import InputError, listed
from sociolect.corpus.columns import as_text, find, stacked
from sociolect.corpus.source import Source
from sociolect.evaluation.predictions import label_column
from sociolect.evaluation.sample import Sample
from sociolect.model.model import Model
from sociolect.model.recipe import Recipe
from sociolect.model.tables import fields_of


@dataclass(frozen=True)
class Splitting:
    """The options that say how a table is split, as the command line gives them."""

    folds: str | None = None  # a number or a column
    group: str | None = None
    held: Source | None = None  # a test file
    per: str | None = None
    separator: str | None = None
    usual_folds: int = 5


def sample_of(
    source: Source, frame: pl.DataFrame, targets: Sequence[str], recipes: Sequence[Recipe], how: Splitting
) -> Sample:
    """``frame`` is what ``source`` read. Targets keep the names that the user's file gives them."""
    names, marks = [source.column(frame, target, "--target") for target in targets], None
    if "text" in names:
        raise InputError("The target cannot be the text itself. Name the column of labels with --target.")
    own_names = dict(zip(frame.columns, source.restore(frame.head(0)).columns, strict=True))
    group = None if how.group is None else source.column(frame, how.group, "--group")
    numeric = how.folds is None or how.folds.removeprefix("-").isdecimal()
    column = None if numeric else source.column(frame, str(how.folds), "--folds")
    if how.held is not None:
        extra = how.held.read()
        extra = extra.rename(
            {how.held.column(extra, t, "--target"): n for t, n in zip(targets, names, strict=True)}
        )
        marks = np.arange(frame.height + extra.height) >= frame.height
        frame = stacked([frame, extra])
    return Sample.of(
        frame["text"] if "text" in frame else [""] * frame.height,
        {
            own_names[name]: frame[name] if frame[name].dtype.is_nested() else as_text(frame[name])
            for name in names
        },
        frame.get_column("author", default=None),
        None if group is None else as_text(frame[group]),
        int(how.folds or how.usual_folds) if column is None else as_text(frame[column]),
        marks,
        how.per,
        how.separator,
        **(fields_of(frame, recipes) if recipes else {}),
    )


def targets_of_model(source: Source, frame: pl.DataFrame, model: Model) -> list[str]:
    """The model's targets that the table has or, for a lone target, the column that holds its labels."""
    columns = [*source.restore(frame.head(0)).columns, *frame.columns]
    if found := [target for target in model.targets if find(dict.fromkeys(columns), target)]:
        return found
    if len(model.targets) > 1:
        raise InputError(
            f"{source.name} has none of the columns {listed(model.targets)}. Add the true labels."
        )
    return [_holder(source, frame, set(map(str, model.labels(model.targets[0]).values)))]


def targets_of_predictions(
    source: Source, frame: pl.DataFrame, predictions: pl.DataFrame, name: str
) -> list[str]:
    """The columns of true labels that ``predictions`` are for."""
    columns = source.restore(frame.head(0)).columns
    suffixes = [
        column.removeprefix("prediction_")
        for column in predictions.columns
        if column.startswith("prediction_")
    ]
    if found := [suffix for suffix in suffixes if find(columns, suffix)]:
        return found
    if not any(column.startswith("pred") for column in predictions.columns):
        shared = [column for column in predictions.columns if column not in ("text", "author", "lang")]
        if found := [column for column in shared if find(columns, column)]:
            return found
    return [_holder(source, frame, _values(predictions[label_column(predictions.columns, None, True, name)]))]


def _values(column: pl.Series) -> set[str]:
    return set(
        as_text(column.explode() if isinstance(column.dtype, pl.List) else column).drop_nulls().unique()
    )


def _holder(source: Source, frame: pl.DataFrame, labels: set[str]) -> str:
    """The one column that holds most of ``labels``."""
    others = (
        column for column in frame if column.name != "text" and not column.name.startswith("prediction")
    )
    found = [column.name for column in others if 2 * len(_values(column) & labels) > len(labels)]
    if len(found) != 1:
        choices = f"It could be {listed(found)}" if found else f"Its columns are {listed(frame.columns, 30)}"
        raise InputError(
            f"It is unclear which column of {source.name} has the true labels. {choices}. "
            "Pass one with --target."
        )
    return found[0]


def read_predictions(path: str, like: Source) -> pl.DataFrame:
    """A file of predictions. Where it calls texts and authors as the data does, they get the usual names."""
    frame = Source.of(path, encoding=like.encoding).read(need_text=False)
    for ours, given in (("text", like.text), ("author", like.author)):
        if given and (own := find(frame.columns, given)) and own != ours:
            frame = frame.drop(ours, strict=False).rename({own: ours})
    return frame

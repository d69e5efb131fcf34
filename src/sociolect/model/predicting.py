"""Predictions for a stream of tables, in bounded memory."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np
import polars as pl

from sociolect.base.errors import InputError, choose
from sociolect.base.progress import note
from sociolect.base.result import Result
from sociolect.corpus.columns import restored
from sociolect.corpus.flow import Flow
from sociolect.corpus.source import Source
from sociolect.corpus.spill import POSITION, Spool, in_order
from sociolect.corpus.write import Lines, attach, ready, table_writer
from sociolect.features.posts import Posts
from sociolect.model.evidence import NOTES
from sociolect.model.model import Answers, Asking, Model
from sociolect.model.tables import rows_of

SAMPLE_ROWS = 30


@dataclass(kw_only=True)
class Counts:
    """Counts over the rows that were predicted, and the first few of them."""

    rows: int = 0
    labels: dict[str, Counter[str]] = field(default_factory=dict)  # by target
    notes: Counter[str] = field(default_factory=Counter)  # why rows got no label, for the first target
    sample: list[tuple[str | None, Posts]] = field(default_factory=list)  # an author, and one row
    sample_answers: list[dict[str, tuple[Any, float, str | None]]] = field(default_factory=list)

    def add(self, other: Counts) -> None:
        self.rows += other.rows
        self.notes = _added(self.notes, other.notes)
        for target, counts in other.labels.items():
            self.labels[target] = _added(self.labels.get(target, Counter()), counts)
        self.sample = (self.sample + other.sample)[:SAMPLE_ROWS]
        self.sample_answers = (self.sample_answers + other.sample_answers)[:SAMPLE_ROWS]


def _added(some: Counter[str], more: Counter[str]) -> Counter[str]:
    """In order of name, so that ties do not depend on how the rows were batched."""
    return Counter(dict(sorted((some + more).items())))


@dataclass
class Predicted(Counts, Result):
    """What was predicted, and how."""

    view: ClassVar[str] = "predict"
    model: Model
    asking: Asking
    unit: str


@dataclass(frozen=True)
class Batch:
    """The answers for one table."""

    inputs: pl.DataFrame  # a row for each answer; for an author, their first post
    outputs: pl.DataFrame
    varying: frozenset[str]  # columns that differ within an author
    summary: Counts


def predict_batch(model: Model, asking: Asking, unit: str, top: int, frame: pl.DataFrame) -> Batch:
    """``frame`` must hold every post of its authors, where those are the unit."""
    posts, owners = rows_of(frame, unit, model.recipe)
    varying: frozenset[str] = frozenset()
    if owners is not None:
        first = np.unique(owners, return_index=True)[1]
        varying = frozenset(
            column.name for column in frame if column.ne_missing(column.gather(first[owners])).any()
        )
        frame = frame[first]
    answers, outputs = model.answers(posts, asking), []
    summary = Counts(rows=len(posts))
    for target, own in answers.items():
        suffix = f"_{target}" if len(answers) > 1 else ""
        outputs += [column.alias(column.name + suffix) for column in _columns(own, top)]
        sizes = np.bincount(own.chosen + 1, minlength=len(own.labels) + 1)[1:]
        summary.labels[target] = +Counter(dict(zip(own.labels.names, sizes.tolist(), strict=True)))
    if asking.adapt:
        outputs.append(pl.Series("adapted", np.ones(len(posts), bool)))
    codes = np.bincount(next(iter(answers.values())).codes, minlength=len(NOTES)).tolist()
    summary.notes = +Counter({why: size for why, size in zip(NOTES, codes, strict=True) if why})
    for row in range(min(len(posts), SAMPLE_ROWS)):
        summary.sample.append(
            (frame["author"][row] if "author" in frame else None, posts.take(np.array([row])))
        )
        summary.sample_answers.append({target: own.one(row) for target, own in answers.items()})
    return Batch(frame, pl.DataFrame(outputs), varying, summary)


def write_predictions(
    model: Model,
    source: Source,
    output: str,
    asking: Asking,
    per: str | None,
    top: int,
    form: str | None = None,
) -> Predicted:
    """Label every row or author of ``source``, into the table ``output``."""
    result = Predicted(model, asking, per or model.unit)
    choose(dict.fromkeys(["text", "author"]), result.unit, "unit")
    with table_writer(output, form) as writer:
        flow = Flow([pl.concat(source.flow())]) if asking.adapt else source.flow()
        if "author" not in flow.head():
            result.unit = "text"
        work = partial(predict_batch, model, asking, result.unit, top)
        if result.unit == "text":
            for summary, rows in flow.map(partial(_text_rows, work, source.seen.names, writer.format)):
                result.add(summary)
                writer.write(rows)
        else:
            batches = (flow.numbered() if asking.adapt else flow.by_author()).map(work)
            for rows in _author_rows(batches, source.seen.names, result):
                writer.write(rows)
    if result.unit != (per or model.unit):
        note("The input has no author column, so each row was scored alone.")
    if asking.adapt:
        note("Adapted to this batch: each label depends on the other rows.")
    return result


def _text_rows(
    work: Callable[[pl.DataFrame], Batch], names: dict[str, str], form: str, frame: pl.DataFrame
) -> tuple[Counts, pl.DataFrame | Lines]:
    batch = work(frame)
    return batch.summary, ready(attach(restored(batch.inputs, names), batch.outputs.to_dict()), form)


def _author_rows(batches: Iterator[Batch], names: dict[str, str], result: Counts) -> Iterator[pl.DataFrame]:
    """The output table in pieces, in order of each author's first post."""
    # Whether a column is constant within authors is known only once the last of them has been read.
    with closing(Spool()) as spool:
        varying = {POSITION, "text", "__answers"}
        for batch in batches:
            result.add(batch.summary)
            varying |= batch.varying
            spool.add(batch.inputs.drop("text").with_columns(batch.outputs.to_struct("__answers")))
        for frame in in_order(spool):
            inputs = frame.select(
                "author", *(name for name in frame.columns if name not in {"author", *varying})
            )
            yield attach(restored(inputs, names), frame["__answers"].struct.unnest().to_dict())


def _columns(answers: Answers, top: int) -> list[pl.Series]:
    if top < 1:
        raise InputError(f"The number of labels to list must be at least 1, not {top}.")
    classes = answers.labels.classes
    names = pl.Series([[*map(str, c)] if isinstance(c, list) else str(c) for c in classes] + [None])
    rows, columns = np.arange(len(answers.chosen)), []
    ranked = [answers.chosen]
    if top > 1:
        rest = answers.probabilities.copy()
        rest[rows, answers.chosen] = np.inf
        others = np.argsort(-rest, axis=1, kind="stable")[:, 1:top].T
        ranked += [np.where((answers.chosen >= 0) & (rest[rows, other] > 0), other, -1) for other in others]
    for place, chosen in enumerate(ranked, 1):
        suffix = f"_{place}" if place > 1 else ""
        shares = np.where(chosen >= 0, answers.probabilities[rows, chosen].round(6), np.nan)
        columns.append(names.gather(chosen % len(names)).alias(f"prediction{suffix}"))
        columns.append(pl.Series(f"probability{suffix}", shares, nan_to_null=True))
    return [*columns, pl.Series("note", NOTES, pl.String).gather(answers.codes)]

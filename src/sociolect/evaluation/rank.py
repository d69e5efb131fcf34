"""Authors in order of the probability of one label, from a stream of posts in bounded memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import polars as pl

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.progress import task
from sociolect.base.result import Result
from sociolect.base.threads import in_threads
from sociolect.corpus.flow import Flow
from sociolect.corpus.source import Source
from sociolect.corpus.spill import POSITION, Spool, in_order
from sociolect.corpus.write import attach, table_writer
from sociolect.evaluation.rank_judge import Judge, per_author
from sociolect.features.posts import Posts
from sociolect.model.evidence import NOTES
from sociolect.model.explain import second_target
from sociolect.model.explain_briefly import evidence_lines
from sociolect.model.explain_sums import Toward
from sociolect.model.model import Model
from sociolect.model.occlusion import add_occlusion
from sociolect.model.rows import author_codes, posts_of
from sociolect.model.tables import fields_of

SHOWN_AUTHORS, LISTED_AUTHORS = 10, 1000
_JOB_CHARS, _OCCLUSION_EFFORT = 1 << 18, 400_000
_OUTPUTS, _ODDS = "__outputs", "__odds"


@dataclass(frozen=True)
class Leader:
    """An author near the top, with their posts or, for a model of texts, the likeliest of them."""

    odds: float
    position: int
    author: str | None
    probability: float
    posts: Posts


@dataclass(frozen=True)
class RankedBatch:
    table: pl.DataFrame  # a row for each author, in no order
    leaders: list[Leader]


@dataclass(frozen=True)
class Ranker:
    """What to rank by. ``batch`` needs nothing else, so batches can run anywhere."""

    judge: Judge
    beside: Judge | None = None
    occluded: int = 100  # authors whose evidence is found by occlusion, where the model is not linear

    @classmethod
    def of(
        cls,
        model: Model,
        label: Any,
        *,
        target: str | None = None,
        per: str | None = None,
        base_rate: float | None = None,
        beside: Model | None = None,
        occluded: int = 100,
    ) -> Ranker:
        judge = Judge.of(model, label, target, per, base_rate)
        if beside is None:
            return cls(judge, None, occluded)
        second = Judge.of(beside, label, second_target(beside, judge.target.name, label), per, base_rate)
        return cls(judge, second, occluded)

    @cached_property
    def toward(self) -> Toward:
        target = self.judge.target
        direction = target.direction(self.judge.label, target.classifier.decision.prior)
        return Toward(target.classifier, direction).for_many()

    @property
    def leading(self) -> int:
        """How many authors' posts are kept until the end."""
        return SHOWN_AUTHORS if self.toward.exact else max(self.occluded, SHOWN_AUTHORS)

    def batch(self, frame: pl.DataFrame) -> RankedBatch:
        """``frame`` has a ``POSITION`` column and holds every post of its authors."""
        named, judges = "author" in frame, [self.judge, *filter(None, [self.beside])]
        owners = author_codes(frame["author"].to_list()) if named else np.arange(frame.height)
        fields = fields_of(frame, [judge.model.recipe for judge in judges])
        authors = posts_of(frame["text"].fill_null("").to_list(), owners, **fields)
        ends = offsets_of(np.fromiter(map(len, authors.texts), np.int64, len(authors.texts)) + 16)
        jobs, leading = stretches(ends[authors.rows], _JOB_CHARS) * bool(len(authors)), self.leading
        parts = in_threads(lambda job: self._scored(authors.take(np.arange(*job))), jobs)
        scored = pl.concat([pl.DataFrame(schema=self._schema), *parts])
        firsts = frame[np.unique(owners, return_index=True)[1]]
        table = (firsts.select("author", POSITION) if named else firsts).with_columns(
            scored[_ODDS], scored.drop(_ODDS, "best").to_struct(_OUTPUTS)
        )
        leaders, odds = [], scored[_ODDS].to_numpy()
        for row in np.argsort(-odds, kind="stable")[: min(leading, np.isfinite(odds).sum())].tolist():
            posts = authors.take(np.array([row]))
            if self.judge.per == "text":
                posts = posts.pick(np.array([scored["best"][row]]), np.arange(2))
            author = firsts["author"][row] if named else None
            leaders.append(
                Leader(odds[row], firsts[POSITION][row], author, scored["probability"][row], posts)
            )
        return RankedBatch(table, leaders)

    @property
    def _schema(self) -> dict[str, Any]:
        second = {} if self.beside is None else {self.second_column: pl.Float64}
        return {
            "probability": pl.Float64,
            **second,
            "evidence": pl.String,
            "posts": pl.Int64,
            "note": pl.String,
        } | {_ODDS: pl.Float64, "best": pl.Int64}

    @property
    def second_column(self) -> str:
        masked = self.beside is not None and self.beside.model.recipe.text.mask_content
        return "probability_masked" if masked else "probability_beside"

    def _scored(self, authors: Posts) -> pl.DataFrame:
        posts, owners = self.judge.rows(authors)
        posts, readers = replace(posts, trace=True), self.toward.classifier.readers
        shares = self.toward.shares(posts)
        chances, notes = self.judge.chances(posts)
        probability, odds = per_author(chances, owners)
        firsts, unusable = np.searchsorted(owners, np.arange(len(authors))), np.isnan(odds)
        lines = evidence_lines(posts, readers, shares, owners)
        columns = {
            "probability": probability,
            "evidence": [None if bare else line for line, bare in zip(lines, unusable.tolist(), strict=True)],
            "posts": np.diff(authors.rows),
            "note": [NOTES[code] for code in (notes[firsts] * unusable).tolist()],
            _ODDS: odds,
            "best": np.lexsort((-chances[0], owners))[firsts] - firsts,
        }
        if self.beside is not None:
            others, whose = self.beside.rows(authors)
            columns[self.second_column] = per_author(self.beside.chances(others)[0], whose)[0]
        return pl.DataFrame(columns, self._schema, nan_to_null=True)

    def occlusion_line(self, leader: Leader) -> str | None:
        posts = replace(self.judge.model.reading(leader.posts), trace=True, memo={})
        shares = self.toward.shares(posts)
        add_occlusion(self.toward, posts, shares, _OCCLUSION_EFFORT)
        return evidence_lines(posts, self.toward.classifier.readers, shares, np.zeros(1, np.int64))[0]


@dataclass
class Ranking(Result):
    """The head of a ranking, and counts over all of it."""

    view: ClassVar[str] = "rank"
    ranker: Ranker
    named: bool = True  # whether the input has authors; else each row is ranked alone
    authors: int = 0
    probabilities: Array = field(default_factory=lambda: np.zeros(0))  # of ranked authors, highest first
    notes: Counter[str] = field(default_factory=Counter)  # why the others have no rank
    head: pl.DataFrame = field(default_factory=pl.DataFrame)
    leaders: list[Leader] = field(default_factory=list)


def write_ranking(ranker: Ranker, source: Source, output: str | None) -> Ranking:
    """Rank the authors of ``source``, into the table ``output`` if there is one."""
    result = Ranking(ranker)
    with table_writer(output) if output else nullcontext() as writer:
        for frame in rankings(result, source.flow(), source.restore):
            if writer:
                writer.write(frame)
    return result


def rankings(
    result: Ranking,
    frames: Iterable[pl.DataFrame],
    restore: Callable[[pl.DataFrame], pl.DataFrame] = lambda frame: frame,
) -> Iterator[pl.DataFrame]:
    """The output table, best first, piece by piece; ``result`` fills up as it goes.

    Only three numbers for each author stay in memory. Authors who tie keep the order of their first posts.
    """
    ranker, flow = result.ranker, Flow.of(frames)
    result.named = "author" in flow.head()
    flow = flow.by_author() if result.named else flow.numbered()
    with closing(Spool()) as spool, task("Ranking") as advance:
        keys = []
        for batch in flow.map(ranker.batch):
            spool.add(batch.table.drop(_ODDS))
            keys.append(batch.table.select(_ODDS, POSITION, pl.col(_OUTPUTS).struct.field("probability")))
            leaders = sorted(result.leaders + batch.leaders, key=lambda one: (-one.odds, one.position))
            result.leaders = leaders[: ranker.leading]
            advance(batch.table.height)
        ordered = (
            pl.concat(keys).with_row_index().sort(_ODDS, POSITION, descending=[True, False], nulls_last=True)
        )
        result.authors, result.probabilities = ordered.height, ordered["probability"].drop_nulls().to_numpy()
        lines = (
            []
            if ranker.toward.exact
            else in_threads(ranker.occlusion_line, result.leaders[: ranker.occluded])
        )
        for frame in in_order(_placed(spool, ordered["index"].arg_sort().cast(pl.Int64))):
            table = _output(frame, lines, result.named, restore)
            result.notes.update(table["note"].drop_nulls().to_list())
            if result.head.height < LISTED_AUTHORS:
                shown = table if result.named else table.with_columns(frame["text"])
                result.head = pl.concat([result.head, shown.head(LISTED_AUTHORS - result.head.height)])
            yield table


def _placed(frames: Iterable[pl.DataFrame], places: pl.Series) -> Iterator[pl.DataFrame]:
    done = 0
    for frame in frames:
        yield frame.with_columns(places.slice(done, frame.height).alias(POSITION))
        done += frame.height


def _output(
    frame: pl.DataFrame, lines: list[str | None], named: bool, restore: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Rows in their final order, with ``lines`` as the evidence of the first."""
    place, evidence = pl.col(POSITION), pl.lit(pl.Series([*lines, None], dtype=pl.String))
    outputs = (
        frame.select(POSITION, _OUTPUTS)
        .unnest(_OUTPUTS)
        .with_columns(evidence=pl.coalesce(evidence.gather(place.clip(0, len(lines))), "evidence"))
        .select(
            pl.when(pl.col("probability").is_not_null()).then(place + 1).alias("rank"),
            pl.exclude(POSITION),
        )
        .with_columns(pl.col(pl.Float64).round_sig_figs(6))
    )
    if named:
        return frame.select("author").hstack(outputs)
    return attach(
        restore(frame.drop(POSITION, _OUTPUTS)),
        {"author": pl.Series([None] * frame.height, dtype=pl.String)} | outputs.to_dict(),
    )

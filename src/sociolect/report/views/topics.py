"""Topics of open answers: their sizes, phrases and answers, and the shares of each group."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.errors import listed
from sociolect.report.summary import Bars, Block, Cell, Estimates, Heatmap, Lines, Series, Summary, Table
from sociolect.topics.coherence import Coherence
from sociolect.topics.groups import LEVEL
from sociolect.topics.methods import METHODS
from sociolect.topics.question import Question
from sociolect.topics.result import Topics
from sociolect.topics.separability import FEWEST
from sociolect.topics.variables import MISSING

_MOST_TOPICS = 200
_MOST_DIFFERENCES = 30
_MOST_SHARES = 1000
_MOST_DOTTED_GROUPS = 6
_PHRASES = 6
_LONGEST_ANSWER = 280
_PERCENT = dict.fromkeys(["share", "low", "high", "others", "accuracy"], ".1%")


def summarize(result: Topics) -> Summary:
    blocks: list[Block] = []
    for question in result.questions:
        own = [*_topics(question), *_groups(result, question), *_types(question)]
        # Charts come first, where they can stand side by side.
        own = [*sorted(own, key=lambda block: isinstance(block, Table)), *_sweep(question)]
        blocks += [replace(b, title=f"{question.name}: {b.title}") if question.name else b for b in own]
    return Summary(
        title=f"Topics of {len(result.notes):,} answers",
        finding=f"{_largest(result)} {_difference(result)}".strip(),
        blocks=blocks,
        method=list(_method(result)),
        warnings=[*result.warnings, *_small_groups(result)],
        data=_data(result),
    )


def _largest(result: Topics) -> str:
    question = result.questions[0]
    top = max(question.topics, key=lambda topic: topic.share)
    count = len(question.topics)
    return (
        f"The answers{f' to “{question.name}”' if question.name else ''} fall into {count} "
        f"topic{'s' * (count > 1)}. The commonest is “{top.name}”, mentioned by {top.share:.0%} of "
        f"{question.respondents:,} respondents."
    )


def _difference(result: Topics) -> str:
    shares, pairs = result.groups.shares, result.groups.pairs
    if shares["p"].null_count() == len(shares):
        return ""
    for row in _differences(shares).head(1).iter_rows(named=True):
        asked = f" in answers to “{row['question']}”" if row["question"] else ""
        return (
            f"The clearest difference{asked} is “{row['topic']}”: {row['share']:.0%} where {row['by']} is "
            f"{row['group']}, against {row['others']:.0%} of the others."
        )
    if pairs["differs"].any():
        return "Some groups can be told apart by their words, but no single topic differs beyond chance."
    return f"No topic differs by {listed(shares['by'].unique(maintain_order=True))} beyond chance."


def _differences(shares: pl.DataFrame) -> pl.DataFrame:
    """The surest first. Where one group is above the rest and one below, the higher stands for both."""
    found, higher = shares.filter("differs"), pl.col("share") > pl.col("others")
    mirrored = ((pl.len() == 2) & higher.any()).over("question", "by", "topic") & ~higher
    return found.filter(~mirrored).sort("p", maintain_order=True)


def _topics(question: Question) -> Iterator[Block]:
    topics = sorted(question.topics, key=lambda topic: -topic.share)[:_MOST_TOPICS]
    uncoded = "; ".join(f"{reason}: {count:,}" for reason, count in question.uncoded.items())
    yield Bars(
        title="Topic sizes",
        caption="The share of respondents who mention each topic, with 95% intervals.",
        categories=[topic.name for topic in topics],
        groups=[Estimates("share", *zip(*((t.share, t.low, t.high) for t in topics), strict=True))],
        percent=True,
    )
    yield Table(
        title="Topics",
        caption="An answer may mention several topics."
        + (f" Rows without one: {uncoded}." if uncoded else ""),
        columns=["topic", "share", "low", "high", "answers", "phrases"],
        rows=[[t.name, t.share, t.low, t.high, t.answers, ", ".join(t.phrases[:_PHRASES])] for t in topics],
        formats=_PERCENT,
        total=len(question.topics),
    )
    yield Table(
        title="Typical answers",
        columns=["topic", "answer"],
        rows=[[t.name * (not at), _clipped(text)] for t in topics for at, text in enumerate(t.examples)],
        terminal=False,
    )


def _groups(result: Topics, question: Question) -> Iterator[Block]:
    groups = result.groups
    sizes, shares, pairs = (
        t.filter(question=question.name) for t in (groups.sizes, groups.shares, groups.pairs)
    )
    for (by,), own in sizes.group_by("by", maintain_order=True):
        yield from _shares_chart(str(by), own, shares.filter(by=by))
    if len(found := _differences(shares)):
        columns = ["topic", "by", "group", "share", "low", "high", "others", "q"]
        caption = "Each group against the others together. q is the p-value, adjusted for every test made."
        yield _table("Differences", found.select(columns), caption, _MOST_DIFFERENCES)
    if len(pairs):
        caption = "The balanced accuracy of guessing a respondent's group from their words. Chance is 50%."
        yield _table("Can groups be told apart?", pairs.drop("question", "p"), caption)
    if len(sizes):
        yield _table("Groups", sizes.drop("question").rename({"without_answer": "without an answer"}))


def _table(title: str, rows: pl.DataFrame, caption: str = "", most: int = _MOST_TOPICS) -> Table:
    formats = _PERCENT | {"q": ".2g"}
    shown = rows.head(most).rows()
    return Table(
        title=title, caption=caption, columns=rows.columns, rows=shown, formats=formats, total=len(rows)
    )


def _shares_chart(by: str, sizes: pl.DataFrame, shares: pl.DataFrame) -> Iterator[Block]:
    known = sizes.filter(pl.col("group") != MISSING, pl.col("respondents") > 0)
    large = known.filter(pl.col("respondents") >= 5)  # the interval of a smaller group fills the chart
    each = {
        f"{group} ({count:,})": shares.filter(group=group).head(_MOST_TOPICS)
        for group, count in (large if len(large) else known).select("group", "respondents").iter_rows()
    }
    if not each:
        return
    differing = set(shares.filter("differs")["topic"])
    names = [name + " *" * (name in differing) for name in next(iter(each.values()))["topic"]]
    title, star = f"Shares by {by}", " A star marks a topic that differs beyond chance." * bool(differing)
    if len(each) > _MOST_DOTTED_GROUPS:
        values = [rows["share"].to_list() for rows in each.values()]
        yield Heatmap(
            title=title, caption=star.strip(), rows=list(each), columns=names, values=values, percent=True
        )
        exact = _table(
            f"{title}, in figures", shares.drop("question", "by", "p", "differs"), most=_MOST_SHARES
        )
        yield replace(exact, terminal=False)
        return
    estimates = [
        Estimates(group, *(rows[name].to_list() for name in ("share", "low", "high")))
        for group, rows in each.items()
    ]
    caption = f"With 95% intervals.{star}"
    yield Bars(title=title, caption=caption, categories=names, groups=estimates, percent=True, dots=True)


def _types(question: Question) -> Iterator[Table]:
    if question.types is None:
        return
    overall = question.types.shares @ question.types.chances
    rows: list[list[Cell]] = []
    for number, (share, chances) in enumerate(
        zip(question.types.shares, question.types.chances, strict=True), 1
    ):
        order = np.argsort(overall - chances)
        more, less = (
            ", ".join(
                f"{question.topics[at].name} {chances[at]:.0%}"
                for at in some
                if sign * (chances - overall)[at] > 0.05
            )
            for sign, some in ((1, order[:3]), (-1, order[::-1][:3]))
        )
        rows.append([number, float(share), more, less])
    yield Table(
        title="Types of respondent",
        caption="From a Bernoulli mixture over who mentions what, with the number of types chosen by BIC.",
        columns=["type", "share", "mention more often", "mention less often"],
        rows=rows,
        formats=_PERCENT,
    )


def _sweep(question: Question) -> Iterator[Block]:
    if len(trials := question.trials) < 2:
        return
    scores: dict[str, list[Any]] = {"NPMI": [trial.coherence.npmi for trial in trials]}
    if trials[0].silhouette is not None:
        scores["silhouette"] = [trial.silhouette for trial in trials]
    numbers = [trial.topics for trial in trials]
    yield Lines(
        title="Coherence against the number of topics",
        caption="Higher is better.",
        x_label="topics",
        series=[Series(name, numbers, values) for name, values in scores.items()],
    )
    scores |= {"UMass": [t.coherence.umass for t in trials], "UCI": [t.coherence.uci for t in trials]}
    yield Table(
        title="Numbers of topics tried",
        columns=["topics", *scores],
        rows=list(zip(numbers, *scores.values(), strict=True)),
        formats=dict.fromkeys(scores, ".3f"),
    )


def _small_groups(result: Topics) -> Iterator[str]:
    small = result.groups.sizes.filter(pl.col("respondents") < FEWEST, pl.col("group") != MISSING)
    if names := list(dict.fromkeys(f"{by} {group}" for by, group in small.select("by", "group").iter_rows())):
        yield f"These groups have under {FEWEST} respondents, and so wide intervals: {listed(names)}."


def _method(result: Topics) -> Iterator[str]:
    settings = result.settings
    yield METHODS[settings.method].description + (
        f" Encoder: {settings.encoder}." if settings.encoder else ""
    )
    if result.from_codebook:
        yield "The topics are those of the codebook; none were learned from these answers."
    elif not settings.topics:
        measure = "silhouette" if METHODS[settings.method].uses_vectors else "NPMI coherence"
        tried = any(question.trials for question in result.questions)
        yield (
            f"The number of topics is the one with the best {measure}, less a small penalty for being far "
            "from the usual number for so many answers. "
            if tried
            else "Only one number of topics could be tried. "
        ) + "Set it with --topics."
    for question in result.questions:
        mean = _coherence(question)
        if not np.isnan(mean.npmi):
            yield (
                f"Mean coherence of top words{f' for {question.name}' if question.name else ''}, on the "
                f"{'reference corpus' if result.on_reference else 'answers'}: NPMI {mean.npmi:.3f}, "
                f"UMass {mean.umass:.2f}, UCI {mean.uci:.2f}."
            )
    yield (
        f"Shares are {'weighted, and ' * result.weighted}of the respondents who gave an answer. "
        "Each counts once for every topic that they mention. Intervals are Wilson's."
    )
    if len(result.groups.sizes):
        yield (
            f"Differences are by Fisher's exact test{' on effective counts' * result.weighted}, with false "
            f"discoveries held to {LEVEL:.0%} over all tests (Benjamini and Hochberg). Pairs among the six "
            "largest groups are told apart by unweighted logistic regression over 10 folds."
        )


def _coherence(question: Question) -> Coherence:
    return Coherence.mean([topic.coherence for topic in question.topics])


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_ANSWER else text[: _LONGEST_ANSWER - 1] + "…"


def _data(result: Topics) -> dict[str, Any]:
    return {
        "method": result.settings.method,
        "encoder": result.settings.encoder or None,
        "languages": result.languages,
        "answers": len(result.notes),
        "topics": [{"question": q.name, **asdict(topic)} for q in result.questions for topic in q.topics],
        "questions": [
            {
                "question": question.name,
                "respondents": question.respondents,
                "without_topic": question.uncoded,
                "coherence": _coherence(question),
                "sweep": question.trials,
                "types": question.types,
            }
            for question in result.questions
        ],
        "groups": result.groups.sizes.to_dicts(),
        "shares": result.groups.shares.to_dicts(),
        "pairs": result.groups.pairs.to_dicts(),
    }

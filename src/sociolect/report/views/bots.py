"""Automated accounts: the ranking, fingerprints, densities, a map, and groups of alike accounts."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.errors import listed
from sociolect.bots.batch import STRIP_POSTS
from sociolect.bots.result import Bots
from sociolect.bots.signals import MOST_POINTS, SIGNALS
from sociolect.features.behaviour import MIN_POSTS
from sociolect.features.timelines import CODE_NAMES
from sociolect.report.summary import (
    Block,
    Densities,
    Passage,
    Passages,
    Scatter,
    Series,
    Strips,
    Summary,
    Table,
)

_MOST_ROWS, _MOST_GROUPS, _MOST_IN_JSON = 10, 10, 1000
_MOST_STRIPS, _SHOWN_GROUPS, _STRIPS_OF_A_GROUP = 20, 5, 3
_FEWEST_TO_PLOT, _MOST_PLOTTED = 12, 3000
_DENSITIES = {
    "shannon_h": "Shannon's H",
    "simpson_d": "Simpson's D",
    "yule_k": "Yule's K",
    "honore_r": "Honoré's R",
    "sichel_s": "Sichel's S",
}


def summarize(result: Bots) -> Summary:
    scored = result.accounts.drop_nulls("score")
    return Summary(
        title=f"Signs of automation in {_counted(result.accounts.height, 'account')}",
        finding=_finding(result, scored),
        blocks=[*_ranking(scored), *_groups(result), *_plots(scored), *_signals(scored)],
        method=_method(result, scored),
        warnings=result.warnings,
        data=_data(result, scored),
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _finding(result: Bots, scored: pl.DataFrame) -> str:
    if scored.is_empty():
        ranking = f"No account has the {MIN_POSTS} posts that a score needs."
    else:
        scores = scored["score"].to_numpy()
        ranking = (
            f"Of {_counted(scored.height, 'account')} with enough posts, {scored['author'][0]} ranks first "
            f"with {scores[0]:.1f} points; the median is {np.median(scores):.1f}."
        )
    if not result.groups:
        return f"{ranking} No accounts are near copies of each other."
    return (
        f"{ranking} In {_counted(len(result.groups), 'group')}, "
        f"{result.accounts['group'].count():,} accounts post or behave alike."
    )


def _ranking(scored: pl.DataFrame) -> Iterator[Block]:
    if scored.is_empty():
        return
    top = scored.head(_MOST_ROWS)
    columns = ["author", "score", "posts", *["group"] * bool(top["group"].count()), "reasons"]
    yield Table(
        title="Most automated-looking accounts",
        caption="The score ranks accounts for review. It is not a probability.",
        columns=columns,
        rows=top[columns].rows(),
        formats={"score": ".1f", "group": "d"},
        total=scored.height,
    )
    ranks = np.linspace(0, scored.height - 1, min(scored.height, _MOST_STRIPS)).round().astype(int)
    shown = scored[ranks]["score", "author", "strip"].rows()
    yield _strips(
        "Fingerprints, from the highest score to the lowest",
        f"After its score, an account's last {STRIP_POSTS} posts from left to right, coloured by kind.",
        [(f"{score:.1f} · {author}", strip) for score, author, strip in shown],
    )


def _strips(title: str, caption: str, rows: list[tuple[str, str]]) -> Strips:
    coded = [(name, [ord(letter) - ord("A") for letter in strip]) for name, strip in rows]
    return Strips(title=title, caption=caption, rows=coded, legend=CODE_NAMES)


def _groups(result: Bots) -> Iterator[Block]:
    if not result.groups:
        return
    members = result.accounts.filter(pl.col("group") <= _MOST_GROUPS).group_by("group")
    medians = dict(members.agg(pl.col("score").median()).iter_rows())
    yield Table(
        title="Groups of alike accounts",
        caption="Shared means that another member has it too. Likeness is a lead, not proof of a plan.",
        columns=["group", "accounts", "median score", "they share", "members"],
        rows=[
            [group.number, len(group.authors), medians[group.number], group.shares, listed(group.authors, 2)]
            for group in result.groups[:_MOST_GROUPS]
        ],
        formats={"median score": ".1f"},
        total=len(result.groups),
    )
    largest = result.groups[:_SHOWN_GROUPS]
    if examples := [Passage(f"Group {g.number}", text) for g in largest for text in g.examples[:2]]:
        yield Passages(title="Posts with shared wording", items=examples, terminal=False)
    some = members.head(_STRIPS_OF_A_GROUP).filter(pl.col("group") <= _SHOWN_GROUPS)
    named = some.sort("group", maintain_order=True)["group", "author", "strip"].rows()
    yield _strips(
        "Fingerprints of the largest groups",
        f"Up to {_STRIPS_OF_A_GROUP} members of each, after the number of their group.",
        [(f"{group} · {author}", strip) for group, author, strip in named],
    )


def _plots(scored: pl.DataFrame) -> Iterator[Block]:
    if scored.height < _FEWEST_TO_PLOT:
        return
    step = -(-scored.height // _MOST_PLOTTED)
    sample = scored.gather_every(step)
    sampled = f" Outside the largest groups, one account in {step} is shown." if step > 1 else ""
    largest = (pl.col("group") <= _SHOWN_GROUPS) & (pl.int_range(pl.len()).over("group") < _MOST_PLOTTED)
    yield _map(scored.filter((pl.int_range(pl.len()) % step == 0) | largest), sampled)
    yield Densities(title="Scores", samples={"accounts": sample["score"].to_list()}, x_label="points")
    half = sample.height // 2
    parts = {"upper half by score": sample[:half], "lower half": sample[half:]}
    for measure, name in _DENSITIES.items():
        yield Densities(
            title=f"{name} of the fingerprint",
            samples={part: rows[measure].drop_nulls().to_list() for part, rows in parts.items()},
            x_label="higher is less varied" if measure == "yule_k" else "higher is more varied",
        )


def _map(sample: pl.DataFrame, sampled: str) -> Scatter:
    """The first two principal components of the points that each signal gave."""
    points = sample.select(signal.earned for signal in SIGNALS).to_numpy()
    points = points - points.mean(axis=0)
    axes = np.linalg.svd(points, full_matrices=False)[2][:2]
    leading = np.abs(axes).argmax(axis=1)
    axes *= np.sign(axes[[0, 1], leading])[:, None]
    x, y = axes @ points.T
    groups, authors = sample["group"].fill_null(0).to_numpy(), sample["author"]
    parts = {"in no group": groups == 0, "in a smaller group": groups > _SHOWN_GROUPS}
    parts |= {f"group {number}": groups == number for number in range(1, _SHOWN_GROUPS + 1)}
    return Scatter(
        title="Map of accounts",
        caption=f"Accounts lie close where they show the same signs.{sampled}",
        series=[
            Series(name, x[part].tolist(), y[part].tolist(), labels=authors.filter(part).to_list())
            for name, part in parts.items()
            if part.any()
        ],
        x_label=f"first component, led by {SIGNALS[leading[0]].name}",
        y_label=f"second component, led by {SIGNALS[leading[1]].name}",
    )


def _signals(scored: pl.DataFrame) -> Iterator[Table]:
    if scored.height:
        means = scored.select(signal.earned.mean() for signal in SIGNALS).row(0)
        yield Table(
            title="What earns points",
            columns=["signal", "at most", "mean here", "meaning"],
            rows=[[s.name, float(s.points), mean, s.meaning] for s, mean in zip(SIGNALS, means, strict=True)],
            formats={"at most": ".1f", "mean here": ".1f"},
            terminal=False,
        )


def _method(result: Bots, scored: pl.DataFrame) -> list[str]:
    method = [
        f"The score adds up points for {len(SIGNALS)} signals, from 0 to {MOST_POINTS:g}. It uses no "
        "labels. People who schedule their posts also score high, and automation need not be abuse.",
        "The fingerprint gives each post one of 24 codes (Kosmajac 2020). The five diversity measures count "
        "its 1- to 4-grams.",
    ]
    if scored.height and not scored["posts_per_day"].count():
        method.append("No times were found, so posts count in input order and rhythm earns no points.")
    if unscored := result.accounts.height - scored.height:
        method.append(f"Accounts with fewer than {MIN_POSTS} posts have no score: {unscored:,}.")
    method.append(
        "Accounts are linked where samples of their phrases, reposts or stretches of fingerprint overlap"
        f"{', even a little' * result.loose}. A group is a chain of such links."
    )
    if result.loosely_alike:
        method.append(
            f"--loose would group {_counted(result.loosely_alike, 'more account')}, which share less."
        )
    return method


def _data(result: Bots, scored: pl.DataFrame) -> dict[str, Any]:
    return {
        "accounts": result.accounts.height,
        "scored": scored.height,
        "grouped": result.accounts["group"].count(),
        "loosely_alike": result.loosely_alike,
        "top": scored.head(_MOST_IN_JSON)["author", "posts", "score", "reasons", "group"].to_dicts(),
        "groups": [asdict(group) | {"shares": group.shares} for group in result.groups[:_MOST_IN_JSON]],
    }

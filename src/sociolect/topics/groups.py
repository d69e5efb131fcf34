"""Which groups mention which topics. The unit is the respondent, however many answers they gave."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.arrays import Array
from sociolect.base.progress import track
from sociolect.stats.corrections import benjamini_hochberg
from sociolect.stats.shares import difference_p_values, shares
from sociolect.topics.pieces import sums_by
from sociolect.topics.separability import FEWEST, tell_apart
from sociolect.topics.variables import MISSING

LEVEL = 0.05
_MOST_PAIRED_GROUPS = 6

_PLACE = dict.fromkeys(["question", "by", "group"], pl.String)
_SIZES = _PLACE | dict.fromkeys(["respondents", "without_answer"], pl.Int64)
_SHARES = _PLACE | {"topic": pl.String} | dict.fromkeys(["share", "low", "high", "others", "p"], pl.Float64)
_PAIRS = _PLACE | {"other": pl.String} | dict.fromkeys(["accuracy", "p"], pl.Float64)


@dataclass(frozen=True)
class Coded:
    """The rows of one question."""

    question: str
    topics: list[str]
    rows: Array  # of the input
    answered: Array  # bool
    mentions: Array  # (rows, topics)
    words: Any  # sparse (rows, words)


@dataclass(frozen=True)
class People:
    """Rows joined by respondent. Those with no answer, or no weight, are left out."""

    first_rows: Array  # of the input
    mentions: Array
    words: Any
    weights: Array

    @classmethod
    def of(cls, coded: Coded, units: Array, weights: Array) -> People:
        """``units`` and ``weights`` have a value for each row of the input."""
        used = np.flatnonzero(coded.answered & (weights[coded.rows] > 0))
        rows = coded.rows[used]
        _, firsts, unit = np.unique(units[rows], return_index=True, return_inverse=True)
        joining = sums_by(unit, len(firsts), np.ones(len(rows)))
        mean_weights = np.bincount(unit, weights[rows]) / np.bincount(unit)
        return cls(
            rows[firsts],
            joining @ coded.mentions[used] > 0,
            (joining @ coded.words[used]).sign(),
            mean_weights,
        )


@dataclass(frozen=True)
class Groups:
    """Three tables. ``q`` is ``p`` adjusted for every test of both kinds, and ``differs`` is q <= 0.05."""

    sizes: pl.DataFrame  # question, by, group, respondents, without_answer
    shares: pl.DataFrame  # question, by, group, topic, share, low, high, others, p, q, differs
    pairs: pl.DataFrame  # question, by, group, other, accuracy, p, q, differs
    warnings: list[str]


def compare_groups(
    questions: Sequence[Coded],
    by: Mapping[str, tuple[Array, list[str]]],
    respondents: Array,
    weights: Array,
    seed: int,
) -> Groups:
    """Each group against the others for each topic, and each pair of groups by their words."""
    sizes, share_rows, pair_rows, warnings = [], [], [], []
    tested: list[bool] = []
    for coded in questions:
        for name, (group_of, labels) in by.items():
            units = respondents * len(labels) + group_of
            people = People.of(coded, units, weights)
            group = group_of[people.first_rows]
            counts = np.bincount(group, minlength=len(labels))
            asked = np.unique(units[coded.rows[weights[coded.rows] > 0]]) % len(labels)
            for label, count, total in zip(
                labels, counts, np.bincount(asked, minlength=len(labels)), strict=True
            ):
                sizes += [(coded.question, name, label, int(count), int(total - count))] * bool(total)
            for row, own_test in _share_rows(people, group, labels, coded.topics):
                share_rows.append((coded.question, name, *row))
                tested.append(own_test)
            once = np.bincount(respondents[people.first_rows])[respondents[people.first_rows]] == 1
            pairs = _pair_rows(people.words, np.where(once, group, -1), labels, seed)
            pair_rows += [(coded.question, name, *row) for row in pairs]
            if not once.all():
                warnings.append(
                    f"Some respondents are in several groups of {name}. They count once in each, the "
                    "shares are tested as if they were different people, and the pairwise test omits them."
                )
    by_topic, by_pair = (
        pl.DataFrame(share_rows, _SHARES, orient="row"),
        pl.DataFrame(pair_rows, _PAIRS, orient="row"),
    )
    by_topic, by_pair = _adjusted(by_topic, by_pair, np.array(tested, bool))
    return Groups(pl.DataFrame(sizes, _SIZES, orient="row"), by_topic, by_pair, list(dict.fromkeys(warnings)))


def _share_rows(
    people: People, group: Array, labels: list[str], topics: list[str]
) -> Iterator[tuple[tuple[Any, ...], bool]]:
    """Rows, and whether each is a test of its own: the second of two groups repeats the first one's."""
    known = np.array(labels)[group] != MISSING
    compared = np.unique(group[known])
    marks, weights = people.mentions[known], people.weights[known]
    for one in np.unique(group):
        found = shares(people.mentions[group == one], people.weights[group == one])
        others = p = [None] * len(topics)
        if one in compared and len(compared) > 1:
            inside = group[known] == one
            others = shares(marks[~inside], weights[~inside]).share.tolist()
            p = difference_p_values(marks, weights, inside).tolist()
        for row in zip(topics, found.share, found.low, found.high, others, p, strict=True):
            yield (labels[one], *row), not (len(compared) == 2 and one == compared[1])


def _pair_rows(
    words: Any, group: Array, labels: list[str], seed: int
) -> Iterator[tuple[str, str, float, float]]:
    members = {label: np.flatnonzero(group == one) for one, label in enumerate(labels) if label != MISSING}
    largest = sorted(members, key=lambda label: -len(members[label]))[:_MOST_PAIRED_GROUPS]
    chosen = [label for label in members if label in largest and len(members[label]) >= FEWEST]
    for first, second in track(list(combinations(chosen, 2)), "Telling groups apart"):
        yield first, second, *tell_apart(words, members[first], members[second], seed)


def _adjusted(by_topic: pl.DataFrame, by_pair: pl.DataFrame, tested: Array) -> list[pl.DataFrame]:
    own = by_topic.filter(tested)
    q = benjamini_hochberg(np.concatenate([own["p"].to_numpy(), by_pair["p"].to_numpy()]))
    every = np.full(len(by_topic), np.nan)
    every[tested] = q[: len(own)]
    mirrored = pl.col("q").fill_nan(None).forward_fill().over("question", "by", "topic")
    tables = [
        by_topic.with_columns(q=every).with_columns(q=pl.when(pl.col("p").is_not_null()).then(mirrored)),
        by_pair.with_columns(q=q[len(own) :]),
    ]
    return [table.with_columns(differs=(pl.col("q") <= LEVEL).fill_null(False)) for table in tables]

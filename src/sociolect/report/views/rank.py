"""The summary of a ranking."""

from typing import TYPE_CHECKING

import numpy as np

from sociolect.report.summary import Block, Later, Lines, Passage, Passages, Series, Summary, Table
from sociolect.report.views.explain import BESIDE, OCCLUSION, chance, passages, second_name

if TYPE_CHECKING:
    from sociolect.evaluation.rank import Ranking

_ROWS, _POSTS, _LONGEST, _POINTS, _EXCERPT = 20, 2, 500, 150, 60


def _leaders(result: Ranking) -> list[Passage]:
    from sociolect.evaluation.rank import SHOWN_AUTHORS
    from sociolect.model.explain import explain

    judge, shown = result.ranker.judge, []
    for place, leader in enumerate(result.leaders[:SHOWN_AUTHORS], 1):
        heading = " · ".join(filter(None, [f"{place}.", leader.author, chance(leader.probability)]))
        found = explain(judge.model, leader.posts, judge.target.name, judge.label)
        shown += passages(found, heading.replace(". · ", ". ", 1), _POSTS, _LONGEST)
    return shown


def _table(result: Ranking) -> Table:
    ranker, head = result.ranker, result.head.drop_nulls("rank").head(_ROWS)
    names = {"rank": "rank", "author" if result.named else "text": "", "probability": "probability"}
    if ranker.beside is not None:
        names[ranker.second_column] = second_name(ranker.beside.model.recipe.text.mask_content)
    names |= {"posts": "", "evidence": ""} if result.named else {"evidence": ""}
    if not result.named:
        head = head.with_columns(head["text"].str.replace(rf"(?s)^(.{{{_EXCERPT}}}).+", "${1}…"))
    columns = [shown or name for name, shown in names.items()]
    return Table(
        title=f"Likeliest to be {ranker.judge.label}",
        columns=columns,
        rows=head.select(list(names)).rows(),
        formats=dict.fromkeys(["probability", second_name(True), second_name(False)], ".1%"),
        total=len(result.probabilities),
    )


def _curve(result: Ranking) -> Lines:
    probabilities = result.probabilities
    ranks = np.unique(np.geomspace(1, len(probabilities), _POINTS).round().astype(np.int64))
    return Lines(
        title="How far down to read",
        caption="Expected precision is the share of those down to a rank that should have the label.",
        series=[
            Series("probability at this rank", ranks.tolist(), probabilities[ranks - 1].tolist()),
            Series(
                "expected precision", ranks.tolist(), (np.cumsum(probabilities)[ranks - 1] / ranks).tolist()
            ),
        ],
        x_label="rank",
        y_label="probability",
        log_x=True,
        percent=True,
    )


def _method(result: Ranking) -> list[str]:
    ranker, judge = result.ranker, result.ranker.judge
    method = []
    if judge.base_rate is not None:
        method.append(
            f"Probabilities are corrected from the training share, {judge.trained_rate:.1%}, "
            f"to a base rate of {100 * judge.base_rate:.3g}%."
        )
    if judge.per == "text" and result.named:
        method.append(
            "The model labels single texts, so an author's probability is the mean over their posts: the "
            "share of them that is expected to have the label. With few posts it can be extreme by chance."
        )
    method.append(
        "Evidence lists what adds most to the score, with very frequent words discounted; ×3 is three uses."
    )
    if not ranker.toward.exact:
        rest = "show its linear part alone" if ranker.toward.terms else "have no evidence listed"
        method.append(f"{OCCLUSION} It was done for the first {ranker.occluded:,}; the others {rest}.")
    method += [BESIDE] * (ranker.beside is not None)
    return [*method, "A rank is a statistical lead, and no proof of who someone is."]


def _warnings(result: Ranking) -> list[str]:
    judge, warnings = result.ranker.judge, []
    if judge.base_rate is None:
        warnings.append(
            f"The probabilities assume that {judge.trained_rate:.1%} of those ranked are {judge.label}, "
            "as in training. If the label is rarer here, they are too high: pass --base-rate."
        )
    if judge.per == "author" and judge.model.unit == "text" and result.named:
        warnings.append(
            "The model was checked on single texts, so probabilities for pooled posts are untested."
        )
    return warnings


def summarize(result: Ranking) -> Summary:
    judge, probabilities = result.ranker.judge, result.probabilities
    things = "authors" if result.named else "texts"
    likely, expected = int((probabilities > 0.5).sum()), float(probabilities.sum())
    finding = (
        f"Ranked {len(probabilities):,} of {result.authors:,} {things} by the probability of {judge.label}."
    )
    blocks: list[Block] = []
    if len(probabilities):
        finding += f" It is over 50% for {likely:,} of them"
        wrong = likely - probabilities[:likely].sum()
        finding += f"; expect about {wrong:,.0f} of those to be false alarms." if wrong >= 1 else "."
        blocks.append(_table(result))
        blocks += [_curve(result)] if len(probabilities) > 2 else []
        title = f"Evidence for {judge.label} at the top"
        blocks.append(Later(make=lambda: [Passages(title=title, items=_leaders(result))]))
    if result.notes:
        blocks.append(Table(title="Not ranked", columns=["reason", things], rows=result.notes.most_common()))
    data = {
        "target": judge.target.name,
        "label": judge.label,
        "base_rate": judge.base_rate,
        "trained_rate": judge.trained_rate,
        "total": result.authors,
        "ranked": len(probabilities),
        "expected": expected,
        "notes": dict(result.notes),
        "authors": result.head.to_dicts(),
    }
    return Summary("Ranking", finding, blocks, _method(result), _warnings(result), data)

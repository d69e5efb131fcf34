"""From outcomes to a result: the scores, and whatever else was asked about them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sociolect.base.errors import InputError, listed
from sociolect.evaluation.detection import Detection
from sociolect.evaluation.giveaways import Giveaway, warnings_of
from sociolect.evaluation.outcomes import Outcomes
from sociolect.evaluation.result import Evaluation, Judged
from sociolect.evaluation.sample import Rows, Sample
from sociolect.evaluation.scores import Scores
from sociolect.model.card import by_amount
from sociolect.model.model import Asking
from sociolect.stats.base_rate import check_base_rate


@dataclass(frozen=True)
class Questions:
    """What is asked of an evaluation, beside the usual figures."""

    asking: Asking = Asking()  # noqa: RUF009
    unseen: str | None = None
    label: str | None = None
    base_rate: float | None = None
    precision: float | None = None
    audit: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        check_base_rate(self.base_rate)
        if self.precision is not None and not 0 < self.precision <= 1:
            raise InputError(
                f"The wanted precision must lie between 0 and 1, such as 0.9; not {self.precision}."
            )
        if self.label is None and (self.base_rate or self.precision):
            raise InputError("A base rate or a wanted precision is that of one label. Name it with --label.")


def judged_of(outcomes: Outcomes, split: str, found: list[Giveaway], seed: int, **more: Any) -> Judged:
    amounts = [] if outcomes.amounts is None else by_amount(outcomes.amounts, outcomes.right)
    return Judged(Scores.of(outcomes, seed), split, found, by_amount=amounts, **more)


def unseen_warnings(outcomes: Outcomes, unseen: str | None) -> list[str]:
    values, has = (
        np.array(outcomes.labels.values, object),
        outcomes.members[np.unique(outcomes.truth)].any(axis=0),
    )
    if unseen is not None or not (novel := has & ~outcomes.known).any():
        return []
    if not (has & outcomes.known).any():
        raise InputError(
            f"The true labels ({listed(values[has], 5)}) and the model's "
            f"({listed(values[outcomes.known], 5)}) have none in common. "
            "Spell them alike, or name another column with --target."
        )
    rows = (outcomes.members @ novel)[outcomes.truth]
    return [
        f"The model never saw the labels {listed(values[novel], 6)}. Their {rows.sum():,} rows count as "
        f"wrong; {np.mean(~outcomes.covered[rows]):.0%} got no label. "
        "With --open-set --unseen LABEL, they are right when they get none."
    ]


def evaluation_of(
    judged: list[Judged], rows: Rows, sample: Sample, questions: Questions, **more: Any
) -> Evaluation:
    if (label := questions.label) is not None:
        holders = [one for one in judged if label in one.scores.outcomes.labels.values] or judged[:1]
        how = label, questions.base_rate, questions.precision, questions.seed
        found = {one.target: Detection.of(one.scores.outcomes, *how) for one in holders}
        judged = [replace(one, detection=found.get(one.target)) for one in judged]
    warnings = [
        text for one in judged for text in warnings_of(one.target, one.giveaways, not questions.audit)
    ]
    notes = list(more.pop("notes", []))
    for data in rows.targets:
        if unlabelled := int((rows.truths[data.target].codes < 0).sum()):
            notes.append(f"Rows left out for lack of a true {data.target}: {unlabelled:,}.")
    notes += [f"No label counts as {questions.unseen}."] * (questions.unseen is not None)
    notes += [
        "Models adapted to their held-out texts, so a label depends on its batch."
    ] * questions.asking.adapt
    return Evaluation(
        tuple(judged),
        rows.targets[0].unit,
        rows.targets[0].reason,
        any(data.authors is not None for data in rows.targets),
        sample.texts,
        sample.authors,
        notes=notes,
        warnings=[*more.pop("warnings"), *warnings],
        adapted=questions.asking.adapt,
        audited=questions.audit,
        **more,
    )

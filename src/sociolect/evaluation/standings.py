"""Systems scored on the same rows, each tested against its baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.evaluation.outcomes import Outcomes
from sociolect.evaluation.scores import resampled, score
from sociolect.stats.bootstrap import Interval, Resampling, interval, share_interval
from sociolect.stats.corrections import benjamini_hochberg, holm
from sociolect.stats.paired import mcnemar, wilcoxon

LEVEL = 0.05
CORRECTIONS: dict[str, Callable[[Sequence[float]], Array]] = {
    "holm": holm,
    "fdr": benjamini_hochberg,
    "none": np.array,
}


@dataclass(frozen=True)
class Standing:
    """One system on the pooled folds or on the test set. A baseline has NaN for what is tested."""

    score: float  # in the comparison's metric
    interval: Interval
    accuracy: float
    macro_f1: float
    coverage: float
    fold_scores: tuple[float, ...]
    difference: float = np.nan
    difference_interval: Interval = (np.nan, np.nan)
    mcnemar_p: float = np.nan
    mcnemar_adjusted: float = np.nan
    wilcoxon_p: float = np.nan
    wilcoxon_adjusted: float = np.nan
    verdict: str | None = None  # "better" or "worse", where the score and McNemar's corrected test agree


def standings(
    outcomes: Sequence[Outcomes],
    baselines: Sequence[int | None],
    folds: Array,
    metric: str,
    correction: str = "holm",
    seed: int = 0,
) -> list[Standing]:
    """``baselines`` has the system that each is tested against, and ``folds`` the fold of each row."""
    resampling, authors = Resampling.of(outcomes[0].authors, seed), outcomes[0].authors
    draws = [resampled(own, metric, resampling) for own in outcomes]
    parts = [folds == fold for fold in np.unique(folds)]
    made = [
        Standing(
            float(own_draws[0]),
            share_interval(own_draws, len(np.unique(authors))),
            score(own, "accuracy"),
            score(own, "macro_f1"),
            float(own.covered.mean()),
            tuple(score(own, metric, part) for part in parts if len(parts) > 1),
        )
        for own, own_draws in zip(outcomes, draws, strict=True)
    ]
    for number, baseline in enumerate(baselines):
        if baseline is not None:
            ours, theirs = (np.array(made[one].fold_scores) for one in (number, baseline))
            made[number] = replace(
                made[number],
                difference=float(draws[number][0] - draws[baseline][0]),
                difference_interval=interval(draws[number] - draws[baseline]),
                mcnemar_p=mcnemar(outcomes[number].right, outcomes[baseline].right, authors),
                wilcoxon_p=wilcoxon(ours, theirs) if len(ours) else np.nan,
            )
    adjust = CORRECTIONS[correction]
    by_rows, by_folds = adjust([one.mcnemar_p for one in made]), adjust([one.wilcoxon_p for one in made])
    for number, (one, baseline) in enumerate(zip(made, baselines, strict=True)):
        if baseline is not None:
            agreed = by_rows[number] < LEVEL and one.difference * (one.accuracy - made[baseline].accuracy) > 0
            made[number] = replace(
                one,
                mcnemar_adjusted=float(by_rows[number]),
                wilcoxon_adjusted=float(by_folds[number]),
                verdict=None if not agreed else "better" if one.difference > 0 else "worse",
            )
    return made

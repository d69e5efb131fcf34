"""Finding one label: what a ranking by its probability yields, here and at another base rate."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.errors import InputError
from sociolect.evaluation.outcomes import Outcomes
from sociolect.stats.base_rate import at_base_rate
from sociolect.stats.bootstrap import Interval, Resampling, interval, share_interval
from sociolect.stats.ranking import Curve

_USUAL_PRECISIONS = (0.5, 0.8, 0.9)
_CUTS = (5, 10, 20, 50, 100, 200, 500, 1000)
_RESAMPLED_ROWS = 5_000_000


@dataclass(frozen=True)
class Threshold:
    """The lowest threshold that reaches a wanted precision. Rates hold at the base rate, if one was given."""

    wanted_precision: float
    threshold: float  # on the model's own probability
    threshold_at_base_rate: float  # on the probability that `rank --base-rate` gives
    precision: float
    recall: float
    hits_per_1000: float
    false_alarms_per_1000: float
    most_false_alarms_per_1000: float  # the upper end of a 95% interval


@dataclass(frozen=True)
class Detection:
    label: str
    rate: float  # among the evaluated rows
    base_rate: float | None
    curve: Curve
    average_precision: float
    interval: Interval
    precision_at_k: dict[int, float]
    wanted: tuple[float, ...]
    thresholds: tuple[Threshold, ...]  # for those of ``wanted`` that are reached

    @classmethod
    def of(
        cls, outcomes: Outcomes, label: str, base_rate: float | None, precision: float | None, seed: int
    ) -> Detection:
        code = outcomes.labels.find(label)
        chances, has = outcomes.chances(code), outcomes.members[outcomes.truth, code]
        if chances is None:
            raise InputError(
                "Ranking by one label needs probabilities. Give the predictions a column 'probability'."
            )
        if not outcomes.known[code]:
            raise InputError(
                f"The model was not trained on {label!r}, so it cannot rank by it. Name another label."
            )
        if has.all() or not has.any():
            raise InputError(
                f"Ranking by {label!r} needs rows with that label and rows without. Add both kinds."
            )
        resampling = Resampling.of(outcomes.authors, seed, min(max(_RESAMPLED_ROWS // len(has), 40), 1000))
        order = np.argsort(-chances, kind="stable")
        ranked, blocks = (chances[order], has[order]), resampling.blocks[order]
        draws = np.array([Curve.of(*ranked, draw[blocks]).average_precision() for draw in resampling.draws])
        curve, wanted = Curve.of(chances, has), _USUAL_PRECISIONS if precision is None else (precision,)
        trained = curve.rate
        if outcomes.prior is not None:
            trained = float(outcomes.prior @ outcomes.members[outcomes.columns, code])
        return cls(
            label,
            curve.rate,
            base_rate,
            curve,
            float(draws[0]),
            share_interval(draws, len(np.unique(outcomes.authors[has])))
            if draws[0] == 1
            else interval(draws),
            {
                k: curve.precision_at(k)
                for k in sorted({*_CUTS, int(has.sum())})
                if k <= min(len(has), 5 * has.sum())
            },
            wanted,
            tuple(filter(None, (_threshold(curve, one, trained, base_rate) for one in wanted))),
        )


def _threshold(curve: Curve, wanted: float, trained: float, base_rate: float | None) -> Threshold | None:
    from scipy.special import betaincinv

    precisions, rate = curve.precision(base_rate), base_rate or curve.rate
    reached = np.flatnonzero(precisions >= wanted - 1e-12)
    if not len(reached):
        return None
    at = reached[curve.hits[reached].argmax()]
    alarms, others, recall = curve.false_alarms[at], curve.false_alarms[-1], float(curve.recall[at])
    most = betaincinv(alarms + 1, others - alarms, 0.975) if alarms < others else 1.0
    threshold = curve.thresholds[at]
    return Threshold(
        wanted,
        float(threshold),
        float(threshold if base_rate is None else at_base_rate(threshold, trained, base_rate)),
        float(precisions[at]),
        recall,
        1000 * rate * recall,
        float(1000 * (1 - rate) * alarms / others),
        float(1000 * (1 - rate) * most),
    )

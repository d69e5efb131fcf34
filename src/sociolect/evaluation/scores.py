"""Every figure of one target's outcomes, each with its interval."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.evaluation.outcomes import Outcomes
from sociolect.stats import metrics
from sociolect.stats.bootstrap import Interval, Resampling, interval, ratio, share_interval

METRICS = {"macro_f1": "macro F1", "accuracy": "accuracy"}


@dataclass(frozen=True)
class LabelScores:
    precision: float
    recall: float
    f1: float
    support: int
    intervals: dict[str, Interval]


@dataclass(frozen=True)
class Scores:
    """Shares run from 0 to 1. A figure that the predictions do not allow is NaN."""

    outcomes: Outcomes
    accuracy: float
    macro_f1: float
    coverage: float
    log_loss: float  # over the rows whose class the model knows
    calibration_error: float
    baseline: float  # the accuracy of always giving the commonest class
    baseline_macro_f1: float
    intervals: dict[str, Interval]
    per_label: dict[str, LabelScores]
    confusion: Array  # true classes by predicted ones, then no label

    @classmethod
    def of(cls, outcomes: Outcomes, seed: int = 0) -> Scores:
        resampling, labels = Resampling.of(outcomes.authors, seed), outcomes.labels
        counts = _label_counts(outcomes, resampling)
        shares = {
            "accuracy": _mean(outcomes.right, resampling),
            "macro_f1": _macro_f1(*counts),
            "coverage": _mean(outcomes.covered, resampling),
            "baseline": _mean(outcomes.truth == outcomes.majority, resampling),
        }
        losses = {
            "log_loss": _log_loss(outcomes, resampling),
            "calibration_error": _calibration_error(outcomes, resampling),
        }
        authors = len(np.unique(outcomes.authors))
        constant = metrics.confusion(outcomes.truth, np.full(len(outcomes), outcomes.majority), len(labels))
        return cls(
            outcomes,
            **{name: round(float(draws[0]), 12) for name, draws in (shares | losses).items()},
            baseline_macro_f1=metrics.macro_f1(constant, labels.members),
            intervals={name: share_interval(draws, authors) for name, draws in shares.items()}
            | {name: interval(draws) for name, draws in losses.items()},
            per_label=_per_label(outcomes, *counts),
            confusion=metrics.confusion(outcomes.truth, outcomes.predicted, len(labels)),
        )


def resampled(outcomes: Outcomes, metric: str, resampling: Resampling) -> Array:
    """One of ``METRICS`` in each draw."""
    if metric == "accuracy":
        return _mean(outcomes.right, resampling)
    return _macro_f1(*_label_counts(outcomes, resampling))


def score(outcomes: Outcomes, metric: str, rows: Array | slice = slice(None)) -> float:
    """One of ``METRICS`` for some rows, with no interval."""
    table = metrics.confusion(outcomes.truth[rows], outcomes.predicted[rows], len(outcomes.labels))
    return (
        metrics.accuracy(table) if metric == "accuracy" else metrics.macro_f1(table, outcomes.labels.members)
    )


def _mean(values: Array, resampling: Resampling) -> Array:
    """Over the rows whose value is not NaN."""
    return ratio(resampling.sums(np.nan_to_num(values)), resampling.sums(~np.isnan(values)))


def _label_counts(outcomes: Outcomes, resampling: Resampling) -> tuple[Array, Array, Array]:
    """(draws, labels) each: the rows that rightly got a label, that have it, and that got it."""
    size, members = len(outcomes.labels), outcomes.members
    true, given = (resampling.sums_by(codes, size) for codes in (outcomes.truth, outcomes.predicted))
    if outcomes.labels.members is None:
        return resampling.sums_by(outcomes.truth, size, outcomes.right), true, given
    right = [resampling.sums(has[outcomes.truth] & has[outcomes.predicted]) for has in members.T]
    return np.column_stack(right), true @ members[:-1], given @ members[:-1]


def _macro_f1(right: Array, true: Array, given: Array) -> Array:
    f1: Array = np.nanmean(ratio(2 * right, true + given), axis=1)
    return f1


def _per_label(outcomes: Outcomes, right: Array, true: Array, given: Array) -> dict[str, LabelScores]:
    figures = {
        "precision": ratio(right, given),
        "recall": ratio(right, true),
        "f1": ratio(2 * right, true + given),
    }
    pairs = np.unique(outcomes.authors * len(outcomes.labels) + outcomes.truth)
    authors = (
        np.bincount(pairs % len(outcomes.labels), minlength=len(outcomes.labels)) @ outcomes.members[:-1]
    )
    return {
        name: LabelScores(
            **{figure: float(draws[0, label]) for figure, draws in figures.items()},
            support=int(true[0, label]),
            intervals={
                key: share_interval(draws[:, label], int(authors[label])) for key, draws in figures.items()
            },
        )
        for label, name in enumerate(outcomes.labels.values)
        if true[0, label] + given[0, label]
    }


def _log_loss(outcomes: Outcomes, resampling: Resampling) -> Array:
    if outcomes.probabilities is None:
        return np.full(len(resampling.draws), np.nan)
    learned = np.flatnonzero(np.ones(len(outcomes.columns)) if outcomes.prior is None else outcomes.prior)
    place = np.full(len(outcomes.labels), -1)
    place[outcomes.columns[learned]] = learned
    own = outcomes.probabilities[np.arange(len(outcomes)), place[outcomes.truth]].astype(np.float64)
    return _mean(np.where(place[outcomes.truth] >= 0, -np.log(np.clip(own, 1e-15, 1)), np.nan), resampling)


def _calibration_error(outcomes: Outcomes, resampling: Resampling) -> Array:
    size, confidence = metrics.CALIBRATION_BINS, np.nan_to_num(outcomes.confidence)
    bins = np.where(np.isnan(outcomes.confidence), -1, metrics.bins_of(confidence))
    gaps = np.abs(resampling.sums_by(bins, size, confidence - outcomes.right)).sum(axis=1)
    errors = ratio(gaps, resampling.sums(bins >= 0))
    if np.isfinite(errors[1:]).any():  # resampling adds noise to each gap, and with it a bias upward
        errors[1:] = np.maximum(errors[1:] - (np.nanmean(errors[1:]) - errors[0]), 0)
    return errors

"""Scores into likelihood ratios, and how often those mislead."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array

_BINS, _FOLDS, _RESAMPLES = 400, 5, 200


@dataclass(frozen=True)
class Errors:
    """Measured on pairs whose authors are known. Each kind of pair counts for half."""

    cllr: float  # 0 is perfect, and 1 is as good as always answering "no evidence"
    equal_error_rate: float
    auc: float
    misleading_same: float  # same-author pairs with a ratio under 1
    misleading_different: float  # different-author pairs with a ratio over 1

    @classmethod
    def of(cls, same: Array, different: Array) -> Errors:
        """From the log10 ratios of both kinds of pair.

        >>> Errors.of(np.zeros(2), np.zeros(3))
        Errors(cllr=1.0, equal_error_rate=0.5, auc=0.5, misleading_same=0.0, misleading_different=0.0)
        """
        bits = np.log2(1 + 10.0**-same).mean() + np.log2(1 + 10.0**different).mean()
        cuts = np.append(np.unique(np.concatenate([same, different])), np.inf)
        missed = np.searchsorted(np.sort(same), cuts) / len(same)
        passed = 1 - np.searchsorted(np.sort(different), cuts) / len(different)
        auc = -np.diff(passed) @ (1 - (missed[1:] + missed[:-1]) / 2)
        equal = np.interp(0, missed - passed, missed)
        return cls(*map(float, (bits / 2, equal, auc, np.mean(same < 0), np.mean(different > 0))))


@dataclass(frozen=True)
class Calibration:
    """A line from scores to log10 ratios (Brümmer and du Preez 2006), within what the mock cases can show."""

    line: Array  # intercept and slope
    resampled: Array  # (resamples, 2): the line when the impostors are drawn again
    bounds: tuple[float, float]
    same: Array  # the log10 ratios of the mock cases, each from a line fitted without its known author
    different: Array

    @classmethod
    def fit(cls, scores: Array, writers: Array, seed: int) -> Calibration:
        """From (probes, impostors) scores, where probe p is by impostor ``writers[p]``."""
        impostors = scores.shape[1]
        same = writers[:, None] == np.arange(impostors)
        low, step = scores.min(), max(np.ptp(scores), 1e-9) / (_BINS - 1)
        cells = (np.arange(impostors) * 2 + same) * _BINS + np.rint((scores - low) / step).astype(int)
        tallies = np.bincount(cells.ravel(), minlength=impostors * 2 * _BINS).reshape(impostors, -1)
        rng = np.random.default_rng(seed)
        folds = rng.permutation(impostors) % _FOLDS
        draws = rng.multinomial(impostors, np.full(impostors, 1 / impostors), _RESAMPLES)
        taken = np.vstack([np.ones(impostors), folds != np.arange(_FOLDS)[:, None], draws])
        lines = _lines(low + step * np.arange(_BINS), (taken @ tallies).reshape(-1, 2, _BINS), impostors)
        # A ratio of 1,000 claims that 1 pair in 1,000 misleads at most, which takes that many pairs to see.
        bounds = -float(np.log10(len(writers))), float(np.log10(impostors * (impostors - 1) / 2))
        ratios = (lines[1 + folds, 0] + lines[1 + folds, 1] * scores).clip(*bounds)
        return cls(lines[0], lines[1 + _FOLDS :], bounds, ratios[same], ratios[~same])

    def log_ratios(self, scores: Array) -> Array:
        ratios: Array = (self.line[0] + self.line[1] * scores).clip(*self.bounds)
        return ratios

    def interval(self, score: float) -> Array:
        """The middle 95% of the log10 ratios that other draws of impostors would calibrate to."""
        ends: Array = np.quantile(self.resampled @ [1, score], [0.025, 0.975]).clip(*self.bounds)
        return ends


def _lines(scores: Array, tallies: Array, authors: int) -> Array:
    """Logistic regression by Newton's method, for each (2, scores) tally of different and same pairs."""
    shares = tallies / tallies.sum(axis=2, keepdims=True)
    inputs, lines = np.column_stack([np.ones_like(scores), scores]), np.zeros((len(tallies), 2))
    # A pull towards "no evidence" keeps the slope finite where the two kinds of pair do not overlap.
    penalty = np.diag([1e-9, 0.5 / authors])
    for _ in range(50):
        chance = (1 + np.tanh(lines @ inputs.T / 2)) / 2
        gradient = (shares.sum(axis=1) * chance - shares[:, 1]) @ inputs + lines @ penalty
        weights = shares.sum(axis=1) * chance * (1 - chance)
        hessian = (inputs.T * weights[:, None]) @ inputs + penalty
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        lines -= step / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
        if np.abs(step).max() < 1e-8:
            break
    lines[lines[:, 1] < 0] = 0  # a score that points the wrong way is no evidence
    ratios: Array = lines / np.log(10)
    return ratios

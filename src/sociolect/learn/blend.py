"""From held-out scores to member weights, and to probabilities that suit the amount of text."""

from dataclasses import dataclass
from math import exp

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel

_KNOT_RATIO = 3.0
# Precisions of the Gaussian priors: member weights are alike, a class needs no bias of its own, and
# neighbouring knots agree. Scores are scaled to a spread of 1 first.
_EVEN, _NO_BIAS, _SMOOTH, _WEAK = 4.0, 10.0, 0.5, 0.01


def softmax(logits: Array) -> Array:
    shares: Array = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


@dataclass(frozen=True)
class Calibration:
    """Logits are ``scale * scores + bias``, interpolated between knots by the log of the amount of text."""

    knots: Array
    scales: Array  # per knot
    biases: Array  # (knots, classes)
    growth: float = 0.0  # scores may grow as this power of the amount, which past the last knot is undone

    @classmethod
    def fit(
        cls, scores: Array, truth: Array, weights: Array, amounts: Array, prior: Array, class_bias: bool
    ) -> Calibration:
        """Without ``class_bias``, the highest score stays the likeliest class."""
        logs = np.log(np.maximum(amounts, 1))
        low, high = logs.min(), np.quantile(logs, 0.98)
        knots = np.linspace(low, high, round((high - low) / np.log(_KNOT_RATIO)) + 1)
        scales, biases = _fit(scores[None], truth, weights, _hats(knots, logs), prior if class_bias else None)
        return cls(knots, np.maximum(scales[:, 0], 1e-6), biases)

    def logits(self, scores: Array, amounts: Array) -> Array:
        logits, logs = scores.astype(np.float64, order="C"), np.log(np.maximum(amounts, 1))
        _calibrate(
            logits, logs, _hats(self.knots, logs), self.knots[-1], self.scales, self.biases, self.growth
        )
        return logits


@bare_kernel
def _calibrate(
    logits: Array, logs: Array, hats: Array, last: float, scales: Array, biases: Array, growth: float
) -> None:
    for row in range(len(logits)):
        scale = 0.0
        for knot in range(len(scales)):
            scale += hats[row, knot] * scales[knot]
        scale *= exp(growth * min(last + 0.5 - logs[row], 0))
        for k in range(logits.shape[1]):
            logits[row, k] *= scale
            for knot in range(len(scales)):
                logits[row, k] += hats[row, knot] * biases[knot, k]


def member_weights(scores: Array, truth: Array, weights: Array, prior: Array) -> Array:
    """A weight of 0 or more for each of (members, rows, classes) held-out scores."""
    if len(scores) == 1:
        return np.ones(1)
    fitted = _fit(scores, truth, weights, np.ones((len(truth), 1)), prior)[0][0]
    return fitted if fitted.any() else 1e-3 / _spreads(scores)


def _hats(knots: Array, logs: Array) -> Array:
    """(rows, knots): the share of each knot in each row."""
    hats = np.empty((len(logs), len(knots)))
    _fill_hats(knots, logs, hats)
    return hats


@bare_kernel
def _fill_hats(knots: Array, logs: Array, hats: Array) -> None:
    step = knots[1] - knots[0] if len(knots) > 1 else 1.0
    for row in range(len(logs)):
        clipped = min(max(logs[row], knots[0]), knots[-1])
        for k in range(len(knots)):
            hats[row, k] = max(1 - abs(clipped - knots[k]) / step, 0)


def _spreads(scores: Array) -> Array:
    varying = scores - scores.mean(axis=2, keepdims=True)
    varying -= varying.mean(axis=1, keepdims=True)
    spreads: Array = np.sqrt((varying**2).mean(axis=(1, 2), dtype=np.float64))
    return np.where(spreads > 1e-6, spreads, 1)


def _fit(
    scores: Array, truth: Array, weights: Array, hats: Array, prior: Array | None
) -> tuple[Array, Array]:
    """Penalised maximum likelihood. Returns (knots, members) weights and (knots, classes) biases.

    A knot's bias mixes the log prior and the mean score at that amount of text, and adds a little of its own.
    """
    from scipy.optimize import minimize

    (members, rows, classes), knots = scores.shape, hats.shape[1]
    spreads = _spreads(scores)
    scaled = ((scores - scores.mean(axis=2, keepdims=True)) / spreads[:, None, None]).astype(np.float32)
    weights, hats = weights / weights.mean(), hats.astype(np.float32)
    free = float(prior is not None)
    means = hats.T @ scaled.mean(axis=0) / (hats.sum(axis=0)[:, None] + 1)
    log_prior = np.zeros(classes) if prior is None else np.log(prior + 1e-9) - np.log(prior + 1e-9).mean()
    bases = np.stack([np.tile(log_prior, (knots, 1)), means], axis=1) * free
    # As in Platt's scaling, targets fall just short of certainty, so a flawless sample gives finite odds.
    doubt = 1 / (rows + 2)
    targets = np.full((rows, classes), doubt / classes, np.float32)
    targets[np.arange(rows), truth] += 1 - doubt
    # Steps in each knot are scaled to its rows, which conditions the problem.
    step = 1 / np.sqrt(hats.sum(axis=0, dtype=np.float64)[:, None] + 10) * np.ones(members + 2 + classes)
    step[:, members + 2 :] *= np.sqrt(classes / 2) if rows > 10 * classes else 1
    step *= 3

    def unpack(flat: Array) -> tuple[Array, Array, Array, Array]:
        mix, along, own = np.split(flat.reshape(knots, -1) * step, [members, members + 2], axis=1)
        return mix, along, own, np.einsum("kb,kbc->kc", along, bases) + own * free

    def cost(flat: Array) -> tuple[float, Array]:
        mix, along, own, biases = unpack(flat)
        logits = np.einsum("nm,mnc->nc", hats @ mix.astype(np.float32), scaled) + hats @ biases.astype(
            np.float32
        )
        logits -= logits.max(axis=1, keepdims=True)
        errors = np.exp(logits)
        sums = errors.sum(axis=1)
        loss = weights @ (np.log(sums) - np.einsum("nc,nc->n", logits, targets))
        errors /= sums[:, None]
        errors -= targets
        errors *= weights[:, None].astype(np.float32)
        by_class = hats.T @ errors
        pulls = _EVEN * (mix - mix.mean(axis=1, keepdims=True)) + _WEAK * mix
        rises = np.diff(mix, axis=0) * _SMOOTH
        pulls[1:] += rises
        pulls[:-1] -= rises
        loss += ((pulls * mix).sum() + (along**2).sum() + _NO_BIAS * (own**2).sum()) / 2
        slopes = [
            hats.T @ np.einsum("nc,mnc->nm", errors, scaled) + pulls,
            np.einsum("kc,kbc->kb", by_class, bases) + along,
            by_class * free + _NO_BIAS * own,
        ]
        return float(loss), (np.hstack(slopes) * step).ravel()

    start = np.zeros_like(step)
    start[:, :members] = 1 / members
    bounds = ([(0, None)] * members + [(None, None)] * (2 + classes)) * knots
    options = {"maxiter": 60, "ftol": 1e-6}
    best = minimize(cost, (start / step).ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    mix, _, _, biases = unpack(best.x)
    return mix / spreads, biases

"""Types of respondent: a Bernoulli mixture over the respondent-by-topic table."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array

_MOST_TYPES = 6
_FEWEST_RESPONDENTS = 100
_FEWEST_MENTIONS = 1.5
_MOST_FITTED = 5000
_STARTS, _STEPS = 3, 100


@dataclass(frozen=True)
class Mixture:
    shares: Array  # (types,), falling
    chances: Array  # (types, topics): how likely each type is to mention each topic

    def log_joint(self, marks: Array) -> Array:
        """(respondents, types)."""
        absent = np.log1p(-self.chances)
        joint: Array = marks @ (np.log(self.chances) - absent).T + absent.sum(axis=1) + np.log(self.shares)
        return joint


def find_types(marks: Array, weights: Array, seed: int) -> Mixture | None:
    """The mixture with the best BIC, or None if that has one type.

    Where people name one topic each, the topics exclude each other and would come back as the types, so
    none are sought.
    """
    if len(marks) < _FEWEST_RESPONDENTS or marks.sum(axis=1).mean() < _FEWEST_MENTIONS:
        return None
    random = np.random.default_rng(seed)
    some = random.permutation(len(marks))[:_MOST_FITTED]
    rows, row_of = np.unique(marks[some], axis=0, return_inverse=True)
    # Scaled to the effective sample size, which is what BIC may count as evidence.
    counts = np.bincount(row_of.ravel(), weights[some]) * weights[some].sum() / (weights[some] ** 2).sum()
    best, best_score = None, -np.inf
    for types in range(1, _MOST_TYPES + 1):
        fits = [_fitted(rows.astype(np.float64), counts, types, random) for _ in range(_STARTS)]
        likelihood, mixture = max(fits, key=lambda fit: fit[0])
        score = likelihood - types * (marks.shape[1] + 1) * np.log(counts.sum()) / 2
        if score <= best_score:
            break
        best, best_score = mixture if types > 1 else None, score
    return best


def _fitted(rows: Array, counts: Array, types: int, random: np.random.Generator) -> tuple[float, Mixture]:
    """Expectation maximisation from a random start."""
    belonging = random.dirichlet(np.ones(types), len(rows))
    for _ in range(_STEPS):
        weighted = belonging * counts[:, None]
        sizes = weighted.sum(axis=0) + 1
        mixture = Mixture(sizes / sizes.sum(), (weighted.T @ rows + 0.5) / sizes[:, None])
        joint = mixture.log_joint(rows)
        total = np.logaddexp.reduce(joint, axis=1)
        belonging = np.exp(joint - total[:, None])
    order = np.argsort(-mixture.shares)
    return float(counts @ total), Mixture(mixture.shares[order], mixture.chances[order])

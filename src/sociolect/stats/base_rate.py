"""Probabilities and precision for a population in which a label is rarer or commoner than in the data."""

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError


def at_base_rate(probability: Array, trained_rate: float, base_rate: float) -> Array:
    """``probability``, which holds where a share ``trained_rate`` has the label, for the share ``base_rate``.

    By Bayes's rule the odds change by the ratio of the prior odds, if the texts of each class stay alike.

    >>> at_base_rate(np.array([0.5, 0.9, 1.0]), 0.5, 0.1).round(3).tolist()
    [0.1, 0.5, 1.0]
    """
    check_base_rate(base_rate)
    trained_rate = min(max(trained_rate, 1e-12), 1 - 1e-12)
    probability = np.clip(np.asarray(probability, np.float64), 0, 1)
    has = probability * base_rate / trained_rate
    corrected: Array = has / (has + (1 - probability) * (1 - base_rate) / (1 - trained_rate))
    return corrected


def check_base_rate(base_rate: float | None) -> None:
    if base_rate is not None and not 0 < base_rate < 1:
        raise InputError(f"The base rate must lie between 0 and 1, such as 0.01 for 1%; not {base_rate}.")

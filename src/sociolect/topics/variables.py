"""The respondents' own columns: who answered, with what weight, and in which group."""

import re
from collections.abc import Sequence

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import codes_of
from sociolect.base.errors import InputError

MISSING = "(missing)"
_BINS = 4
_MOST_LEVELS = 11  # a scale from 0 to 10 keeps its points
_MOST_GROUPS = 300
_NUMBER = re.compile(r"[+-]?(?!0\d)(\d{1,15}|\d{1,3}(,\d{3})+|(?=[.,]\d))([.,]\d+)?([eE][+-]?\d{1,2})?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def respondents_of(authors: Sequence[str | None]) -> Array:
    """A number for each row's respondent. A row with no id is a respondent of its own.

    >>> respondents_of(["b", None, "b", None]).tolist()
    [0, 1, 0, 2]
    """
    return codes_of([row if author is None else author for row, author in enumerate(authors)])[0]


def weights_of(values: Sequence[str | None], respondents: Array) -> Array:
    """Each row's survey weight. A respondent's weight need stand in only one of their rows."""
    filled = _filled(values, respondents)
    weights = _numbers(filled, "The weight column")
    for row in np.flatnonzero(~(weights >= 0)):
        found = "no weight" if filled[row] is None else f"the weight {filled[row]!r}"
        raise InputError(
            f"Row {row + 1} has {found}. Give each respondent a number; 0 leaves them out of shares."
        )
    if not weights.any():
        raise InputError("Every weight is 0. Pass another column with --weight.")
    return weights


def groups_of(name: str, values: Sequence[str | None], respondents: Array) -> tuple[Array, list[str]]:
    """Each row's group, and the groups in order. Many distinct numbers are binned at their quartiles.

    >>> groups_of("age", [*map(str, range(20, 32)), "refused", None], np.arange(14))[1]
    ['20 to 22', '23 to 25', '26 to 28', '29 to 31', 'refused', '(missing)']
    """
    labels = [value or MISSING for value in _filled(values, respondents)]
    numbers = _numbers(labels, f"The column {name}")
    rows = np.flatnonzero(~np.isnan(numbers))
    if len(np.unique(numbers[rows])) > _MOST_LEVELS:
        once = np.unique(np.column_stack([respondents[rows], numbers[rows]]), axis=0)[:, 1]
        cuts = np.quantile(once, np.arange(1, _BINS) / _BINS, method="lower")
        # Where most people give the top value, it is a bin of its own and not the end of the only one.
        bins = np.searchsorted(np.minimum(cuts, np.unique(once)[-2]), numbers[rows])
        for members in (rows[bins == one] for one in np.unique(bins)):
            ends = dict.fromkeys(f"{end:.10g}" for end in (numbers[members].min(), numbers[members].max()))
            for row in members:
                labels[row] = " to ".join(ends)
    value = dict(zip(labels, np.nan_to_num(numbers, nan=np.inf).tolist(), strict=True))
    ordered = sorted(value, key=lambda label: (label == MISSING, value[label], label))
    if len(ordered) > _MOST_GROUPS:
        raise InputError(
            f"The column {name} has {len(ordered):,} different values, too many to compare. "
            f"Pass --by a column of numbers, or of at most {_MOST_GROUPS} groups."
        )
    place = {label: index for index, label in enumerate(ordered)}
    return np.array([place[label] for label in labels]), ordered


def _filled(values: Sequence[str | None], respondents: Array) -> list[str | None]:
    """With a respondent's gaps filled in, where their other rows agree."""
    given: dict[int, str | None] = {}
    for respondent, value in zip(respondents.tolist(), values, strict=True):
        if value is not None and given.setdefault(respondent, value) != value:
            given[respondent] = None
    return [
        value or given.get(respondent) for respondent, value in zip(respondents.tolist(), values, strict=True)
    ]


def _numbers(values: Sequence[str | None], what: str) -> Array:
    """The values as numbers, NaN for any other. The column as a whole says what a comma means."""
    written = sorted(value for value in set(values) if value and _NUMBER.fullmatch(value))
    commas = [value for value in written if "," in value]
    decimal = not all(map(_THOUSANDS.fullmatch, commas))
    thousands = any(value.count(",") > 1 or "." in value for value in written)
    if commas and decimal == thousands:
        raise InputError(
            f"{what} has numbers such as {commas[0]!r}, in which the comma could mark decimals or thousands. "
            "Save them with a decimal point and no other separator."
        )
    parsed: dict[str | None, float] = {value: float(value.replace(",", "." * decimal)) for value in written}
    return np.array([parsed.get(value, np.nan) for value in values])

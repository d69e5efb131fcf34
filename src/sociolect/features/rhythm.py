"""When an account posts: how steadily, how often, and whether it ever sleeps."""

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums
from sociolect.features.marks import share

NAMES = ("steady_gaps", "burstiness", "night_posts", "posts_per_day")
_DAY, _NIGHT_HOURS, _FEWEST_TIMES = 86_400, 6, 10
_STEADY_SHARE, _STEADY_SECONDS = 0.03, 2


def rhythm(times: Array, rows: Array) -> Array:
    """(rows, NAMES) from seconds that are in order within each row, NaN where unknown.

    ``steady_gaps`` is the share of gaps that are as long as one of the two before them. ``burstiness``
    runs from -1 for a clock through 0 for chance to 1 (Goh and Barabási 2008). ``night_posts`` is the
    share of posts in the account's quietest six hours of the day, so it needs no time zone.

    >>> rhythm(np.arange(73) * 3600.0 + 5, np.array([0, 73])).round(2).tolist()
    [[0.99, -1.0, 0.25, 24.33]]
    """
    known = np.isfinite(times)
    times, rows = times[known], offsets_of(run_sums(known, rows))
    owners, sizes = owners_of(rows), np.diff(rows)
    inner = owners[1:] == owners[:-1]
    gaps, gap_owners = np.diff(times)[inner], owners[1:][inner]

    def total(values: Array) -> Array:
        return np.bincount(gap_owners, values, len(sizes))

    steady = np.zeros(len(gaps), bool)
    for back in (1, 2):
        alike = np.abs(gaps[back:] - gaps[:-back]) <= np.maximum(_STEADY_SHARE * gaps[back:], _STEADY_SECONDS)
        steady[back:] |= alike & (gap_owners[back:] == gap_owners[:-back])
    steady &= gaps > 2 * _STEADY_SECONDS  # a thread sent at once, or times that were rounded
    days, mean = total(gaps) / _DAY, share(total(gaps), sizes - 1)
    spread = np.sqrt(share(total((gaps - mean[gap_owners]) ** 2), sizes - 1))
    values = np.column_stack(
        [
            share(total(steady), sizes - 1),
            share(spread - mean, spread + mean),
            np.where(days >= 1, share(_quietest(times, owners, len(sizes)), sizes), np.nan),
            sizes / np.maximum(days, 1),
        ]
    )
    values[run_sums(times % _DAY != 0, rows) == 0, :-1] = np.nan  # dates alone show no rhythm
    values[sizes < _FEWEST_TIMES] = np.nan
    return values


def _quietest(times: Array, owners: Array, rows: int) -> Array:
    slots = owners.astype(np.int64) * 24 + (times // 3600 % 24).astype(np.int64)
    hours = np.bincount(slots, minlength=24 * rows).reshape(rows, 24)
    fewest: Array = np.sum([np.roll(hours, shift, 1) for shift in range(_NIGHT_HOURS)], 0).min(1)
    return fewest

"""How far apart groups of texts are."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import Column
from sociolect.base.errors import InputError, listed
from sociolect.base.progress import note, task, track
from sociolect.base.threads import in_threads
from sociolect.distance import checks, tree
from sociolect.distance.delta import Delta
from sociolect.distance.groups import Counts, Groups
from sociolect.distance.perplexity import Perplexity
from sociolect.distance.profiles import Profiles
from sociolect.distance.result import Distances, Measure, Stability, position
from sociolect.distance.settings import USUAL_RIVALS, Ngrams, Setting, parse, settle

MEASURES: dict[str, Callable[[Counts, Setting], Measure]] = {
    "cng": Profiles,
    "rank": Profiles,
    "perplexity": Perplexity,
    "delta": Delta,
    "cosine-delta": Delta,
}
SMALL_GROUP = 2000  # characters
_RESAMPLES = (20, 100)
_RESAMPLING_STEPS = 6e9  # some ten seconds of one core
_CLOSEST_PAIRS = 3

GoldRows = list[tuple[str, str, int]]


def distances(
    texts: Column,
    groups: Column,
    *,
    method: str = "cng",
    unit: str | None = None,
    ngrams: Ngrams | None = None,
    top: int | None = None,
    min_count: int | None = None,
    sample: int | None = None,
    bootstrap: int | None = None,
    pairs: Iterable[tuple[str, str]] = (),
    gold: Any = None,
    against: Sequence[str] | bool = False,
    authors: Column | None = None,
    reposts: Column | None = None,
    seed: int = 0,
) -> Distances:
    """The distance between every two groups of texts, with neighbours and a tree.

    ``method`` is "cng", "rank", "perplexity", "delta" or "cosine-delta", over ``ngrams`` (3 or ``(1, 4)``) of
    a ``unit``, "chars" or "words". ``top`` and ``min_count`` limit the n-grams compared. Each method has its
    own defaults. ``sample`` takes at most so many characters from each group.

    ``bootstrap`` is the number of resamples behind the tree's support: by default 100, or fewer where that
    would be slow. With ``authors``, they draw whole authors. ``reposts`` marks texts to leave out.

    ``pairs`` names the pairs whose n-grams the summary shows. ``gold`` holds rows (a, b) or (a, b, within)
    that say who should be whose neighbour. ``against`` lists other settings, such as "cng:words", to check
    the result's stability against; True takes a usual set.

    >>> found = distances(["the cat sat", "the cat sang", "il gatto canta"], ["a", "b", "c"])
    >>> found.nearest("a")[0].name, found.between("a", "b") < found.between("a", "c")
    ('b', True)
    """
    setting = settle(method, unit, ngrams, top, min_count)
    spelled = USUAL_RIVALS if against is True else [against] if isinstance(against, str) else against or ()
    rivals = [rival for rival in dict.fromkeys(map(parse, spelled)) if rival != setting]
    if bootstrap is not None and bootstrap < 0:
        raise InputError(f"The number of resamples must be 0 or more, not {bootstrap}.")
    gold_rows = None if gold is None else checks.gold_rows(gold)
    grouped = Groups.of(texts, groups, authors, reposts, sample, seed)
    names = grouped.names
    if rivals and len(names) < 3:
        raise InputError("A stability check ranks neighbours, so it needs at least three groups.")
    asked = tuple((names[position(names, a)], names[position(names, b)]) for a, b in pairs)
    gold_rows, unknown = _known_pairs(gold_rows, names)

    with task("Measuring distances"):
        measure = MEASURES[setting.method](grouped.count(setting), setting)
        matrix = measure.matrix()
    merges = tree.linkage(matrix)
    resamples = 0 if len(names) < 3 else _affordable(measure) if bootstrap is None else bootstrap
    support, nearest_support = _support(measure, matrix, merges, resamples, seed)
    return Distances(
        names=names,
        matrix=matrix,
        setting=setting,
        texts=np.diff(grouped.posts.rows),
        characters=grouped.characters,
        linkage=merges,
        resamples=resamples,
        support=support,
        nearest_support=nearest_support,
        pairs=asked or _closest(names, matrix),
        gold=tuple(checks.check_gold(gold_rows, names, matrix)),
        stability=_stability(grouped, (setting, *rivals), matrix, gold_rows) if rivals else None,
        warnings=(*grouped.warnings, *_size_warnings(grouped, setting), *unknown),
        measure=measure,
    )


def _known_pairs(rows: GoldRows | None, names: Sequence[str]) -> tuple[GoldRows, list[str]]:
    """The gold pairs of groups that exist, and a warning about the rest."""
    if rows is None:
        return [], []
    absent = {name for row in rows for name in row[:2]} - set(names)
    known = [row for row in rows if absent.isdisjoint(row[:2])]
    if not known:
        raise InputError(
            f"No gold pair names two of the groups. Spell them as the data does: {listed(names)}."
        )
    left_out = f"Left out gold pairs with no texts for {listed(sorted(absent))}: {len(rows) - len(known):,}."
    return known, [left_out] if absent else []


def _size_warnings(grouped: Groups, setting: Setting) -> list[str]:
    sizes, warnings = grouped.characters, []
    if small := [name for name, size in zip(grouped.names, sizes, strict=True) if size < SMALL_GROUP]:
        warnings.append(f"Under {SMALL_GROUP:,} characters, distances are mostly noise: {listed(small)}.")
    if setting.method != "cng" and sizes.max() > 10 * sizes.min():
        warnings.append(
            f"The groups have from {sizes.min():,} to {sizes.max():,} characters, and this method puts small "
            "ones far from all others. Use cng, or take a sample of equal size from each."
        )
    return warnings


def _nearest(matrix: Array, order: Array | None = None) -> Array:
    """Each group's nearest neighbour; of equals, the first in ``order``."""
    order = np.arange(len(matrix)) if order is None else order
    nearest: Array = order[np.where(np.eye(len(matrix), dtype=bool), np.inf, matrix)[:, order].argmin(axis=1)]
    return nearest


def _closest(names: Sequence[str], matrix: Array) -> tuple[tuple[str, str], ...]:
    pairs = {(min(a, b), max(a, b)) for a, b in enumerate(_nearest(matrix).tolist())}
    ranked = sorted(pairs, key=lambda pair: (matrix[pair], pair))
    return tuple((names[a], names[b]) for a, b in ranked[:_CLOSEST_PAIRS])


def _affordable(measure: Measure) -> int:
    """The default number of resamples. It follows the work, not the clock, so that a run can be repeated."""
    count = int(_RESAMPLING_STEPS / (measure.cost + 20 * len(measure.counts) ** 2))
    if count < _RESAMPLES[0]:
        note("Resampling so many groups is slow, so the tree has no support values. --bootstrap N adds them.")
        return 0
    return min(count, _RESAMPLES[1])


def _support(
    measure: Measure, matrix: Array, merges: Array, resamples: int, seed: int
) -> tuple[Array | None, Array | None]:
    """The share of resamples that have each branch, and each group's nearest neighbour."""
    if not resamples:
        return None, None
    branches, nearest = tree.branches(merges), _nearest(matrix)

    def work(number: int) -> tuple[list[bool], Array]:
        rng = np.random.default_rng([seed, number])
        # In a fixed order, a tie would fall the same way each time and pass for a finding.
        again, order = measure.matrix(measure.counts.draw(rng)), rng.permutation(len(matrix))
        found = set(tree.branches(tree.linkage(again, order)))
        advance(1)
        return [branch in found for branch in branches], _nearest(again, order) == nearest

    with task("Resampling", resamples) as advance:
        kept_branches, kept_nearest = zip(*in_threads(work, range(resamples)), strict=True)
    return np.mean(kept_branches, axis=0), np.mean(kept_nearest, axis=0)


def _stability(grouped: Groups, settings: tuple[Setting, ...], matrix: Array, gold: GoldRows) -> Stability:
    rivals = track(settings[1:], "Trying other settings")
    matrices = [matrix, *(MEASURES[rival.method](grouped.count(rival), rival).matrix() for rival in rivals)]
    return Stability(
        settings,
        checks.spearman(matrices),
        tuple(float(np.mean(_nearest(other) == _nearest(matrix))) for other in matrices),
        tuple(checks.agreement(checks.check_gold(gold, grouped.names, other)) for other in matrices),
    )

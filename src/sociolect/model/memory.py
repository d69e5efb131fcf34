"""The memory that training will take, estimated from a sample before anything large is counted."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf, log
from pathlib import Path

import numpy as np
import psutil

from sociolect.base.errors import InputError
from sociolect.base.threads import thread_count
from sociolect.features.posts import Posts
from sociolect.features.views import measures, symbols
from sociolect.learn import gram
from sociolect.learn.bayes import COUNTING
from sociolect.model.dataset import Dataset
from sociolect.model.evidence import extent_of
from sociolect.model.members import suited
from sociolect.model.recipe import Member, Recipe, View
from sociolect.ngrams.lanes import LANES
from sociolect.ngrams.table import DENSE_WEIGHTS
from sociolect.ngrams.vocabulary import Vocabulary

_UNITS = {"m": 1e6, "g": 1e9, "t": 1e12}
_SAMPLE_CHARS = 1 << 20
# Bytes, measured: libraries yet to load; counting, for a character; a row; an entry of a sparse matrix.
_LIBRARIES, _CHAR, _ROW, _ENTRY = 2e8, 20, 200, 8
_MARGIN = 1.1


def limit_of(memory: str | float | None) -> float:
    """Bytes, from a size such as "4GB" or a number of gigabytes. None is all that the machine has.

    >>> limit_of("500 MB"), limit_of(2)
    (500000000.0, 2000000000.0)
    """
    if memory is None:
        container = Path("/sys/fs/cgroup/memory.max")
        most = container.read_text().strip() if container.is_file() else ""
        return min(float(psutil.virtual_memory().total), float(most) if most.isdecimal() else inf)
    if not (size := re.fullmatch(r"(\d*\.?\d+) ?(?:([mgt])i?b?)?", str(memory).strip().lower())):
        raise InputError(f"The memory must be a size such as 4GB or 500MB, not {memory!r}.")
    return float(size[1]) * _UNITS[size[2] or "g"]


def reading_guard(limit: float) -> Callable[[int], None]:
    """A function to call with the bytes of each piece read. It stops what could never be trained on."""
    read = 0

    def guard(size: int) -> None:
        nonlocal read
        read += size
        if (least := _in_use() + read * _CHAR / 3) > limit:  # a character may take 3 bytes
            raise _refusal(f"over {least / 1e9:.1f} GB for the rows read so far", limit)

    return guard


def fits_at_once(targets: list[Dataset], recipe: Recipe, limit: float) -> int:
    """How many folds can be fitted side by side within ``limit`` bytes; an error if not even one."""
    chars, classes = sum(map(len, targets[0].posts.texts)), sum(len(data.labels) for data in targets)
    if _in_use() + _LIBRARIES + chars * thread_count() * (500 + 50 * classes) < limit:
        return thread_count()
    peak = estimate(targets, recipe)
    if not (fitting := [jobs for jobs in range(1, thread_count() + 1) if peak(jobs) <= limit]):
        raise _refusal(f"about {peak(1) / 1e9:.1f} GB", limit)
    return fitting[-1]


def estimate(targets: list[Dataset], recipe: Recipe) -> Callable[[int], float]:
    """The peak bytes of this process, for a number of folds fitted side by side."""
    posts, classes = targets[0].posts, max(len(data.labels) for data in targets)
    chars = sum(map(len, posts.texts)) + len(posts.texts)
    picked = np.random.default_rng(0).permutation(len(posts))[: len(posts) * _SAMPLE_CHARS // chars + 2]
    sample = replace(posts.take(picked), settings=recipe.text)
    sample = replace(sample, settings=sample.settled())
    recipe = suited(recipe, extent_of(sample), np.arange(len(sample)), targets[0].unit)
    scale = chars / (sum(map(len, sample.texts)) + len(sample.texts))
    sizes = {name: _size(sample, view, scale) for name, view in recipe.views.items()}
    members = [
        (member, sum((sizes[view] for view in member.views), _Size(0, 0))) for member in recipe.members
    ]

    counts = sum(_ENTRY * size.entries + 40 * size.features for size in sizes.values())
    held = _in_use() + _LIBRARIES + counts + _ROW * len(posts.texts)
    tables = sum(4 * min(size.features * classes, DENSE_WEIGHTS) for _, size in members)
    scores = 12 * len(posts) / recipe.blend.folds * classes * (len(members) + 2)
    job = tables + max(_working(member, size, len(posts), classes) for member, size in members)
    job += 30 * sum(size.features for size in sizes.values())
    stored = tables * len(targets)
    return lambda jobs: _MARGIN * (held + max(_CHAR * chars, stored + max(jobs * job, scores, stored)))


@dataclass(frozen=True)
class _Size:
    """Of a matrix of counts."""

    entries: float
    features: float

    def __add__(self, other: _Size) -> _Size:
        return _Size(self.entries + other.entries, self.features + other.features)


def _size(sample: Posts, view: View, scale: float) -> _Size:
    """Entries grow with the text. Features grow as a power of it, which half of the sample tells."""
    if view.measure:
        values = measures(sample, view.measure).values
        return _Size(values.size * scale, values.shape[1])
    read, ngrams = symbols(sample, view.stream), (view.ngrams[0], view.ngrams[1])
    counts = Vocabulary.learn(read.source, ngrams, rows=None if read.per_row else sample.rows)[1]
    half, whole = (
        np.bincount(some.indices, minlength=counts.width)
        for some in (counts.span(0, len(counts) // 2), counts)
    )
    least = max(view.min_df, view.min_count)
    few, many = (np.count_nonzero(rows >= least) + 1 for rows in (half, whole))
    # Of the entries that are cut in the sample, a larger corpus keeps more and more.
    cut = whole[whole < least].sum()
    entries = (len(counts.data) - cut / scale**0.25) * scale
    return _Size(entries, min(many * scale ** min(0.85 * log(many / few, 2), 1), entries / max(least, 1) + 1))


def _working(member: Member, size: _Size, rows: int, classes: int) -> float:
    """The bytes that one member needs while it is fitted."""
    if member.learner in COUNTING:
        return 3 * _ENTRY * min(size.entries, size.features * classes)
    if gram.suits_sizes(rows, size.entries / rows):
        return 4 * rows**2 + 4 * min(gram.DENSE_CELLS, 7 * size.entries) + 4 * size.entries
    return _ENTRY * size.entries + 8 * LANES * (size.features + 4 * rows) + 8 * rows * classes


def _in_use() -> float:
    return float(psutil.Process().memory_info().rss)


def _refusal(need: str, limit: float) -> InputError:
    return InputError(
        f"Training would need {need}, and the limit is {limit / 1e9:.3g} GB. Raise --memory, train on fewer "
        "rows (see `sociolect corpus --help`), or use a recipe with shorter ngrams or a higher min_df."
    )

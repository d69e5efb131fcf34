"""Evidence where a score is no sum: hide one word or measure at a time, and see how far the score falls."""

from dataclasses import replace

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.features.posts import Posts
from sociolect.model.explain_places import Placed, Words, counts_of, place
from sociolect.model.explain_sums import Shares, Toward
from sociolect.model.scoring import Sum
from sociolect.ngrams.sparse import Sparse
from sociolect.text.streams import Stream

# Each thing hidden costs one scoring of the row, so a long row has only its commonest words tried.
_SYMBOLS, _FEWEST, _MOST = 2_000_000, 24, 300
_SYMBOLS_AT_ONCE = 500_000


def add_occlusion(toward: Toward, posts: Posts, shares: Shares, effort: int = _SYMBOLS) -> None:
    """Add to ``shares`` the evidence of the part of the score that ``toward.terms`` leave out, for one row.

    A hidden word takes every n-gram that touches it along. A hidden measure counts as average.
    ``effort`` is about how many symbols may be scored in all.
    """
    scoring, readers = toward.classifier.scoring, toward.classifier.readers
    if isinstance(scoring, Sum):
        scoring = replace(scoring, terms=())
    counts = {view: counts_of(posts, readers[view]) for view in sorted(scoring.views)}
    placed = {view: found for view in counts if (found := place(posts, readers[view])) is not None}
    whole = scoring.scores(counts)[0] @ toward.direction
    size = 1 + max([len(view.states) for view in placed.values()] + [len(c.data) for c in counts.values()])
    most = min(max(effort // size, _FEWEST), _MOST)

    def batches(things: Array) -> list[Array]:
        step = max(_SYMBOLS_AT_ONCE // size, 1)
        return [things[start : start + step] for start in range(0, len(things), step)]

    def falls(changed: dict[str, Sparse], copies: int) -> Array:
        same = {
            view: own.take(np.zeros(copies, np.int64)) for view, own in counts.items() if view not in changed
        }
        fallen: Array = whole - scoring.scores(same | changed) @ toward.direction
        return fallen

    for quoted in {view.quoted for view in placed.values()}:
        numbers = Words.of(posts, quoted).distinct[1]
        uses = np.bincount(numbers, minlength=1)
        effects = np.zeros(len(uses))
        for some in batches(np.argsort(-uses[1:], kind="stable")[:most] + 1):
            changed = {n: _without_words(v, numbers, some) for n, v in placed.items() if v.quoted == quoted}
            effects[some] = falls(changed, len(some)) / uses[some]
        shares.add_words(quoted, effects[numbers])
    for view in sorted(counts.keys() - placed.keys()):
        own, measured = counts[view], readers[view].vocabulary is None
        effects = np.zeros(len(own.data))
        for some in batches(
            np.arange(len(effects)) if measured else np.argsort(-own.data, kind="stable")[:most]
        ):
            effects[some] = falls({view: _without_entries(own, some, measured)}, len(some))
        shares.add_entries(view, effects)


def _without_words(view: Placed, numbers: Array, hidden: Array) -> Sparse:
    """One row of counts for each of the distinct words ``hidden``."""
    number_at = numbers.take(view.homes, mode="clip") * view.solid
    symbols = np.where(number_at == hidden[:, None], np.uint32(0), view.stream.symbols)
    return view.vocabulary.count(Stream(symbols.ravel(), np.arange(len(hidden) + 1) * len(number_at)))


def _without_entries(row: Sparse, hidden: Array, measured: bool) -> Sparse:
    """One copy of ``row`` for each of its entries ``hidden``."""
    copies = row.take(np.zeros(len(hidden), np.int64))
    gone = (np.arange(len(row.data)) == hidden[:, None]).ravel()
    if measured:
        return copies.with_data(np.where(gone, np.float32("nan"), copies.data))
    return Sparse(
        offsets_of(np.diff(copies.indptr) - 1), copies.indices[~gone], copies.data[~gone], row.width
    )

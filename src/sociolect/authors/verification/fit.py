"""Whether a case is of the background's kind.

Two news stories among chat messages resemble each other more than any impostor, whoever wrote them.
"""

import numpy as np

from sociolect.base.arrays import Array
from sociolect.ngrams.sparse import Sparse

# The strangeness of an unusual text, and of one that rules out an answer. An unusual known text is the
# greater danger: only with it can a shared genre pass for a shared author.
UNUSUAL, FOREIGN = {"known": 1.5, "questioned": 2.5}, {"known": 2.5, "questioned": 4.0}
# About one background author in ten is unusual too, so that much is all that being unusual can prove.
UNUSUAL_LOG10_RATIO = 1.0
_NEAREST = 3


def strangeness(similarity: Array, counts: Sparse, writers: Array) -> Array:
    """How far each row lies from the first rows, which are by the impostors ``writers``.

    It is the mean of two signs, each in robust standard deviations: no impostor is near, and common n-grams
    have unusual counts.
    """
    peers, others = len(writers), similarity.copy()
    others[np.arange(peers), writers] = -np.inf
    nearest = np.sort(others, axis=1)[:, -_NEAREST:].mean(axis=1)
    common = np.bincount(counts.span(0, peers).indices, minlength=counts.width) > peers / 2
    roots = np.sqrt(counts.columns(common).to_dense())
    scores = (roots - roots[:peers].mean(axis=0)) / (roots[:peers].std(axis=0) + 0.1)
    signs: Array = (_robust(-nearest, peers) + _robust(np.linalg.norm(scores, axis=1), peers)) / 2
    return signs


def _robust(values: Array, peers: int) -> Array:
    gaps = values - np.median(values[:peers])
    scores: Array = gaps / max(1.4826 * np.median(np.abs(gaps[:peers])), 1e-9)
    return scores

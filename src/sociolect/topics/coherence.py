"""How well a topic's top words go together, from the documents that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sociolect.topics.words import presence

_EPSILON = 1e-12  # small, as Stevens et al. 2012 advise


@dataclass(frozen=True)
class Coherence:
    """Means over pairs of top words; higher is better. NaN where fewer than two of the words occur."""

    umass: float
    uci: float
    npmi: float

    @classmethod
    def mean(cls, each: Sequence[Coherence]) -> Coherence:
        known = [(one.umass, one.uci, one.npmi) for one in each if not np.isnan(one.npmi)]
        return cls(*np.mean(known or [(np.nan, np.nan, np.nan)], axis=0).tolist())


def coherences(topics: Sequence[Sequence[str]], documents: Sequence[Sequence[str]]) -> list[Coherence]:
    """The coherence of each list of top words. Words that no document has are passed over.

    >>> found = coherences([["tea", "milk"]], [["tea", "milk"], ["rain"]])[0]
    >>> round(found.umass, 3), round(found.uci, 3), round(found.npmi, 3)
    (0.0, 0.693, 1.0)
    """
    column = {word: index for index, word in enumerate(dict.fromkeys(chain.from_iterable(topics)))}
    marks = presence(documents, list(column)).astype(np.float64)
    together = (marks.T @ marks).toarray() / max(len(documents), 1)
    alone = together.diagonal()
    found = []
    for words in topics:
        seen = np.array([column[word] for word in words if alone[column[word]]], np.int64)
        if len(seen) < 2:
            found.append(Coherence(np.nan, np.nan, np.nan))
            continue
        seen = seen[np.argsort(-alone[seen], kind="stable")]  # UMass conditions on the commoner word
        common, rare = (seen[side] for side in np.triu_indices(len(seen), 1))
        both = np.log(together[common, rare] + _EPSILON)
        pmi = both - np.log(alone[common] * alone[rare])
        npmi = np.where(together[common, rare] < 1, pmi / -both, 1)
        found.append(
            Coherence(float((both - np.log(alone[common])).mean()), float(pmi.mean()), float(npmi.mean()))
        )
    return found

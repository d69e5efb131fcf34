"""Score a view without counting it, where the score is linear in raw counts up to the norm "root"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts
from sociolect.features.views import symbols
from sociolect.model.recipe import View
from sociolect.model.scoring import Reader, Stack, Sum, Term
from sociolect.ngrams.vocabulary import Vocabulary

_MOST_WEIGHTS = 1 << 25  # a second copy of a larger table costs more than it saves


@bare_kernel
def _add_terms(sums: Array, rooted: Array, scores: Array) -> None:
    classes = scores.shape[1]
    for row in range(len(scores)):
        for term in range(len(rooted)):
            used = 1 + term * (classes + 1)
            scale = 1 / sqrt(sums[row, used]) if rooted[term] and sums[row, used] > 0 else 1.0
            for k in range(classes):
                scores[row, k] += scale * sums[row, used + 1 + k]


@dataclass(frozen=True)
class Direct:
    """All terms of one view, as one vector to add per symbol."""

    view: View
    vocabulary: Vocabulary
    summed: Array  # columns: the known n-grams, then for each term its used n-grams and its classes
    rooted: Array  # bool for each term

    @classmethod
    def of(cls, view: View, vocabulary: Vocabulary, terms: Sequence[Term]) -> Direct:
        blocks = [np.ones((len(vocabulary), 1), np.float32)]
        for term in terms:
            scales = term.weighting.weights[:, None]
            weights = term.table.rows(slice(None))
            weights *= scales
            blocks += [scales != 0, weights]
        rooted = np.array([term.weighting.norm == "root" for term in terms], bool)
        return cls(view, vocabulary, vocabulary.summed(blocks), rooted)

    def add(self, posts: Posts, scores: Array) -> Array:
        """Add this view's part to ``scores``; return how many known n-grams each row has."""
        read = symbols(posts, self.view.stream)
        sums = self.vocabulary.add_up(self.summed, read.source, None if read.per_row else posts.rows)
        _add_terms(sums, self.rooted, scores)
        return sums[:, 0]


def shortcuts(scoring: Sum | Stack, readers: Mapping[str, Reader]) -> tuple[dict[str, Direct], Sum | Stack]:
    """The views that need no counts, and what is left of ``scoring`` without them."""
    if isinstance(scoring, Stack):
        return {}, scoring
    direct, classes = {}, len(scoring.bias)
    for name, reader in readers.items():
        terms = [term for term in scoring.terms if term.view == name]
        if (
            reader.vocabulary is not None
            and len(reader.vocabulary) * len(terms) * classes <= _MOST_WEIGHTS
            and all(
                term.weighting.local == "tf" and term.weighting.norm in ("none", "root") for term in terms
            )
            and not any(name in other.views for other in scoring.others)
        ):
            direct[name] = Direct.of(reader.view, reader.vocabulary, terms)
    return direct, replace(scoring, terms=tuple(term for term in scoring.terms if term.view not in direct))

"""Score a view without counting it, where the score is linear in raw counts up to the norm "root"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.features.posts import Posts
from sociolect.features.views import symbols
from sociolect.model.recipe import View
from sociolect.model.scoring import Reader, Stack, Sum, Term
from sociolect.ngrams.vocabulary import Vocabulary

_MOST_WEIGHTS = 1 << 25  # a second copy of a larger table costs more than it saves


@dataclass(frozen=True)
class Direct:
    """All terms of one view, as one vector to add per symbol."""

    view: View
    vocabulary: Vocabulary
    summed: Array  # columns: the known n-grams, then for each term its used n-grams and its classes
    rooted: tuple[bool, ...]  # for each term
    classes: int

    @classmethod
    def of(cls, view: View, vocabulary: Vocabulary, terms: Sequence[Term], classes: int) -> "Direct":
        blocks = [np.ones((len(vocabulary), 1), np.float32)]
        for term in terms:
            scales = term.weighting.weights[:, None]
            weights = term.table.rows(slice(None))
            weights *= scales
            blocks += [scales != 0, weights]
        rooted = tuple(term.weighting.norm == "root" for term in terms)
        return cls(view, vocabulary, vocabulary.summed(blocks), rooted, classes)

    def add(self, posts: Posts, scores: Array) -> Array:
        """Add this view's part to ``scores``; return how many known n-grams each row has."""
        read = symbols(posts, self.view.stream)
        sums = self.vocabulary.add_up(self.summed, read.source, None if read.per_row else posts.rows)
        for term, rooted in enumerate(self.rooted):
            first = 2 + term * (self.classes + 1)
            own = sums[:, first : first + self.classes]
            scores += own / np.sqrt(np.maximum(sums[:, first - 1 : first], 1)) if rooted else own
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
            direct[name] = Direct.of(reader.view, reader.vocabulary, terms, classes)
    return direct, replace(scoring, terms=tuple(term for term in scoring.terms if term.view not in direct))

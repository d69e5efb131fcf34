"""Five measures of how varied a row's words, or any other counted things, are (Kosmajac 2020, 3.4)."""

import numpy as np

from sociolect.base.arrays import Array, owners_of
from sociolect.features.posts import Posts
from sociolect.features.views import Measures
from sociolect.ngrams.lexicon import Lexicon
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.scanner import WORD

NAMES = ("yule_k", "shannon_h", "simpson_d", "honore_r", "sichel_s")


def diversity(counts: Sparse) -> Array:
    """(rows, NAMES) from the count of each type in each row.

    An empty row is all NaN, and so is Honoré's R where every type occurs once. Simpson's D is the
    reciprocal form, and Sichel's S divides by the number of types.

    >>> diversity(Sparse.of(np.array([[2, 1, 1]]))).round(2).tolist()
    [[1250.0, 1.04, 2.67, 415.89, 0.33]]
    """
    m, owners = counts.data.astype(np.float64), owners_of(counts.indptr)
    n, types, once, twice, squares, m_log_m = (
        np.bincount(owners, values, len(counts)).astype(np.float64)
        for values in (m, m > 0, m == 1, m == 2, m * m, m * np.log(np.maximum(m, 1)))
    )
    n[n == 0] = types[types == 0] = np.nan
    yule = 1e4 * (squares - n) / n**2
    shannon = (n * np.log(n) - m_log_m) / n
    honore = 100 * np.log(n) / (1 - np.where(once < types, once, np.nan) / types)
    return np.column_stack([yule, shannon, n**2 / squares, honore, twice / types])


def word_diversity(posts: Posts) -> Measures:
    """The five measures over the author's own words, without numbers, links, mentions and hashtags."""
    scanned = posts.scanned()
    _, stream = Lexicon.learn(scanned.tokens.where(scanned.kinds == WORD))
    return Measures(NAMES, diversity(Vocabulary.learn(stream, (1, 1), rows=posts.rows)[1]))

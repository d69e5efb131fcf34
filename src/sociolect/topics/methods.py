"""The ways to find topics, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sociolect.topics import baselines, gtc, sentences
from sociolect.topics.coder import Coder
from sociolect.topics.pieces import Answers, Pieces
from sociolect.topics.settings import Settings


@dataclass(frozen=True)
class Method:
    description: str
    read: Callable[[Answers, Settings], Pieces]
    learner: Callable[[Pieces, Settings], Callable[[int], Coder]]  # gives what fits any number of topics
    most_pieces: int = 50_000  # to learn from; all are coded
    uses_vectors: bool = False


METHODS = {
    "sentences": Method(
        "Each clause became a sentence vector. The vectors were clustered in several ways, and the clearest "
        "clustering was kept. A classifier trained on the core of each cluster then coded every clause.",
        sentences.read,
        sentences.learner,
        most_pieces=20_000,
        uses_vectors=True,
    ),
    "gtc": Method(
        "Phrases of up to three words were picked by their parts of speech, placed at the centroid of their "
        "word vectors, and clustered (Kosmajac 2020).",
        gtc.read,
        gtc.learner,
        most_pieces=10_000,
        uses_vectors=True,
    ),
    "lda": Method(
        "Topics come from latent Dirichlet allocation (Blei et al. 2003).",
        baselines.read,
        partial(baselines.learner, baselines.lda),
    ),
    "btm": Method(
        "Topics come from the biterm topic model (Yan et al. 2013).",
        baselines.read,
        partial(baselines.learner, baselines.btm),
    ),
    "wntm": Method(
        "Topics come from the word network topic model (Zuo et al. 2016).",
        baselines.read,
        partial(baselines.learner, baselines.wntm),
    ),
}

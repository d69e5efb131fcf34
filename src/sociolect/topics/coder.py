"""What every method learns, and how it gives answers their topics.

Finding topics and applying a codebook both end here, so a codebook codes its own wave exactly as before.
"""

from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.text.encode import unit_rows
from sociolect.topics.pieces import Pieces, sums_by
from sociolect.topics.words import presence

NONE = -1


@dataclass(frozen=True)
class Coding:
    """The topics of each answer."""

    scores: Array  # (answers, topics)
    mentions: Array  # (answers, topics), bool
    pieces: Array  # each piece's topic, or NONE

    @property
    def main(self) -> Array:
        """The best of each answer's topics, or NONE."""
        best = np.where(self.mentions, self.scores, -np.inf).argmax(axis=1)
        return np.where(self.mentions.any(axis=1), best, NONE)

    def merged(self, targets: Array) -> Coding:
        """With topic t counted as ``targets[t]``, or dropped where that is NONE."""
        members = [targets == target for target in range(targets.max() + 1)]
        scores = np.where(self.mentions, self.scores, -np.inf)
        return Coding(
            np.column_stack([scores[:, own].max(axis=1) for own in members]),
            np.column_stack([self.mentions[:, own].any(axis=1) for own in members]),
            np.append(targets, NONE)[self.pieces],
        )


@dataclass(frozen=True)
class Coder:
    """A linear score per topic: the cosine with its centroid, plus the weights of a piece's terms."""

    centre: Array  # (dimensions,), taken from every vector first
    centroids: Array  # (topics, dimensions)
    terms: list[str]
    weights: Array  # (terms, topics)
    mention: float  # the score from which a piece adds its topic to the answer's main one
    floor: float  # an answer has no topic if none of its pieces scores above this

    def __len__(self) -> int:
        return len(self.centroids)

    def score(self, pieces: Pieces) -> Array:
        """(pieces, topics)."""
        near = unit_rows(pieces.vectors - self.centre) @ self.centroids.T
        scores: Array = near + presence(pieces.terms, self.terms) @ self.weights / pieces.sizes[:, None]
        return scores

    def code(self, pieces: Pieces, answers: int, always: bool = False) -> Coding:
        """The topics of ``answers`` answers, from their pieces. ``always`` lifts the floor."""
        scores = self.score(pieces)
        topic, best = scores.argmax(axis=1), scores.max(axis=1)
        fits = always | (best > self.floor)
        pooling = sums_by(pieces.answers, answers, pieces.sizes)
        pooled = pooling @ scores / np.maximum(pooling @ np.ones((len(pieces), 1), np.float32), 1e-9)
        # The main topic must be some piece's own: the mean of a list may lie nearest to none of its items.
        offered = np.zeros(pooled.shape, bool)
        offered[pieces.answers[fits], topic[fits]] = True
        main = Coding(pooled, offered, topic).main
        counted = fits & ((best >= self.mention) | (topic == main[pieces.answers]))
        mentions = np.zeros_like(offered)
        mentions[pieces.answers[counted], topic[counted]] = True
        return Coding(pooled, mentions, np.where(counted, topic, NONE))

    def take(self, topics: Array) -> Coder:
        """Only these topics, in this order."""
        return replace(self, centroids=self.centroids[topics], weights=self.weights[:, topics])

    def rounded(self) -> Coder:
        """At the precision that a codebook stores, and without the terms that no topic weighs."""
        centre, centroids = (
            part.astype(np.float16).astype(np.float32) for part in (self.centre, self.centroids)
        )
        weights = self.weights.astype(np.float64).round(3).astype(np.float32)
        used = sorted(np.flatnonzero(weights.any(axis=1)), key=self.terms.__getitem__)
        return Coder(
            centre, centroids, [self.terms[row] for row in used], weights[used], self.mention, self.floor
        )

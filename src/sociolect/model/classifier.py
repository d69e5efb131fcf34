"""One target's fitted model: scores, calibrated probabilities and the choice of a label."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, run_sums
from sociolect.features.posts import Posts
from sociolect.learn.blend import Calibration, softmax
from sociolect.learn.novelty import Novelty
from sociolect.model.direct import Direct, shortcuts
from sociolect.model.evidence import NOVEL, UNLIKE, Extent, Gate, extent_of, known_share, trust
from sociolect.model.labels import Labels
from sociolect.model.scoring import Reader, Stack, Sum
from sociolect.ngrams.sparse import Sparse


@dataclass(frozen=True)
class Scored:
    """Rows before calibration."""

    scores: Array  # (rows, classes), or (members, rows, classes) before the blend
    amounts: Array
    shares: Array  # of known n-grams
    notes: Array  # codes of ``evidence.NOTES``

    @classmethod
    def joined(cls, parts: list[Scored]) -> Scored:
        rest = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("amounts", "shares", "notes")
        )
        return cls(np.concatenate([part.scores for part in parts], axis=-2), *rest)

    def take(self, rows: Array) -> Scored:
        return Scored(self.scores[..., rows, :], self.amounts[rows], self.shares[rows], self.notes[rows])


@dataclass(frozen=True)
class Decision:
    """From scores to probabilities and a class."""

    calibration: Calibration
    prior: Array
    usual: float  # nearly all held-out rows have this share of known n-grams
    doubt: float  # the prior's share in every answer: n held-out rows cannot show odds beyond n to 1
    by_score: bool = False  # a lone learner's own choice stands, as in the system that it reproduces
    gains: Array | None = None  # for sets of labels: what choosing a class earns if another is true
    novelty: Novelty | None = None

    def probabilities(self, scored: Scored, open_set: bool = False) -> tuple[Array, Array]:
        """(rows, classes), and each row's note. A row with a note gets the prior."""
        logits = self.calibration.logits(scored.scores, scored.amounts)
        if not (open_set or np.count_nonzero(scored.notes) or np.count_nonzero(scored.shares <= self.usual)):
            return self._tempered(logits), scored.notes
        trusted = trust(scored.shares, self.usual)
        notes = np.where((scored.notes == 0) & (trusted == 0), UNLIKE, scored.notes)
        if open_set and self.novelty is not None:
            novel = self.novelty.rejects(scored.scores, logits, scored.amounts) | (trusted < 0.5)
            notes = np.where((notes == 0) & novel, NOVEL, notes)
        if len(doubted := np.flatnonzero((trusted < 1) | (notes > 0))):
            share = (trusted * (notes == 0))[doubted, None] ** 2
            logits[doubted] = share * logits[doubted] + (1 - share) * np.log(self.prior + 1e-300)
        return self._tempered(logits), notes

    def _tempered(self, logits: Array) -> Array:
        probabilities: Array = softmax(logits) * (1 - self.doubt) + self.prior * self.doubt
        return probabilities

    def merits(self, scores: Array, probabilities: Array) -> Array:
        """(rows, classes): the class with the most is chosen."""
        if self.gains is not None:
            merits: Array = probabilities @ self.gains
            return merits
        return scores if self.by_score else probabilities


@dataclass(frozen=True)
class Classifier:
    target: str
    labels: Labels
    readers: dict[str, Reader]
    scoring: Sum | Stack
    gate: Gate
    decision: Decision
    counts: dict[str, Sparse] = field(default_factory=dict)  # by view, a row per class: for adaptation
    card: dict[str, Any] = field(default_factory=dict)  # plain values: the data, and the held-out estimate

    @cached_property
    def _shortcuts(self) -> tuple[dict[str, Direct], Sum | Stack]:
        return shortcuts(self.scoring, self.readers)

    def score(self, posts: Posts) -> Scored:
        """``posts`` must carry the recipe's text settings."""
        (direct, rest), gate = self._shortcuts, self.gate
        counts = {
            name: posts.once((Sparse, id(reader)), lambda reader=reader: reader.count(posts))  # type: ignore[misc]
            for name, reader in self.readers.items()
            if name not in direct
        }
        if isinstance(rest, Sum) and not counts:
            scores = rest.bias[None].repeat(len(posts), axis=0)
        else:
            scores = rest.scores(counts)
        found = {name: view.add(posts, scores) for name, view in direct.items()}
        extent = extent_of(posts, gate.alphabet)
        if gate.probe not in found:
            return scored(scores, counts, extent, gate, self.readers)
        shares = known_share(self.readers[gate.probe], found[gate.probe], extent)
        return Scored(scores, gate.amounts(extent), shares, gate.notes(extent))


def scored(
    scores: Array,
    counts: Mapping[str, Sparse],
    extent: Extent,
    gate: Gate,
    readers: Mapping[str, Reader],
    known: Array | None = None,
) -> Scored:
    """``scores`` with their evidence. ``known`` marks the probe's columns on the training side."""
    shares = np.ones(len(extent.posts))
    if gate.probe:
        probe = counts[gate.probe]
        found = run_sums(probe.data if known is None else probe.data * known[probe.indices], probe.indptr)
        shares = known_share(readers[gate.probe], found, extent)
    return Scored(scores, gate.amounts(extent), shares, gate.notes(extent))

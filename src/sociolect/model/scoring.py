"""Fitted views and learners: from posts to a score for each class."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.features.posts import Posts
from sociolect.features.views import measures, symbols
from sociolect.features.weighting import Weighting, every_entry, side_by_side
from sociolect.learn.learners import Scorer
from sociolect.model.recipe import View
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.table import Table
from sociolect.ngrams.vocabulary import Vocabulary

STACKED = "scores"  # the view that a stacker reads


@dataclass(frozen=True)
class Reader:
    """A view with its columns settled: a vocabulary of n-grams, or the names of measures."""

    view: View
    vocabulary: Vocabulary | None = None
    names: tuple[str, ...] = ()

    def count(self, posts: Posts) -> Sparse:
        if self.vocabulary is None:
            return every_entry(measures(posts, self.view.measure).values)
        read = symbols(posts, self.view.stream)
        return self.vocabulary.count(read.source, None if read.per_row else posts.rows)


@dataclass(frozen=True)
class Term:
    """The part of a score that is linear in one view's features."""

    view: str
    weighting: Weighting
    table: Table


@dataclass(frozen=True)
class Opaque:
    """A learner whose score is no sum over features."""

    views: tuple[str, ...]
    weightings: tuple[Weighting, ...]
    scorer: Scorer
    weight: float = 1.0


@dataclass(frozen=True)
class Sum:
    """One member, or a weighted blend of members."""

    terms: tuple[Term, ...]
    others: tuple[Opaque, ...]
    bias: Array

    @classmethod
    def blended(cls, members: Iterable[Sum], weights: Iterable[float]) -> Sum:
        """Terms that read the same features become one, so a blend scores as fast as one member."""
        terms: list[Term] = []
        others: list[Opaque] = []
        biases = []
        for member, weight in zip(members, weights, strict=True):
            biases.append(member.bias * weight)
            others += [replace(other, weight=other.weight * weight) for other in member.others if weight]
            for term in member.terms if weight else ():
                term = _on_raw_counts(replace(term, table=term.table.times(weight)))
                twins = (t.view == term.view and t.weighting.same_as(term.weighting) for t in terms)
                if (twin := next((place for place, same in enumerate(twins) if same), None)) is None:
                    terms.append(term)
                else:
                    terms[twin] = replace(term, table=terms[twin].table.plus(term.table))
        return cls(tuple(terms), tuple(others), np.sum(biases, axis=0).astype(np.float32))

    @property
    def views(self) -> set[str]:
        return {term.view for term in self.terms} | {view for other in self.others for view in other.views}

    def scores(self, counts: Mapping[str, Sparse]) -> Array:
        """(rows, classes)."""
        total = np.tile(self.bias.astype(np.float32), (len(next(iter(counts.values()))), 1))
        for term in self.terms:
            total += term.table.dot(*term.weighting.weigh(counts[term.view]))
        for other in self.others:
            parts = [how.apply(counts[view]) for view, how in zip(other.views, other.weightings, strict=True)]
            total += other.weight * other.scorer.scores(side_by_side(parts))
        return total


@dataclass(frozen=True)
class Stack:
    """A learner on the scores of members."""

    members: tuple[Sum, ...]
    stacker: Sum

    @property
    def views(self) -> set[str]:
        return {view for member in self.members for view in member.views}

    def scores(self, counts: Mapping[str, Sparse]) -> Array:
        return self.stacker.scores(stacked(np.stack([member.scores(counts) for member in self.members])))


def stacked(scores: Array) -> dict[str, Sparse]:
    """(members, rows, classes) scores as the view that a stacker reads."""
    return {STACKED: every_entry(np.hstack(list(scores - scores.mean(axis=2, keepdims=True))))}


def _on_raw_counts(term: Term) -> Term:
    """Where a norm does not depend on the global weights, they move into the table."""
    how = term.weighting
    if how.norm == "l2" or how.moments is not None or not isinstance(term.table.weights, np.ndarray):
        return term
    used = (how.weights != 0).astype(np.float32)
    table = Table.of(
        [term.table.rows(np.arange(len(used))) * how.weights[:, None]], len(used), len(term.table.base)
    )
    return Term(term.view, replace(how, weights=used), table)

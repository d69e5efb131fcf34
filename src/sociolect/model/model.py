"""A trained model: one classifier per target, and the answers that they give together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.errors import InputError, choose, listed
from sociolect.base.threads import in_threads
from sociolect.features.posts import Posts
from sociolect.model.classifier import Classifier, Scored
from sociolect.model.evidence import NOTES
from sociolect.model.labels import Labels
from sociolect.model.recipe import Recipe

_JOB_CHARS = 1 << 18


@dataclass(frozen=True)
class Asking:
    """How a prediction is asked for."""

    only: tuple[str, ...] = ()  # the labels that can occur
    open_set: bool = False
    adapt: bool = False
    always_label: bool = False


@dataclass(frozen=True)
class Answers:
    """One target's answers for some rows."""

    labels: Labels
    probabilities: Array  # (rows, classes)
    chosen: Array  # a class, or -1
    codes: Array  # of ``evidence.NOTES``
    amounts: Array

    @property
    def predictions(self) -> list[Any]:
        classes = [*self.labels.classes, None]
        return [classes[chosen] for chosen in self.chosen.tolist()]

    def one(self, row: int) -> tuple[Any, float, str | None]:
        """A row's prediction, its probability and its note."""
        chosen, note = self.chosen[row], NOTES[self.codes[row]]
        if chosen < 0:
            return None, np.nan, note
        return self.labels.classes[chosen], float(self.probabilities[row, chosen]), note

    @property
    def probability(self) -> Array:
        """Of each prediction; NaN where there is none."""
        return np.where(
            self.chosen >= 0, self.probabilities[np.arange(len(self.chosen)), self.chosen], np.nan
        )

    @property
    def notes(self) -> list[str | None]:
        return [NOTES[code] for code in self.codes.tolist()]


@dataclass(frozen=True)
class Coarser:
    """A target that follows from a finer one, as a family does from a language."""

    target: str
    source: str
    labels: Labels
    of_class: Array  # for each class of the source, the class here

    def summed(self, probabilities: Array) -> Array:
        summed: Array = np.minimum(probabilities @ np.eye(len(self.labels))[self.of_class], 1)
        return summed


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    unit: str  # "text" or "author"
    targets: tuple[str, ...]
    classifiers: tuple[Classifier, ...]
    coarser: tuple[Coarser, ...] = ()

    def classifier(self, target: str | None = None) -> Classifier:
        """The classifier behind ``target``, by default the first."""
        sources = {c.target: c for c in self.classifiers}
        sources |= {coarse.target: sources[coarse.source] for coarse in self.coarser}
        return choose(sources, target or self.classifiers[0].target, "target")

    def labels(self, target: str) -> Labels:
        return next(part.labels for part in self._parts if part.target == target)

    @property
    def _parts(self) -> tuple[Classifier | Coarser, ...]:
        return (*self.classifiers, *self.coarser)

    def reading(self, posts: Posts) -> Posts:
        """``posts`` as this model reads them."""
        return replace(posts, settings=self.recipe.text)

    def answers(self, posts: Posts, asking: Asking = Asking()) -> dict[str, Answers]:
        """The answers for each target. Those for nested targets agree with each other."""
        posts = self.reading(posts)
        answers: dict[str, Answers] = {}
        allowed = self._allowed(asking.only) if asking.only else {}
        for classifier, scored in zip(self.classifiers, self._scores(posts), strict=True):
            answers |= self._answers(classifier, posts, scored, allowed.get(classifier.target), asking)
        return {target: answers[target] for target in self.targets}

    def _scores(self, posts: Posts) -> Sequence[Scored]:
        """Each classifier's scores, a cache-sized piece at a time."""

        def score(some: Posts) -> list[Scored]:
            return [classifier.score(some) for classifier in self.classifiers]

        if len(posts) <= 1:
            return score(posts)
        ends = offsets_of(np.fromiter(map(len, posts.texts), np.int64, len(posts.texts)) + 16)
        jobs = stretches(ends[posts.rows], _JOB_CHARS)
        parts = in_threads(lambda job: score(_span(posts, *job)), jobs)
        return [Scored.joined(list(own)) for own in zip(*parts, strict=True)]

    def _answers(
        self, classifier: Classifier, posts: Posts, scored: Scored, allowed: Array | None, asking: Asking
    ) -> dict[str, Answers]:
        probabilities, codes = classifier.decision.probabilities(scored, asking.open_set)
        if allowed is not None:
            probabilities = (probabilities + 1e-300) * allowed
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        if asking.adapt:
            from sociolect.model.adapting import adapt

            probabilities = adapt(classifier, posts, probabilities, codes == 0, allowed)
        merits = classifier.decision.merits(probabilities if asking.adapt else scored.scores, probabilities)
        if asking.always_label:
            merits = np.where(codes[:, None] > 0, probabilities, merits)
        levels = [(c, c.summed(probabilities)) for c in self.coarser if c.source == classifier.target]
        if levels:  # the class that is expected to be right on the most levels
            merits = probabilities + sum(shares[:, coarse.of_class] for coarse, shares in levels)
        best = (merits if allowed is None else np.where(allowed, merits, -np.inf)).argmax(axis=1)
        given = True if asking.always_label else codes == 0
        own = Answers(classifier.labels, probabilities, np.where(given, best, -1), codes, scored.amounts)
        return {classifier.target: own} | {
            c.target: Answers(c.labels, shares, np.where(given, c.of_class[best], -1), codes, scored.amounts)
            for c, shares in levels
        }

    def _allowed(self, only: Sequence[str]) -> dict[str, Array]:
        """For each classifier whose labels ``only`` names, a mask of its classes."""
        known = {str(value) for target in self.targets for value in self.labels(target).values}
        if unknown := [label for label in only if label not in known]:
            raise InputError(
                f"The model has no label {listed(unknown)}. It has: {listed(sorted(known), 40)}."
            )
        allowed: dict[str, Array] = {}
        for part in self._parts:
            named = np.array([str(value) in only for value in part.labels.values])
            if named.any():
                mask = named if part.labels.members is None else part.labels.members @ ~named == 0
                source, mask = (
                    (part.source, mask[part.of_class]) if isinstance(part, Coarser) else (part.target, mask)
                )
                allowed[source] = allowed.get(source, True) & mask
                if not allowed[source].any():
                    raise InputError(f"No class of {source} fits all of {listed(only)}. Allow more labels.")
        return allowed


def _span(posts: Posts, start: int, end: int) -> Posts:
    texts = slice(posts.rows[start], posts.rows[end])
    fields = {name: getattr(posts, name) for name in ("reposts", "replies", "times")}
    sliced = {name: values[texts] for name, values in fields.items() if values is not None}
    return replace(
        posts, texts=posts.texts[texts], rows=posts.rows[start : end + 1] - texts.start, memo={}, **sliced
    )

"""Why a model answers as it does for one text, or for one author's posts."""

from dataclasses import dataclass, replace
from math import log
from typing import Any, ClassVar

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.base.result import Result
from sociolect.features.posts import Posts
from sociolect.model.explain_labels import Target
from sociolect.model.explain_places import Words, counts_of, feature_names, place
from sociolect.model.explain_sums import Shares, Toward
from sociolect.model.model import Model
from sociolect.model.occlusion import add_occlusion
from sociolect.model.scoring import Reader

_NGRAMS_A_SIDE, _CANDIDATES = 10, 40


@dataclass(frozen=True)
class Span:
    """``texts[post][start:end]``, and what it adds to the score."""

    post: int
    start: int
    end: int
    text: str
    weight: float
    quoted: bool  # someone else's words, reposted or quoted


@dataclass(frozen=True)
class Ngram:
    """All occurrences of one n-gram. Its weight is part of the spans' weights, and no addition to them."""

    ngram: str
    view: str
    count: int
    weight: float
    example: str  # the whole words around its first occurrence
    post: int
    start: int
    end: int
    quoted: bool


@dataclass(frozen=True)
class Measure:
    """Evidence with no place in the text: a measure of style or behaviour, or a pattern of posting."""

    name: str
    view: str
    value: float | None
    weight: float


@dataclass(frozen=True)
class Accuracy:
    """How often the model was right on the held-out rows nearest in amount of text."""

    accuracy: float
    amount: int
    rows: int
    split: str
    outside: str  # "shorter" or "longer" for a text far from any that was held out


@dataclass(frozen=True)
class Explanation(Result):
    """``score`` is ``bias`` plus the weights of all spans and measures, plus ``unassigned``.

    It is the label's score before calibration, less the mean score of all classes or that of ``against``.
    """

    view: ClassVar[str] = "explain"

    texts: list[str]
    target: str
    prediction: Any  # None where there is no usable evidence
    note: str | None
    probabilities: dict[str, float]  # of every label, the likeliest first
    label: str  # what the evidence is for
    against: str | None
    score: float
    bias: float
    spans: list[Span]
    ngrams: list[Ngram]  # the strongest for, then the strongest against
    measures: list[Measure]
    method: str  # "sum", or "occlusion" where some of the model is not linear
    unassigned: float  # 0 for a sum
    amount: int
    amount_unit: str
    held_out: Accuracy | None
    masked: bool  # whether the model reads no content words
    beside: Explanation | None = None  # a second model's answer for the same label

    @property
    def probability(self) -> float:
        """Of ``label``."""
        return self.probabilities[self.label]

    def __str__(self) -> str:
        strongest = sorted(self.spans, key=lambda span: -span.weight)
        words = list(dict.fromkeys(span.text for span in strongest if span.weight > 0))[:5]
        return f"{self.label}: {self.probability:.0%} ({self.note or ', '.join(words) or 'by its measures'})"


def explain(
    model: Model,
    posts: Posts,
    target: str | None = None,
    label: Any = None,
    *,
    against: Any = None,
    beside: Model | None = None,
) -> Explanation:
    """The evidence in the one row of ``posts`` for ``label``, by default the model's answer."""
    if len(posts) != 1:
        raise InputError(f"Explain one text or one author's posts at a time, not {len(posts)}.")
    chosen = Target.of(model, target, label)
    classifier, posts = chosen.classifier, replace(model.reading(posts), trace=True, memo={})
    counts = {view: counts_of(posts, reader) for view, reader in classifier.readers.items()}
    answers = model.answers(posts)
    own, fine = answers[chosen.name], answers[classifier.target].probabilities[0]
    shares = own.labels.shares(own.probabilities)[0]
    probabilities = {chosen.labels[k]: float(shares[k]) for k in np.argsort(-shares, kind="stable").tolist()}
    prediction = own.predictions[0]
    if label is None:
        label = next(iter(probabilities)) if isinstance(prediction, list | None) else prediction
    if against is not None and str(against) == str(label):
        raise InputError(f"The evidence is for {label}, so it cannot be against {against} too. Name another.")
    toward = Toward(classifier, chosen.direction(label, fine, against))
    evidence = toward.shares(posts)
    ngrams = _ngrams(posts, classifier.readers, evidence)
    if not toward.exact:
        add_occlusion(toward, posts, evidence)
    spans, measures = _spans(posts, evidence), _measures(posts, classifier.readers, evidence)
    score = float(classifier.scoring.scores(counts)[0] @ toward.direction)
    assigned = toward.bias + sum(span.weight for span in spans) + sum(one.weight for one in measures)
    second = None
    if beside is not None:
        second = explain(beside, posts, second_target(beside, chosen.name, label), label, against=against)
    return Explanation(
        posts.texts,
        chosen.name,
        prediction,
        own.notes[0],
        probabilities,
        str(label),
        None if against is None else str(against),
        score,
        toward.bias,
        spans,
        ngrams,
        measures,
        "sum" if toward.exact else "occlusion",
        0.0 if toward.exact else score - assigned,
        int(own.amounts[0]),
        classifier.card.get("amount_unit", "characters"),
        accuracy_at(classifier.card, int(own.amounts[0])) if chosen.name == classifier.target else None,
        model.recipe.text.mask_content,
        second,
    )


def second_target(beside: Model, name: str, label: Any) -> str:
    """The target of a second model that answers the same question as the first model's ``name``."""
    try:
        target = Target.of(beside, name if name in beside.targets else None, label)
        target.classes(label)
    except InputError as error:
        raise InputError(f"The model beside must have the same labels. {error}") from error
    return target.name


def accuracy_at(card: dict[str, Any], amount: int) -> Accuracy | None:
    """The card's accuracy for about this amount of text."""
    if not (bins := card.get("by_amount")) or amount <= 0:
        return None
    near = min(bins, key=lambda one: abs(log(one["amount"] / amount)))
    outside = "shorter" if 2 * amount < bins[0]["amount"] else "longer" * (amount > 2 * bins[-1]["amount"])
    return Accuracy(near["accuracy"], near["amount"], near["rows"], card["split"], outside)


def _spans(posts: Posts, evidence: Shares) -> list[Span]:
    spans = []
    for quoted, weights in evidence.words.items():
        words = Words.of(posts, quoted)
        spans += [
            Span(post, start, end, posts.texts[post][start:end], weight, quoted)
            for post, start, end, weight in zip(
                words.texts.tolist(), *words.origin.tolist(), weights.tolist(), strict=True
            )
            if weight
        ]
    return sorted(spans, key=lambda span: (span.post, span.start))


def _measures(posts: Posts, readers: dict[str, Reader], evidence: Shares) -> list[Measure]:
    found = []
    for view, weights in evidence.entries.items():
        if place(posts, readers[view]) is None:
            counts = counts_of(posts, readers[view])
            names = feature_names(readers[view], counts.indices)
            found += [
                Measure(name, readers[view].view.name, None if np.isnan(value) else value, weight)
                for name, value, weight in zip(names, counts.data.tolist(), weights.tolist(), strict=True)
                if weight
            ]
    return sorted(found, key=lambda measure: -abs(measure.weight))


def _ngrams(posts: Posts, readers: dict[str, Reader], evidence: Shares) -> list[Ngram]:
    """The strongest on each side, with only one of those that first occur in the same word."""
    found = [
        ngram for view, values in evidence.entries.items() for ngram in _strong(posts, readers[view], values)
    ]
    sides: dict[bool, dict[str, Ngram]] = {True: {}, False: {}}
    for ngram in sorted(found, key=lambda ngram: -abs(ngram.weight)):
        if ngram.weight and ngram.example and len(side := sides[ngram.weight > 0]) < _NGRAMS_A_SIDE:
            side.setdefault(ngram.example.lower(), ngram)
    return [*sides[True].values(), *sides[False].values()]


def _strong(posts: Posts, reader: Reader, weights: Array) -> list[Ngram]:
    if (placed := place(posts, reader)) is None or not len(weights):
        return []
    counts, order = counts_of(posts, reader), np.argsort(weights, kind="stable")
    entries = np.union1d(order[:_CANDIDATES], order[-_CANDIDATES:])
    entries = entries[np.argsort(counts.indices[entries])]
    columns, first, last = placed.occurrences(counts.indices[entries])
    earliest = np.unique(columns, return_index=True)[1]
    first, last, around = first[earliest], last[earliest], placed.words.origin
    places = (
        placed.texts_at(first),
        placed.origin[0, first],
        placed.origin[1, last],
        around[0, placed.homes[first]],
        around[1, placed.homes[last]],
    )
    return [
        Ngram(
            name,
            reader.view.name,
            int(count),
            weight,
            posts.texts[post][a:b],
            post,
            start,
            end,
            placed.quoted,
        )
        for name, count, weight, (post, start, end, a, b) in zip(
            feature_names(reader, counts.indices[entries]),
            counts.data[entries].tolist(),
            weights[entries].tolist(),
            np.column_stack(places).tolist(),
            strict=True,
        )
        if end > start
    ]

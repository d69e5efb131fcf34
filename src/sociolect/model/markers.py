"""Each label's strongest markers, read from a model's weights alone, and where they occur in texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.result import Result
from sociolect.features.posts import Posts
from sociolect.features.views import QUOTED
from sociolect.model.classifier import Classifier
from sociolect.model.explain_labels import Target
from sociolect.model.explain_places import feature_names, is_unspaced, place
from sociolect.model.explain_sums import weights_toward
from sociolect.model.model import Model
from sociolect.model.scoring import Sum, Term

_COMMONEST = 60_000  # features of a view that may be markers
_POOL = 12  # candidates looked at for each marker shown
_SPREAD = 0.3  # the power of a feature's frequency in its strength
_FRAGMENT = 0.75  # a piece of a word must be this much stronger than a whole one
_OVERLAP = 3


@dataclass(frozen=True)
class Marker:
    text: str  # in a character n-gram, ␣ is the edge of a word
    kind: str  # the stream or set of measures
    strength: float  # 1 for the label's strongest of this view
    quoted: bool
    view: str
    column: int


@dataclass(frozen=True)
class Markers(Result):
    """For each label, the features that favour it most over its nearest rival, strongest first."""

    view: ClassVar[str] = "explain_markers"

    target: str
    labels: dict[str, list[Marker]]  # n-grams
    measures: dict[str, list[Marker]]
    complete: bool  # false where part of the model is not linear, and so has no weights to read


@dataclass(frozen=True)
class Context:
    """A marker at ``text[start:end]``, in an excerpt of the text numbered ``post``."""

    post: int
    text: str
    start: int
    end: int


def markers(model: Model, target: str | None = None, label: Any = None, top: int = 12) -> Markers:
    """Up to ``top`` markers for each label, or for ``label`` alone."""
    chosen = Target.of(model, target, label)
    classifier, scoring = chosen.classifier, chosen.classifier.scoring
    if label is not None:
        chosen.classes(label)
    names = chosen.labels if label is None else [str(label)]
    terms = [
        t for member in ([scoring] if isinstance(scoring, Sum) else scoring.members) for t in member.terms
    ]
    ngrams: dict[str, list[Marker]] = {name: [] for name in names}
    measures: dict[str, list[Marker]] = {name: [] for name in names}
    for view in dict.fromkeys(term.view for term in terms):
        own = [term for term in terms if term.view == view]
        columns, factors, users = _candidates(chosen, view, own)
        weights = _weights(chosen, own, columns)
        measured = classifier.readers[view].vocabulary is None
        for prefix, sign in (("high: ", 1), ("low: ", -1)) if measured else (("", 1),):
            winners, margins = _margins(sign * weights)
            margins *= factors if users is None else factors * (users == winners)
            for name in names:
                strengths = margins * (winners == chosen.labels.index(name))
                found = _strongest(classifier, view, columns, strengths, top * _POOL, relative=not measured)
                (measures if measured else ngrams)[name] += [replace(m, text=prefix + m.text) for m in found]
    return Markers(
        chosen.name,
        {name: _distinct(found, top) for name, found in ngrams.items()},
        {name: sorted(found, key=lambda m: -m.strength)[: -(-top // 2)] for name, found in measures.items()},
        isinstance(scoring, Sum) and not scoring.others,
    )


def _weights(chosen: Target, terms: list[Term], columns: Array) -> Array:
    """(columns, labels): what one more of a feature adds to each label."""
    prior = chosen.classifier.decision.prior
    mixes = np.column_stack([chosen.direction(name, prior) for name in chosen.labels]).astype(np.float32)
    parts = (weights_toward(t.table, columns, mixes) * t.weighting.weights[columns, None] for t in terms)
    return reduce(np.add, parts)


def _candidates(chosen: Target, view: str, terms: list[Term]) -> tuple[Array, Array, Array | None]:
    """The columns that are not rare, a factor that favours common ones, and the label that uses each most.

    Frequencies follow from the model's class counts, or else from its inverse document frequencies.
    """
    columns = np.flatnonzero(np.any([term.weighting.weights != 0 for term in terms], axis=0))

    def commonest(frequency: Array) -> Array:
        most = min(_COMMONEST, max(len(columns) // 2, _POOL * len(chosen.labels), 1000))
        return columns[np.argsort(-frequency[columns], kind="stable")[:most]]

    if (counts := chosen.classifier.counts.get(view)) is not None:
        kept = np.zeros(counts.width, bool)
        kept[commonest(np.bincount(counts.indices, np.abs(counts.data), counts.width))] = True
        rates = chosen.holds.astype(np.float32) @ np.abs(counts.columns(kept).to_dense())
        rates /= np.maximum(rates.sum(axis=1, keepdims=True), 1)
        return np.flatnonzero(kept), rates.max(axis=0) ** _SPREAD, rates.argmax(axis=0)
    for how in (term.weighting for term in terms if term.weighting.norm == "l2"):
        if len(columns) and np.ptp(how.weights[columns]) > 0 and how.weights.min() >= 0:
            frequency = np.exp(-how.weights) * (how.weights > 0)
            return (some := commonest(frequency)), frequency[some] ** _SPREAD, None
    return columns, np.ones(len(columns), np.float32), None


def _margins(weights: Array) -> tuple[Array, Array]:
    """For each row of (features, labels) weights, the label with the most and its lead over the next."""
    best = np.partition(weights, -2, axis=1)
    return weights.argmax(axis=1), best[:, -1] - best[:, -2]


def _strongest(
    classifier: Classifier, view: str, columns: Array, strengths: Array, most: int, relative: bool
) -> list[Marker]:
    reader, order = classifier.readers[view], np.argsort(-strengths, kind="stable")[:most]
    if not len(order := order[strengths[order] > 0]):
        return []
    values = strengths[order] / (strengths[order[0]] if relative else 1)
    return [
        Marker(text, reader.view.name, strength, reader.view.stream in QUOTED, view, column)
        for text, strength, column in zip(
            feature_names(reader, columns[order]), values.tolist(), columns[order].tolist(), strict=True
        )
    ]


def _distinct(found: list[Marker], top: int) -> list[Marker]:
    """The strongest that do not overlap each other. A piece of a word gives way to the word itself."""

    def is_piece(marker: Marker) -> bool:
        return marker.kind.endswith("chars")

    def spelled(marker: Marker) -> str:
        text = marker.text.replace("␣", " ").lower() if is_piece(marker) else f" {marker.text.lower()} "
        return text.strip() if is_unspaced(text.strip()) else text

    found = sorted(found, key=lambda marker: -marker.strength * (_FRAGMENT if is_piece(marker) else 1))
    words = [(spelled(marker), marker) for marker in found if not is_piece(marker)][: 2 * top]
    kept: dict[str, Marker] = {}
    for marker in found:
        text = spelled(marker)
        if is_unspaced(text):  # there a token is one character, and longer n-grams are the words
            text, marker = next((word for word in words if text in word[0] != text), (text, marker))
        elif is_piece(marker) and len(text.strip()) >= _OVERLAP:
            text, marker = next((word for word in words if text in word[0]), (text, marker))
        if text.strip() and len(kept) < top and not any(_overlap(text, other) for other in kept):
            kept[text] = marker
    return list(kept.values())


def _overlap(one: str, other: str) -> bool:
    """Whether one holds the other, or the end of one is the start of the other.

    >>> _overlap("tijek", "ijeko"), _overlap(" the ", " of the "), _overlap(" the ", " then ")
    (True, True, False)
    """
    sizes = range(_OVERLAP, min(len(one), len(other)))
    return one in other or other in one or any(one[-k:] == other[:k] or other[-k:] == one[:k] for k in sizes)


def in_context(
    model: Model,
    found: Sequence[Marker],
    texts: list[str],
    target: str | None = None,
    each: int = 1,
    width: int = 50,
) -> list[list[Context]]:
    """For each marker, its first place in up to ``each`` of ``texts``, with ``width`` characters around."""
    posts = replace(model.reading(Posts.of(texts)), trace=True)
    contexts: dict[tuple[str, int], dict[int, Context]] = {(m.view, m.column): {} for m in found}
    for view in {marker.view for marker in found}:
        if (placed := place(posts, model.classifier(target).readers[view])) is None:
            continue
        wanted = [marker.column for marker in found if marker.view == view]
        columns, first, last = placed.occurrences(np.array(wanted))
        places = columns, placed.texts_at(first), placed.origin[0, first], placed.origin[1, last]
        for column, post, start, end in np.column_stack(places).tolist():
            if len(own := contexts[view, column]) < each and post not in own:
                own[post] = _excerpt(post, texts[post], start, end, width)
    return [list(contexts[marker.view, marker.column].values()) for marker in found]


def _excerpt(post: int, text: str, start: int, end: int, width: int) -> Context:
    before, after = text[max(start - width, 0) : start], text[end : end + width]
    if start > width:
        before = "…" + before[before.find(" ") + 1 :]
    if end + width < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return Context(post, before + text[start:end] + after, len(before), len(before) + end - start)

"""Which words make the questioned text more like the known author than like the impostors."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from sociolect.authors.verification.impostors import Scores, View, damped, users
from sociolect.authors.verification.samples import Reading, Sample
from sociolect.base.arrays import Array, owners_of, ranges, run_sums
from sociolect.features.posts import TextSettings
from sociolect.ngrams.sparse import Sparse
from sociolect.text.chars import readable

_MARKERS = 15
_MARKED_FOR, _MARKED_AGAINST = 0.25, 0.08  # at most these shares of the tokens


@dataclass(frozen=True)
class Marked:
    """A text with (start, end, weight) spans. A positive weight speaks for one author."""

    text: str
    spans: tuple[tuple[int, int, float], ...]


@dataclass(frozen=True)
class Marker:
    """A word, mark or pair of them, with its uses on both sides."""

    ngram: str
    questioned: int
    known: int
    impostors: float  # the share that use it, in as much text as the known author has


def _last(matrix: Sparse) -> Array:
    row: Array = matrix.span(len(matrix) - 1, len(matrix)).to_dense()[0]
    return row


def _leads(view: View) -> Array:
    """What each n-gram adds to the known author's similarity, over the mean impostor's."""
    impostors = view.profiles.span(0, len(view.profiles) - 1)
    mean = np.bincount(impostors.indices, impostors.data, impostors.width) / len(impostors)
    leads: Array = _last(damped(view.asked)) * (_last(view.profiles) - mean)
    return leads


def markers(scores: Scores) -> tuple[Marker, ...]:
    """The tokens and pairs that add most. Of those that always occur together, the first stands for all."""
    view = scores.views["tokens"]
    leads, impostors = _leads(view), len(view.counts) - 1
    best = np.argsort(-leads, kind="stable")[: min(4 * _MARKERS, (leads > 0).sum())]
    asked, known, shares = _last(view.asked), _last(view.counts), users(view.counts, impostors) / impostors
    found: list[Marker] = []
    seen: Counter[tuple[str, float]] = Counter()
    for name, at in zip(view.vocabulary.names(best), best, strict=True):
        keys = [(token, asked[at]) for token in name.split(" ")]
        if not any(seen[key] for key in keys):
            found.append(Marker(readable(name), int(asked[at]), int(known[at]), float(shares[at])))
            seen.update(keys)
    return tuple(found[:_MARKERS])


def _spread(view: View, states: Array, per_use: Array) -> Array:
    """Each n-gram's weight, shared among its symbols."""
    vocabulary, out = view.vocabulary, np.zeros(len(states))
    weights = np.append(0, per_use) / vocabulary.depth.clip(1)
    for depth in range(vocabulary.longest, 0, -1):
        at = np.flatnonzero(vocabulary.depth[states] == depth)
        for step in range(depth):
            out[at + step] += weights[states[at]]
        states[at] = vocabulary.parent[states[at]]
    return out


def marked(scores: Scores, sample: Sample, settings: TextSettings, known: bool) -> tuple[Marked, ...]:
    """The texts of one side, with most evidence first. In the known texts, only what is shared is marked."""
    reading = Reading.of([sample], settings, trace=True)
    tokens, origin, per_symbol = reading.tokens, reading.scanned.origin, {}
    for name, view in scores.views.items():
        stream, leads = view.vocabulary.stream(getattr(reading, name)), _leads(view)
        per_use = (leads.clip(0) if known else leads) / _last(view.counts if known else view.asked).clip(1)
        per_symbol[name] = _spread(view, view.vocabulary.match(stream), per_use)
    owners = owners_of(tokens.offsets)
    starts = tokens.starts + (reading.chars.offsets - reading.scanned.stream.offsets)[owners]
    widths = tokens.lengths + 1  # with the space before
    weights = run_sums(per_symbol["chars"][ranges(starts - 1, widths)], np.append(0, widths.cumsum()))
    weights += per_symbol["tokens"][np.arange(len(owners)) + owners]
    low, high = np.quantile(weights, [_MARKED_AGAINST, 1 - _MARKED_FOR]) if len(weights) else (0, 0)
    shown = np.flatnonzero((weights < min(low, 0)) | (weights >= max(high, 1e-12)))
    scaled = np.sign(weights) * np.sqrt(np.abs(weights) / np.abs(weights).max(initial=1e-12))
    spans: list[list[tuple[int, int, float]]] = [[] for _ in sample.texts]
    for token in shown.tolist():
        first, last = tokens.starts[token], tokens.starts[token] + tokens.lengths[token] - 1
        spans[owners[token]].append((int(origin[0, first]), int(origin[1, last]), float(scaled[token])))
    order = np.argsort(-run_sums(np.abs(weights), tokens.offsets) / np.sqrt(sample.lengths), kind="stable")
    return tuple(Marked(sample.texts[text], tuple(spans[text])) for text in order)

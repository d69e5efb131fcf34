"""Tokens that nearly give a label away, such as the hashtag by which its texts were collected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums
from sociolect.base.errors import listed
from sociolect.features.posts import TextSettings, function_lexicon
from sociolect.model.counting import Counted, counted
from sociolect.model.dataset import Dataset
from sociolect.model.recipe import Recipe, View
from sociolect.ngrams.sparse import Sparse
from sociolect.stats.ranking import Curve
from sociolect.text.chars import readable

_WITH_CONTENT = (
    "tokens",
    "words",
    "chars",
    "cased-chars",
    "content-words",
    "content-stems",
    "stems",
    "lemmas",
)
_ENTRIES = 1_500_000  # of the count matrix that are read; beyond that, rows are sampled
_ROWS_OF_A_CLASS = 40  # that a sample keeps at least
_FEWEST_WRITERS = 5
_CANDIDATES = 600  # over all classes
_MOST_OF_A_CLASS = 30
_BETA = 0.5  # a rule is judged by F-beta, for which precision counts more than recall


@dataclass(frozen=True)
class Giveaway:
    """The rule "rows that use ``token`` (often enough) have ``label``", and how well it does."""

    token: str
    label: str
    precision: float
    recall: float
    strength: float  # F-beta over that of guessing: 0 for a useless rule, 1 for a perfect one

    @property
    def is_glaring(self) -> bool:
        return self.strength >= 0.7 or (self.precision >= 0.98 and self.strength >= 0.55)


def giveaways_of(data: Dataset, recipe: Recipe, views: Iterable[Counted] = ()) -> list[Giveaway]:
    """Those that ``recipe`` can read. ``views`` are counts at hand, used if they have single words."""
    if recipe.text.mask_content or not any(view.stream in _WITH_CONTENT for view in recipe.views.values()):
        return []
    words = (
        own for own in views if own.reader.view.stream in _WITH_CONTENT[:2] and own.reader.view.ngrams[0] == 1
    )
    return giveaways(data, recipe.text, next(words, None))


def giveaways(data: Dataset, settings: TextSettings, view: Counted | None = None) -> list[Giveaway]:
    """The strongest first. Function words are left out: they are the evidence that one hopes for."""
    posts = replace(data.posts, settings=settings)
    view = view or counted(data, posts, View("tokens"))
    vocabulary, rows = view.reader.vocabulary, _sampled(data, view.counts)
    assert vocabulary is not None
    truth, single = data.truth[rows], vocabulary.depth[vocabulary.nodes] == 1
    if len(np.unique(truth)) < 2 or not single.any():
        return []
    counts = view.counts.take(rows).columns(single)
    lengths = np.maximum(run_sums(counts.data, counts.indptr), 1)
    rates = counts.with_data(counts.data / np.repeat(lengths, np.diff(counts.indptr)))
    classes, columns = _candidates(rates, truth)
    names = [readable(name) for name in vocabulary.names(np.flatnonzero(single)[columns])]
    usual = set(function_lexicon(posts.settled()).strings())
    wanted = np.zeros(rates.width, bool)
    wanted[columns] = True
    uses, found = _by_column(rates.columns(wanted)), []
    places = (np.cumsum(wanted) - 1)[columns].tolist()
    bar = np.log(rates.width * len(data.labels)) + 4  # evidence that no token reaches by chance
    for name, label, place in zip(names, classes.tolist(), places, strict=True):
        if name not in usual and any(map(str.isalnum, name)):
            own = uses.span(place, place + 1)
            if rule := _rule(own, truth == label, data.owners[rows], bar):
                found.append(Giveaway(name, data.labels.names[label], *rule))
    return sorted(found, key=lambda one: -one.strength)


def warnings_of(target: str, found: Sequence[Giveaway], advise: bool = True) -> list[str]:
    best: dict[str, list[str]] = {}
    for one in found:
        if one.is_glaring:
            best.setdefault(one.label, []).append(one.token)
    named = listed((f"{', '.join(tokens[:2])} ({label})" for label, tokens in best.items()), most=5)
    return [
        f"Single tokens nearly give {target} away: {named}. If they reflect the topic or how the texts were "
        "collected, the score will not hold elsewhere." + " `evaluate --audit` measures that." * advise
    ] * bool(best)


def _sampled(data: Dataset, counts: Sparse) -> Array:
    """An even share of each class's rows, so that precision keeps its meaning."""
    rows = data.rows[np.argsort(data.truth[data.rows], kind="stable")]
    sizes = np.bincount(data.truth[rows])
    smallest = sizes[sizes > 0].min(initial=len(rows))
    step = int(min(np.diff(counts.indptr)[rows].sum() / _ENTRIES, smallest / _ROWS_OF_A_CLASS))
    return rows[:: max(step, 1)]


def _candidates(rates: Sparse, truth: Array) -> tuple[Array, Array]:
    """Each class with the columns whose rates correlate with it most. ``truth`` is sorted."""
    values, size = np.sqrt(rates.data), len(truth)
    mean, squares = (np.bincount(rates.indices, v, rates.width) / size for v in (values, rates.data))
    common = np.bincount(rates.indices, minlength=rates.width) >= _FEWEST_WRITERS
    scale = common / np.sqrt(np.maximum(squares - mean**2, 1e-12))
    bounds, classes, columns = offsets_of(np.bincount(truth)), [], []
    most = min(max(_CANDIDATES // (len(bounds) - 1), 3), _MOST_OF_A_CLASS)
    for label in np.unique(truth).tolist():
        entries = slice(rates.indptr[bounds[label]], rates.indptr[bounds[label + 1]])
        sums = np.bincount(rates.indices[entries], values[entries], rates.width)
        leads = (sums - (bounds[label + 1] - bounds[label]) * mean) * scale
        above = np.flatnonzero(leads > 0)
        best = above[np.argsort(-leads[above], kind="stable")[:most]].tolist()
        classes += [label] * len(best)
        columns += best
    return np.array(classes, np.int64), np.array(columns, np.int64)


def _by_column(matrix: Sparse) -> Sparse:
    order = np.argsort(matrix.indices, kind="stable")
    indptr = offsets_of(np.bincount(matrix.indices, minlength=matrix.width))
    return Sparse(indptr, owners_of(matrix.indptr)[order], matrix.data[order], len(matrix))


def _rule(uses: Sparse, has: Array, writers: Array, bar: float) -> tuple[float, float, float] | None:
    """Precision, recall and strength at the best threshold on a token's rate; None if chance does as well."""
    curve, prior = Curve.of(uses.data, has[uses.indices]), float(has.mean())
    precisions, recalls = curve.precision(), curve.hits / has.sum()
    merits = _f_beta(precisions, recalls)
    best = int(merits.argmax())
    flagged = uses.indices[uses.data >= curve.thresholds[best]]
    hits, precision = len(np.unique(writers[flagged[has[flagged]]])), float(precisions[best])
    if hits < _FEWEST_WRITERS or precision <= prior:
        return None
    miss = max(1 - precision, 1e-12)
    surprise = hits / precision * (precision * np.log(precision / prior) + miss * np.log(miss / (1 - prior)))
    guess = float(_f_beta(np.array(prior), np.array(1.0)))
    strength = float((merits[best] - guess) / (1 - guess))
    return (precision, float(recalls[best]), strength) if surprise > bar and strength > 0 else None


def _f_beta(precision: Array, recall: Array) -> Array:
    merit: Array = (1 + _BETA**2) * precision * recall / np.maximum(_BETA**2 * precision + recall, 1e-12)
    return merit

"""The impostors method (Koppel and Winter 2014), scored by margins in place of wins.

Each round compares texts on a random half of the n-grams, and asks how far the known author stands out from
the impostors. A real case and the mock cases of the background go through the same arithmetic, and no case
enters the statistics that it is measured against.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sociolect.authors.verification.fit import strangeness
from sociolect.authors.verification.samples import Lineup, Reading, Sample
from sociolect.base.arrays import Array, owners_of, run_sums
from sociolect.base.kernel import bare_kernel
from sociolect.base.threads import in_threads
from sociolect.features.posts import TextSettings
from sociolect.ngrams.sparse import Arrays, Sparse
from sociolect.ngrams.vocabulary import Vocabulary

VIEWS = {"chars": ((1, 5), 1.0), "tokens": ((1, 2), 0.5)}  # n-gram lengths, and weight in the similarity
ROUNDS = 50
_PARTS = 16  # n-grams are dealt into parts once, so that a round is a sum of half of them
_JOB_ROWS = 32


@dataclass(frozen=True)
class View:
    """A similarity is a text's log counts times a row of ``profiles``: impostors, then known authors."""

    vocabulary: Vocabulary
    counts: Sparse
    profiles: Sparse
    asked: Sparse  # the counts of probes, then of questioned texts


@dataclass(frozen=True)
class Scores:
    """Rows are probes, then questioned texts. Columns are impostors, then known authors."""

    values: Array  # higher where one person is likelier to have written both
    wins: Array  # the share of rounds in which a column beat every impostor
    strange_rows: Array  # how unlike the background each is
    strange_columns: Array
    views: dict[str, View]


@bare_kernel
def _products(texts: Arrays, profiles: Arrays, parts: Array, out: Array) -> None:
    """Add to ``out`` (texts, parts, profiles). ``profiles`` has a row for each n-gram."""
    starts, columns, weights = profiles
    for row in range(len(out)):
        for entry in range(texts[0][row], texts[0][row + 1]):
            ngram, value = texts[1][entry], texts[2][entry]
            sums = out[row, parts[ngram]]
            for k in range(np.uint64(starts[ngram]), np.uint64(starts[ngram + 1])):
                sums[columns[k]] += value * weights[k]


def _add_products(texts: Sparse, by_ngram: Sparse, parts: Array, out: Array) -> None:
    def work(start: int) -> None:
        end = min(start + _JOB_ROWS, len(texts))
        _products(texts.span(start, end).arrays, by_ngram.arrays, parts, out[start:end])

    in_threads(work, range(0, len(texts), _JOB_ROWS))


def damped(counts: Sparse) -> Sparse:
    return counts.with_data(1 + np.log(counts.data))


def users(counts: Sparse, impostors: int) -> Array:
    """How many impostors have each n-gram."""
    return np.bincount(counts.span(0, impostors).indices, minlength=counts.width)


def _profiles(counts: Sparse, impostors: int, scale: float) -> Sparse:
    """Both sides of a cosine carry the root of an n-gram's rarity. Here one side carries all of it."""
    others = users(counts, impostors).astype(np.float32)[counts.indices]
    others[: counts.indptr[impostors]] -= 1  # a known author is not counted either
    rarity, values = np.log((impostors + 1) / (others + 0.5)) + 0.1, damped(counts).data
    factors = scale / np.sqrt(run_sums(values**2 * rarity, counts.indptr)).clip(1e-9)
    return counts.with_data(values * rarity * factors.astype(np.float32)[owners_of(counts.indptr)])


def standard(values: Array, peers: Array, axis: int) -> Array:
    """Each cell's standard score among the ``peers`` of its row (axis 1) or column, itself left out.

    >>> standard(np.array([[1.0, 3.0, 5.0]]), np.array([[True, True, False]]), 1)[0, 2].item()
    3.0
    """
    member = peers.astype(values.dtype)
    size = member.sum(axis, keepdims=True)
    centred = values - (values * member).sum(axis, keepdims=True) / size
    own, others = centred * member, size - member
    mean, squares = -own / others, own * own
    variance = (squares.sum(axis, keepdims=True) - squares) / others - mean**2
    scores: Array = ((centred - mean) / np.sqrt(variance.clip(1e-12))).clip(-1e3, 1e3)
    return scores


def _margins(similarity: Array, writers: Array, impostors: int) -> Array:
    """Standardised by row, column and row: some texts are like everyone, and so are some authors."""
    rows, columns = similarity.shape
    strangers = np.ones((rows, columns), bool)
    strangers[np.arange(len(writers)), writers] = False
    in_row = strangers & (np.arange(columns) < impostors)
    in_column = strangers & (np.arange(rows) < len(writers))[:, None]
    return standard(standard(standard(similarity, in_row, 1), in_column, 0), in_row, 1)


def score(
    lineup: Lineup, known: Sequence[Sample], questioned: Sequence[Sample], settings: TextSettings, seed: int
) -> Scores:
    """Every probe and questioned text against every impostor and known author."""
    rng, impostors = np.random.default_rng(seed), len(lineup.impostors)
    authors = Reading.of([*lineup.impostors, *known], settings)
    texts = Reading.of([*lineup.probes, *questioned], settings)
    rows, columns = len(texts.rows) - 1, len(authors.rows) - 1
    parts = np.zeros((rows, _PARTS, columns), np.float32)
    kinship, views = np.zeros((columns, 1, columns), np.float32), {}
    for name, (ngrams, weight) in VIEWS.items():
        vocabulary, counts = Vocabulary.learn(getattr(authors, name), ngrams, rows=authors.rows)
        asked = vocabulary.count(getattr(texts, name), texts.rows)
        probes = damped(asked.span(0, len(lineup.probes)))
        scale = weight / np.sqrt(np.square(probes.data).sum() / len(probes) + 1)
        views[name] = View(vocabulary, counts, _profiles(counts, impostors, scale), asked)
        by_ngram = Sparse.of(views[name].profiles.to_scipy().T)
        _add_products(damped(asked), by_ngram, rng.integers(_PARTS, size=counts.width, dtype=np.uint8), parts)
        _add_products(damped(counts), by_ngram, np.zeros(counts.width, np.uint8), kinship)
    values, wins = _rounds(parts, lineup.writers, impostors, rng)
    company = _company(values, kinship[:, 0], lineup.writers, impostors)
    chars = views["chars"]
    return Scores(
        values + 0.5 * impostors / (impostors + 80) * company,
        wins,
        strangeness(parts[:, :, :impostors].sum(axis=1), chars.asked, lineup.writers),
        strangeness(kinship[:, 0, :impostors], chars.counts, np.arange(impostors)),
        views,
    )


def _rounds(parts: Array, writers: Array, impostors: int, rng: np.random.Generator) -> tuple[Array, Array]:
    halves = rng.permuted(np.tile(np.arange(_PARTS), (ROUNDS // 2, 1)), axis=1).reshape(ROUNDS, -1)
    total, wins = np.zeros(parts[:, 0].shape), np.zeros(parts[:, 0].shape)
    for start in range(0, ROUNDS, 10):
        some = halves[start : start + 10]
        for margins in in_threads(
            lambda half: _margins(parts[:, half].sum(axis=1), writers, impostors), some
        ):
            # Growing ever more slowly, so that one rare word cannot decide a case in the rounds that hold it.
            total += 3 * np.arcsinh(margins / 3)
            wins += margins >= margins[:, :impostors].max(axis=1, keepdims=True)
    return total / ROUNDS, wins / ROUNDS


def _company(values: Array, kinship: Array, writers: Array, impostors: int) -> Array:
    """Whether a text and an author resemble the same impostors, which tells most when texts are short."""
    own = np.arange(impostors)
    texts, authors = values[:, :impostors].copy(), _margins(kinship[:, :impostors], own, impostors)
    texts[np.arange(len(writers)), writers] = authors[own, own] = 0
    return _margins(texts @ np.arcsinh(authors).T, writers, impostors)

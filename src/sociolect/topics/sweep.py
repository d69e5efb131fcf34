"""Learning the topics of one question, and choosing how many there are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sociolect.base.progress import task
from sociolect.base.threads import in_threads
from sociolect.topics.clustering import centred, silhouette
from sociolect.topics.codebook import Entry, Scheme
from sociolect.topics.coder import Coder
from sociolect.topics.coherence import Coherence, coherences
from sociolect.topics.methods import METHODS
from sociolect.topics.naming import Phrases, distinct_names
from sociolect.topics.pieces import Pieces
from sociolect.topics.settings import Settings

_TRIED = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30)
_FEWEST_PER_TOPIC = 3
_PULL = 0.15
_FEWEST_USUAL, _MOST_USUAL = 3, 20
_PHRASES_IN_CODEBOOK = 6


@dataclass(frozen=True)
class Trial:
    """How well one number of topics did."""

    topics: int
    silhouette: float | None  # None for a method without vectors
    coherence: Coherence

    @property
    def merit(self) -> float:
        """From 0 to 1."""
        if self.silhouette is None:
            return (1 + float(np.nan_to_num(self.coherence.npmi, nan=-1))) / 2
        return max(self.silhouette, 1e-3)


def learn(
    pieces: Pieces, phrases: Phrases, documents: Sequence[Sequence[str]], settings: Settings
) -> tuple[Scheme, list[Trial]]:
    """The named topics, largest first, and each number that was tried. Coherence is on ``documents``."""
    method = METHODS[settings.method]
    sample = pieces.sample(method.most_pieces, settings.seed)
    fit = method.learner(sample, settings)
    answers = int(pieces.answers[-1]) + 1
    usual = _usual(pieces)
    numbers = _numbers(sample, usual, settings)
    with task("Finding topics", len(numbers)) as advance:

        def fitted(number: int) -> Coder:
            coder = _without_unused(fit(number).rounded(), pieces, answers)
            advance(1)
            return coder

        coders = in_threads(fitted, numbers)
    trials = (
        [_trial(coder, sample, pieces, phrases, documents) for coder in coders] if len(coders) > 1 else []
    )
    if settings.topics:
        coder = coders[numbers.index(min(settings.topics, _most(sample)))]
    else:
        coder = coders[_chosen(trials, usual) if trials else 0]
    top = phrases.top(coder.code(pieces, answers).pieces, len(coder))[0]
    entries = [
        Entry(name, own[:_PHRASES_IN_CODEBOOK]) for name, own in zip(distinct_names(top), top, strict=True)
    ]
    return Scheme(coder, entries), list({trial.topics: trial for trial in trials}.values())


def _most(sample: Pieces) -> int:
    return max(1, min(len(sample), int(sample.counts.sum()) // _FEWEST_PER_TOPIC))


def _usual(pieces: Pieces) -> float:
    """A number of topics that suits so many answers. With more, each has too few for groups to differ."""
    answers = pieces.counts[np.diff(pieces.answers, prepend=-1) > 0].sum()
    return float(np.clip(np.sqrt(answers) / 2, _FEWEST_USUAL, _MOST_USUAL))


def _numbers(sample: Pieces, usual: float, settings: Settings) -> list[int]:
    wanted = [*settings.sweep, *([settings.topics] if settings.topics else [])]
    if not wanted:
        wanted = [number for number in _TRIED if number <= 2 * usual]
    return sorted({min(number, _most(sample)) for number in wanted})


def _without_unused(coder: Coder, pieces: Pieces, answers: int) -> Coder:
    """The topics that some answer mentions, largest first."""
    counts = np.zeros(answers)
    counts[pieces.answers] = pieces.counts
    sizes = counts @ coder.code(pieces, answers).mentions
    return coder.take(np.argsort(-sizes, kind="stable")[: max(1, np.count_nonzero(sizes))])


def _trial(
    coder: Coder, sample: Pieces, pieces: Pieces, phrases: Phrases, documents: Sequence[Sequence[str]]
) -> Trial:
    words = phrases.top(coder.code(pieces, int(pieces.answers[-1]) + 1).pieces, len(coder))[1]
    apart = (
        silhouette(centred(sample)[1], coder.score(sample).argmax(axis=1)) if sample.vectors.size else None
    )
    return Trial(len(coder), apart, Coherence.mean(coherences(words, documents)))


def _chosen(trials: list[Trial], usual: float) -> int:
    """The best trial, with a pull towards the usual number: where scores are flat, their peak is chance."""
    return int(np.argmax([trial.merit * (1 - _PULL * abs(np.log(trial.topics / usual))) for trial in trials]))

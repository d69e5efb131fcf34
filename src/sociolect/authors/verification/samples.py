"""Samples of background authors' texts, cut to the shape of a case."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, ranges
from sociolect.features.posts import Posts, TextSettings
from sociolect.text.scan import Scanned
from sociolect.text.scanner import LETTERS
from sociolect.text.streams import Stream, Terms

FEWEST_AUTHORS = 20
SHORTEST_KNOWN, SHORTEST_QUESTIONED = 500, 100  # characters
LONGEST = 50_000
_WANTED_AUTHORS, _MOST_AUTHORS = 50, 200
_MOST_PROBES, _PROBE_CHARACTERS = 1200, 2_000_000


class NoAnswer(Exception):
    """The case cannot be judged. The message says why, and what would help."""


def own_lengths(scanned: Scanned) -> Array:
    """The characters of each text as it was read; 0 for one with no letter of its writer's own."""
    lengths: Array = (np.diff(scanned.stream.offsets) - 3) * (scanned.tallies[:, LETTERS] > 0)
    return lengths


@dataclass(frozen=True)
class Sample:
    """The first ``lengths[t]`` characters of each text, counted as they are read."""

    texts: tuple[str, ...]
    lengths: Array

    @classmethod
    def whole(cls, texts: Sequence[str], settings: TextSettings) -> Sample:
        lengths = own_lengths(Posts.of(list(texts), settings=settings).scanned())
        return cls(tuple(texts), lengths).take(np.flatnonzero(lengths))

    @property
    def size(self) -> int:
        return int(self.lengths.sum())

    @property
    def typical(self) -> int:
        """The length of the text that the median character is in."""
        ranked = np.sort(self.lengths)
        return int(ranked[np.searchsorted(ranked.cumsum(), self.size / 2)])

    def take(self, texts: Array) -> Sample:
        return Sample(tuple(self.texts[text] for text in texts.tolist()), self.lengths[texts])

    def cut(self, size: int, rng: np.random.Generator) -> Sample:
        """At most ``size`` characters, from texts drawn at random and left in their order."""
        order = rng.permutation(len(self.texts))
        kept = np.empty_like(self.lengths)
        kept[order] = np.diff(offsets_of(self.lengths[order]).clip(max=size))
        return Sample(self.texts, kept).take(np.flatnonzero(kept))


@dataclass(frozen=True)
class Reading:
    """Several samples as streams: sample s has the texts ``rows[s]:rows[s + 1]``."""

    scanned: Scanned  # before cutting
    chars: Stream
    tokens: Terms
    rows: Array

    @classmethod
    def of(cls, samples: Sequence[Sample], settings: TextSettings, trace: bool = False) -> Reading:
        texts = [text for sample in samples for text in sample.texts]
        scanned = Posts.of(texts, settings=settings, trace=trace).scanned(lowercase=False)
        starts, tokens = scanned.stream.offsets[:-1], scanned.tokens
        wanted = np.concatenate([sample.lengths for sample in samples]) + 2  # with a space at each end
        kept = np.minimum(wanted, np.diff(scanned.stream.offsets) - 1)
        return cls(
            scanned,
            Stream.of(scanned.stream.symbols[ranges(starts, kept)], offsets_of(kept)),
            tokens.where(tokens.starts + tokens.lengths <= (starts + kept)[owners_of(tokens.offsets)]),
            offsets_of(np.array([len(sample.texts) for sample in samples])),
        )


@dataclass(frozen=True)
class Lineup:
    """Impostors, each with a sample as long as the known text, and probes as long as the questioned one.

    Probe p is by impostor ``writers[p]``, and shares no text with that impostor's sample.
    """

    names: tuple[str, ...]
    impostors: tuple[Sample, ...]
    probes: tuple[Sample, ...]
    writers: Array


def fitted_sizes(background: dict[str, Sample], known: int, questioned: int) -> tuple[int, int]:
    """The lengths at which to judge a case: its own, or less if few authors can match them."""
    known, questioned = min(known, LONGEST), min(questioned, LONGEST)
    ranked = [np.sort(sample.lengths) for sample in background.values()]

    def matching(one: int, other: int) -> int:
        # The shortest texts go to the probe, so the last of them wastes little.
        return sum(_spare(lengths, other) >= one for lengths in ranked)

    able = matching(SHORTEST_KNOWN, SHORTEST_QUESTIONED)
    if able < FEWEST_AUTHORS:
        raise NoAnswer(
            f"The background needs {FEWEST_AUTHORS} authors with two or more different texts and "
            f"{SHORTEST_KNOWN + SHORTEST_QUESTIONED} characters each, and has {able}. Add authors."
        )
    while matching(known, questioned) < np.clip(able // 2, FEWEST_AUTHORS, _WANTED_AUTHORS):
        longest = int(0.9 * max(known, questioned)) if known > SHORTEST_KNOWN else int(0.9 * questioned)
        known = max(min(known, longest), SHORTEST_KNOWN)
        questioned = max(min(questioned, longest), SHORTEST_QUESTIONED)
    return known, questioned


def _spare(lengths: Array, size: int) -> int:
    """What is left once the first texts have given ``size`` characters."""
    sums = lengths.cumsum()
    return int(sums[-1] - sums[min(int(np.searchsorted(sums, size)), len(sums) - 1)])


def line_up(background: dict[str, Sample], known: Sample, questioned: Sample, seed: int) -> Lineup:
    """Mock cases with the sizes of ``known`` and ``questioned``, from texts as long as theirs if possible."""
    rng = np.random.default_rng(seed)
    able = [
        name
        for name, sample in background.items()
        if _spare(np.sort(sample.lengths), questioned.size) >= known.size
    ]
    names = [able[at] for at in np.sort(rng.permutation(len(able))[:_MOST_AUTHORS])]
    each = max(min(_MOST_PROBES, _PROBE_CHARACTERS // questioned.size) // len(names), 1)
    drawn = [_split(background[name], known, questioned, each, rng) for name in names]
    return Lineup(
        tuple(names),
        tuple(sample for sample, _ in drawn),
        tuple(probe for _, probes in drawn for probe in probes),
        np.repeat(np.arange(len(names)), [len(probes) for _, probes in drawn]),
    )


def _split(
    author: Sample, known: Sample, questioned: Sample, most: int, rng: np.random.Generator
) -> tuple[Sample, list[Sample]]:
    """One author's impostor sample, and up to ``most`` probes.

    They are taken from opposite ends of the author's texts. Neighbouring rows often share a document or a
    day, which the two sides of a real case seldom do.
    """

    def long_first(texts: Array, like: Sample) -> Array:
        # Several short texts cover more topics than one long one, which would make a mock case too easy.
        return texts[np.argsort(author.lengths[texts] < 0.8 * like.typical, kind="stable")]

    def first(texts: Array, size: int) -> Sample:
        lengths = np.diff(offsets_of(author.lengths[texts]).clip(max=size))
        return Sample(author.take(texts[lengths > 0]).texts, lengths[lengths > 0])

    order = np.arange(len(author.texts))[:: rng.choice([1, -1])]
    left = long_first(order, questioned)
    if _spare(author.lengths[left], questioned.size) < known.size:
        left = np.argsort(author.lengths, kind="stable")
    probes: list[Sample] = []
    while len(probes) < most and _spare(author.lengths[left], questioned.size) >= known.size:
        probes.append(first(left, questioned.size))
        left = left[len(probes[-1].texts) :]
    return first(long_first(order[np.isin(order, left)][::-1], known), known.size), probes

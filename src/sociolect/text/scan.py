"""Normalise, mask and tokenise a batch of texts in one pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from unicodedata import combining, normalize

import numpy as np

from sociolect.base.arrays import Array, extend, offsets_of, stretches
from sociolect.base.errors import choose
from sociolect.base.threads import in_waves
from sociolect.text import scanner
from sociolect.text.chars import code_points, describe, to_text
from sociolect.text.patterns import PADDING
from sociolect.text.streams import Stream, Terms

MASKABLE = {
    "urls": scanner.URL,
    "emails": scanner.EMAIL,
    "mentions": scanner.MENTION,
    "hashtags": scanner.HASHTAG,
}
PARTS = {"own": scanner.OWN, "quoted": scanner.QUOTED, "all": scanner.ALL}
_JOB_CHARS = 1 << 17


@dataclass(frozen=True)
class ScanSettings:
    """How texts are read."""

    part: str = "own"  # "quoted" is reposted text and lines that start with ">"
    keep: tuple[str, ...] = ()  # which of MASKABLE stay as they are
    lowercase: bool = True
    spacing_alike: bool = True  # one space between any two tokens, whatever the writer or a tokeniser did


@cache
def _packed(part: str, keep: tuple[str, ...]) -> tuple[int, int]:
    kept = sum({1 << choose(MASKABLE, name, "kind of token to keep") for name in keep})
    return choose(PARTS, part, "part of a text"), kept


@dataclass(frozen=True)
class Scanned:
    """Texts as a stream of characters and as tokens."""

    stream: Stream
    tokens: Terms  # slices of the stream's symbols
    kinds: Array  # per token: scanner.WORD and so on
    cases: Array  # per token: scanner.LOWER and so on
    tallies: Array  # (texts, 4), with the columns scanner.LETTERS and so on
    origin: Array  # (2, symbols): the span of its own original text behind each symbol; empty unless traced

    @property
    def words(self) -> Terms:
        """Tokens without punctuation, emoji and emoticons."""
        return self.tokens.where(self.is_word)

    @property
    def is_word(self) -> Array:
        return (self.kinds <= scanner.NUMBER) | (self.kinds >= scanner.URL)

    def texts(self) -> list[str]:
        """Each text as it was read. ``texts()[t][i]`` is the symbol at ``stream.offsets[t] + 1 + i``."""
        return [text[1:-1] for text in to_text(self.stream.symbols).split("\0")[:-1]]


def scan(
    texts: Sequence[str],
    settings: ScanSettings = ScanSettings(),
    reposts: Array | None = None,
    trace: bool = False,
) -> Scanned:
    """Scan ``texts``. ``reposts`` marks those that are wholly someone else's; ``trace`` fills ``origin``.

    >>> from sociolect.text.chars import readable
    >>> readable(scan(["Do n't, @Ann :-) https : //a.io/x ? v=1"]).texts()[0])
    "don't , <mention> :-) <url>"
    """
    flags = np.zeros(len(texts), np.uint8) if reposts is None else reposts.astype(np.uint8)
    if sum(map(len, texts)) <= _JOB_CHARS:
        return _scan_job(texts, settings, flags, trace)
    jobs = stretches(offsets_of(np.fromiter(map(len, texts), np.int64, len(texts))), _JOB_CHARS)
    return _joined(
        in_waves(lambda job: _scan_job(texts[slice(*job)], settings, flags[slice(*job)], trace), jobs, 8)
    )


def _scan_job(texts: Sequence[str], settings: ScanSettings, reposts: Array, trace: bool) -> Scanned:
    composed = [normalize("NFC", text) for text in texts]
    points, bounds = code_points(composed)
    most, room = len(points), 2 * (len(points) + len(texts))
    scratch = np.zeros((2, max([0, *map(len, composed)]) + PADDING + 2), np.uint32)
    chars, origin = np.empty(room, np.uint32), np.zeros((2, room * trace), np.int32)
    tokens = (
        np.empty(most, np.int64),
        np.empty(most, np.int32),
        np.empty(most, np.uint8),
        np.empty(most, np.uint8),
    )
    ends, tallies = np.zeros((2, len(texts) + 1), np.int64), np.zeros((len(texts), 4), np.int32)
    how = *_packed(settings.part, tuple(settings.keep)), settings.lowercase, settings.spacing_alike
    size, count = scanner.scan_texts(
        points, bounds, reposts, describe(points), how, scratch, chars, origin, tokens, ends, tallies
    )
    chars, origin = chars[:size], origin[:, :size]
    if trace:
        for t, (text, read) in enumerate(zip(texts, composed, strict=True)):
            if text != read:
                spans = origin[:, ends[0, t] : ends[0, t + 1]]
                spans[:] = _places_before_composing(text)[spans]
    starts, lengths, kinds, cases = tokens
    terms = Terms(chars, starts[:count], lengths[:count], ends[1])
    return Scanned(Stream(chars, ends[0]), terms, kinds[:count], cases[:count], tallies, origin)


def _places_before_composing(text: str) -> Array:
    """For each position of the composed text, and its end, the position in ``text``."""
    places: list[int] = []
    start = 0
    for end in range(1, len(text) + 1):
        if end < len(text) and combining(text[end]):
            continue
        piece = normalize("NFC", text[start:end])
        following = text[end : end + 1]
        if normalize("NFC", piece + following) == piece + normalize("NFC", following):
            places += [min(start + i, end - 1) for i in range(len(piece))]
            start = end
    return np.array([*places, len(text)])


def _joined(parts: Iterable[Scanned]) -> Scanned:
    """Each part is let go as soon as it is copied, so a large batch is never held twice."""
    whole: list[Array] = []
    small = []
    for part in parts:
        starts = part.tokens.starts + (len(whole[0]) if whole else 0)
        pieces = part.stream.symbols, starts, part.tokens.lengths, part.kinds, part.cases
        whole = whole or [np.empty(0, piece.dtype) for piece in pieces]
        for values, piece in zip(whole, pieces, strict=True):
            extend(values, piece)
        small.append(
            (np.diff(part.stream.offsets), np.diff(part.tokens.offsets), part.tallies, part.origin.T)
        )
    chars, starts, lengths, kinds, cases = whole
    sizes, counts, tallies, origin = map(np.concatenate, zip(*small, strict=True))
    terms = Terms(chars, starts, lengths, offsets_of(counts))
    return Scanned(Stream(chars, offsets_of(sizes)), terms, kinds, cases, tallies, origin.T.copy())

"""How much a row gives a model to go on, and whether that is enough for a label."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts
from sociolect.features.views import BEHAVIOURAL
from sociolect.model.rows import BLANK
from sociolect.model.scoring import Reader
from sociolect.text import scanner

FEWEST_POSTS = 20
# The reasons for giving no label, by code.
NOTES = (
    None,
    "no words to go on",
    "only reposted or quoted text",
    "written in a script that the model has not seen",
    "unlike any text that the model has seen",
    f"under {FEWEST_POSTS} posts, too few to judge behaviour",
    "none of the known labels",
)
FINE, EMPTY, QUOTED, SCRIPT, UNLIKE, FEW_POSTS, NOVEL = range(7)
_PLAIN = ("chars", "cased-chars", "words", "tokens")


@dataclass(frozen=True)
class Extent:
    """The amounts in each row."""

    posts: Array
    chars: Array  # of its own text, as scanned
    letters: Array
    quoted: Array  # tokens of someone else's
    known: Array  # letters that are in the model's alphabet

    def take(self, rows: Array) -> Extent:
        return Extent(*(values[rows] for values in vars(self).values()))


@bare_kernel
def _measure(
    symbols: Array, offsets: Array, tallies: Array, rows: Array, alphabet: Array, out: Array
) -> None:
    """``out`` is (5, rows), as the fields of ``Extent``. The last entry of ``alphabet`` is 0."""
    last = len(alphabet) - 1
    for row in range(len(rows) - 1):
        out[0, row] = rows[row + 1] - rows[row]
        for text in range(rows[row], rows[row + 1]):
            out[1, row] += max(offsets[text + 1] - offsets[text] - BLANK, 0)
            out[2, row] += tallies[text, scanner.LETTERS]
            out[3, row] += tallies[text, scanner.QUOTED_TOKENS]
        known = 0
        for symbol in symbols[offsets[rows[row]] : offsets[rows[row + 1]]]:
            known += alphabet[min(symbol, last)]
        out[4, row] = known if last else out[2, row]


def extent_of(posts: Posts, alphabet: Array | None = None) -> Extent:
    """With no ``alphabet``, every letter counts as known."""
    scanned, out = posts.with_content().scanned(), np.zeros((5, len(posts)), np.int64)
    table = np.zeros(1, np.uint8) if alphabet is None else alphabet
    _measure(scanned.stream.symbols, scanned.stream.offsets, scanned.tallies, posts.rows, table, out)
    return Extent(*out)


def alphabet_of(posts: Posts, readers: Mapping[str, Reader]) -> Array:
    """The letters of the stored n-grams or, where those are not plain text, of the training texts."""
    plain = [r.vocabulary for r in readers.values() if r.vocabulary is not None and r.view.stream in _PLAIN]
    if plain and not posts.settings.mask_content:
        points = np.unique(np.concatenate([v.last if v.lexicon is None else v.lexicon.chars for v in plain]))
        found = "".join(map(chr, points.tolist()))
    else:
        found = "".join(set().union(*posts.texts[:: len(posts.texts) // 20_000 + 1]))
    return np.array(sorted({ord(letter) for letter in found.lower() if letter.isalpha()}), np.uint32)


@dataclass(frozen=True)
class Gate:
    """What a model asks of a row before it gives a label."""

    letters: Array  # the code points that it knows
    behavioural: bool  # then amounts are posts, and words are not needed
    probe: str = ""  # the view whose share of known n-grams tells familiar text from gibberish

    @classmethod
    def of(cls, posts: Posts, readers: Mapping[str, Reader]) -> Gate:
        behavioural = any(reader.view.name in BEHAVIOURAL for reader in readers.values())
        probes = sorted(
            (_PLAIN.index(r.view.stream), n) for n, r in readers.items() if r.view.stream in _PLAIN
        )
        return cls(
            alphabet_of(posts, readers), behavioural, probes[0][1] if probes and not behavioural else ""
        )

    @cached_property
    def alphabet(self) -> Array:
        table = np.zeros(int(self.letters.max(initial=0)) + 2, np.uint8)
        table[self.letters] = 1
        return table

    def amounts(self, extent: Extent) -> Array:
        """What calibration goes by."""
        return extent.posts if self.behavioural else extent.chars

    def notes(self, extent: Extent) -> Array:
        """For each row, the code of the reason why it gets no label, or 0."""
        if self.behavioural:
            return (extent.posts < FEWEST_POSTS) * FEW_POSTS
        notes = np.empty(len(extent.posts), np.int64)
        _fill_notes(extent.letters, extent.known, extent.quoted, notes)
        return notes


@bare_kernel
def _fill_notes(letters: Array, known: Array, quoted: Array, notes: Array) -> None:
    for row in range(len(notes)):
        if letters[row]:
            notes[row] = SCRIPT if known[row] * 5 < letters[row] else 0
        else:
            notes[row] = QUOTED if quoted[row] else EMPTY


def known_share(reader: Reader, found: Array, extent: Extent) -> Array:
    """The share of each row's character n-grams that the model has; for words, whether it has any."""
    if reader.view.stream not in _PLAIN[:2]:
        return (found > 0).astype(np.float64)
    low, high = reader.view.ngrams
    shares = found.astype(np.float64)
    _divide_by_possible(shares, extent.chars, extent.posts, low, high)
    return shares


@bare_kernel
def _divide_by_possible(found: Array, chars: Array, posts: Array, low: int, high: int) -> None:
    for row in range(len(found)):
        possible = (high - low + 1) * (chars[row] + posts[row] * (BLANK - (low + high) / 2))
        found[row] = min(found[row] / max(possible, 1), 1)


def trust(share: Array, usual: float) -> Array:
    """From 1 for a row as familiar as held-out text, down to 0 for one far less so."""
    return np.clip((share / max(usual, 1e-9) - 0.7) / 0.3, 0, 1)

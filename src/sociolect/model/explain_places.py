"""Where in the original texts each symbol of a view, and so each n-gram, came from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from sociolect.base.arrays import Array, owners_of
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts, unclosed
from sociolect.features.streams import of_terms
from sociolect.features.timelines import CODE_NAMES
from sociolect.features.views import QUOTED, symbols
from sociolect.model.scoring import Reader
from sociolect.ngrams.lexicon import Lexicon
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.chars import CLASS_BITS, UNSPACED, code_points, describe, readable
from sociolect.text.streams import Stream, Terms

_SKIPPING = ("function-words", "content-words", "content-stems", "misspellings")  # n-grams step over words


@dataclass(frozen=True)
class Words:
    """The tokens of the authors' own text, or of what they quote. Evidence is told in these."""

    tokens: Terms  # as the model reads them
    origin: Array  # (2, tokens): the span in the original text

    @classmethod
    def of(cls, posts: Posts, quoted: bool) -> Words:
        def make() -> Words:
            scanned = posts.scanned("quoted" if quoted else "own")
            origin = of_terms(scanned, scanned.tokens).origin
            return cls(scanned.tokens, np.zeros((2, 0), np.int32) if origin is None else origin)

        return posts.once(("words", posts.settings, quoted), make)

    def __len__(self) -> int:
        return len(self.origin[0])

    @cached_property
    def texts(self) -> Array:
        """The text that each is in."""
        return owners_of(self.tokens.offsets)

    @cached_property
    def distinct(self) -> tuple[Lexicon, Array]:
        """The distinct words, and the number of each token among them, from 1."""
        lexicon, stream = Lexicon.learn(self.tokens)
        return lexicon, unclosed(stream)


@dataclass(frozen=True)
class Placed:
    """One view of posts, with a place in the text for each position of its stream."""

    vocabulary: Vocabulary
    stream: Stream
    states: Array  # the longest known n-gram that starts at each position
    origin: Array  # (2, positions); empty spans for the spaces that scanning puts between tokens
    words: Words
    quoted: bool

    @cached_property
    def solid(self) -> Array:
        solid: Array = self.origin[1] > self.origin[0]
        return solid

    @cached_property
    def homes(self) -> Array:
        """The word that each position belongs to. A space goes with the word after it."""
        homes = np.zeros(len(self.states), np.uint32)
        starts = np.ascontiguousarray(self.words.origin[0])
        _find_homes(self.origin[0].copy(), self.stream.offsets, starts, self.words.tokens.offsets, homes)
        return homes

    def occurrences(self, columns: Array) -> tuple[Array, Array, Array]:
        """Every occurrence of some n-grams, in text order: its column, its first and its last position."""
        tree, wanted = self.vocabulary, np.zeros(len(self.vocabulary.parent), bool)
        wanted[tree.nodes[columns]] = True
        positions, nodes, found = np.arange(len(self.states)), self.states, []
        for _ in range(max(tree.longest, 1)):
            found.append(np.stack([positions[hits := wanted[nodes]], nodes[hits]]))
            nodes = tree.parent[nodes]
        first, nodes = (pairs := np.hstack(found))[:, np.argsort(pairs[0], kind="stable")]
        last = first + tree.depth[nodes] - 1
        # An n-gram that starts or ends with a space is shown without it.
        first += ~self.solid[first] & (first < last)
        last -= ~self.solid[last] & (first < last)
        return np.asarray(np.searchsorted(tree.nodes, nodes)), first, last

    def texts_at(self, positions: Array) -> Array:
        return np.searchsorted(self.stream.offsets, positions, "right") - 1


@bare_kernel
def _find_homes(places: Array, offsets: Array, starts: Array, word_offsets: Array, homes: Array) -> None:
    """For each position, the last word of its text that starts at or before its place."""
    for text in range(len(offsets) - 1):
        word, end = word_offsets[text], word_offsets[text + 1]
        for position in range(offsets[text], offsets[text + 1]):
            while word + 1 < end and starts[word + 1] <= places[position]:
                word += 1
            homes[position] = word


def place(posts: Posts, reader: Reader) -> Placed | None:
    """A view of traced ``posts``; None for one with no place in the text, such as measures."""

    def make() -> Placed | None:
        if reader.vocabulary is None or (read := symbols(posts, reader.view.stream)).per_row:
            return None
        stream, quoted = reader.vocabulary.stream(read.source), reader.view.stream in QUOTED
        origin = np.zeros((2, len(stream.symbols)), np.int32)
        if read.origin is not None and isinstance(read.source, Terms):
            origin[:, np.arange(read.origin.shape[1]) + owners_of(read.source.offsets)] = read.origin
        elif read.origin is not None:
            origin[:] = read.origin
        states = reader.vocabulary.match(stream)
        return Placed(reader.vocabulary, stream, states, origin, Words.of(posts, quoted), quoted)

    return posts.once((Placed, id(reader)), make)


def counts_of(posts: Posts, reader: Reader) -> Sparse:
    """A view's counts, kept where ``Classifier.score`` looks for them, so that the text is matched once."""

    def count() -> Sparse:
        if (placed := place(posts, reader)) is None:
            return reader.count(posts)
        return placed.vocabulary.counts_of(placed.states, placed.stream.offsets[posts.rows])

    return posts.once((Sparse, id(reader)), count)


def feature_names(reader: Reader, columns: Array) -> list[str]:
    """Some of a view's features as a person reads them. In character n-grams, ␣ is a word's edge."""
    if reader.vocabulary is None:
        return [reader.names[column].replace("_", " ") for column in columns.tolist()]
    if reader.vocabulary.lexicon is not None:
        spelled, gap = reader.vocabulary.symbols(columns), " … " if reader.view.stream in _SKIPPING else " "
        numbers = np.unique(spelled[spelled > 0]).astype(np.int64)
        terms = dict(zip(numbers.tolist(), reader.vocabulary.lexicon.take(numbers).strings(), strict=True))
        return [_phrase([terms[symbol] for symbol in row if symbol], gap) for row in spelled.tolist()]
    names = reader.vocabulary.names(columns)
    if reader.view.stream == "fingerprint":
        return [", then ".join(CODE_NAMES[ord(letter) - ord("A")] for letter in name) for name in names]
    return [readable(name).replace(" ", "␣").replace("\n", "⏎") for name in names]


def _phrase(terms: list[str], gap: str) -> str:
    """Terms as they would be written.

    >>> _phrase(["to", "東", "京"], " ")
    'to 東京'
    """
    phrase = terms[0]
    for before, term in pairwise(terms):
        phrase += term if gap == " " and is_unspaced(before) and is_unspaced(term) else gap + term
    return readable(phrase)


def is_unspaced(term: str) -> bool:
    """Whether a term starts in a script that puts no spaces between words."""
    return term >= "\u0e00" and describe(code_points([term[0]])[0])[ord(term[0])] & CLASS_BITS == UNSPACED

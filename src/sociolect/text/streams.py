"""The two shapes in which text reaches the n-gram engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sociolect.base.arrays import Array, offsets_of, run_sums
from sociolect.text.chars import code_points, to_text


@dataclass(frozen=True)
class Stream:
    """Symbols of many texts. Each text ends with 0, and no n-gram holds a 0."""

    symbols: Array  # uint32
    offsets: Array  # int64, texts + 1

    @classmethod
    def of(cls, symbols: Array, offsets: Array) -> Stream:
        """From symbols of 1 or more that have no closing zeros yet.

        >>> Stream.of(np.array([7, 8, 9]), np.array([0, 2, 3])).symbols.tolist()
        [7, 8, 0, 9, 0]
        """
        return cls(np.insert(symbols.astype(np.uint32), offsets[1:], 0), offsets + np.arange(len(offsets)))

    def joined(self, rows: Array) -> Stream:
        """One row for each run ``rows[u]:rows[u + 1]`` of texts. N-grams still stop where a text ends."""
        return Stream(self.symbols, self.offsets[rows])


@dataclass(frozen=True)
class Terms:
    """Strings of many texts, such as words or tags, as slices of one array of code points."""

    chars: Array  # uint32
    starts: Array  # int64, terms
    lengths: Array  # int32, terms
    offsets: Array  # int64, texts + 1

    @classmethod
    def of(cls, texts: Sequence[Sequence[str]]) -> Terms:
        """From a list of strings for each text."""
        chars, bounds = code_points(list(chain.from_iterable(texts)))
        counts = np.fromiter(map(len, texts), np.int64, len(texts))
        return cls(chars, bounds[:-1], np.diff(bounds).astype(np.int32), offsets_of(counts))

    def where(self, keep: Array) -> Terms:
        """Only the terms for which ``keep`` is true."""
        return Terms(
            self.chars, self.starts[keep], self.lengths[keep], offsets_of(run_sums(keep, self.offsets))
        )

    def with_some(self, which: Array, chars: Array, starts: Array, lengths: Array) -> Terms:
        """These terms, with slices of other ``chars`` in place of those for which ``which`` is true."""
        starts = np.where(which, starts + len(self.chars), self.starts)
        return Terms(
            np.concatenate([self.chars, chars]), starts, np.where(which, lengths, self.lengths), self.offsets
        )

    def strings(self) -> list[str]:
        """Every term, in order."""
        text = to_text(self.chars)
        spans = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    def lists(self) -> list[list[str]]:
        """The terms of each text."""
        strings, bounds = self.strings(), self.offsets.tolist()
        return [strings[bounds[text] : bounds[text + 1]] for text in range(len(bounds) - 1)]

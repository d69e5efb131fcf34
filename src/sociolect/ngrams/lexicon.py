"""Strings as symbols: an exact table from each distinct term to a number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sociolect.base.arrays import Array, offsets_of, ranges, stretches
from sociolect.base.kernel import bare_kernel
from sociolect.base.threads import in_threads
from sociolect.text.chars import code_points, to_text
from sociolect.text.streams import Stream, Terms

_JOB_TERMS = 1 << 17


@bare_kernel
def _number(
    terms: tuple[Array, Array, Array, Array],
    texts: tuple[int, int],
    known: tuple[Array, Array, Array],
    size: int,
    add: bool,
    out: Array,
) -> tuple[int, int]:
    """Write the number of each term of ``texts`` to ``out``, with a 0 after each text.

    ``known`` is (chars, bounds, slots): term k is ``chars[bounds[k - 1]:bounds[k]]``, and ``slots`` (2^m, 2)
    holds (hash, number). An unknown term is 0, or with ``add`` the next number after ``size``.
    Returns the text at which room ran out, else the last text's end, and the new size.
    """
    chars, starts, lengths, offsets = terms
    known_chars, bounds, slots = known
    mask = len(slots) - 1
    for text in range(texts[0], texts[1]):
        for term in range(offsets[text], offsets[text + 1]):
            start, length = starts[term], lengths[term]
            digest = 1
            for i in range(length):
                digest = (digest + chars[np.uint64(start + i)]) * 0x2545F4914F6CDD1D
            slot, check = digest >> 32 & mask, digest >> 8 & 0xFFFFFFFF
            number = slots[slot, 1]
            while number:
                base = bounds[number - 1]
                if slots[slot, 0] == check and bounds[number] - base == length:
                    differ = 0
                    for i in range(length):
                        differ |= known_chars[np.uint64(base + i)] ^ chars[np.uint64(start + i)]
                    if differ == 0:
                        break
                slot = (slot + 1) & mask
                number = slots[slot, 1]
            if number == 0 and add:
                base = bounds[size]
                if size + 1 == len(bounds) or base + length > len(known_chars):
                    return text, size
                for i in range(length):
                    known_chars[base + i] = chars[start + i]
                size += 1
                bounds[size] = base + length
                slots[slot, 0], slots[slot, 1] = check, size
                out[term + text] = size
            else:
                out[term + text] = number
        out[offsets[text + 1] + text] = 0
    return texts[1], size


def _parts(terms: Terms) -> tuple[Array, Array, Array, Array]:
    return terms.chars, terms.starts, terms.lengths, terms.offsets


@dataclass(frozen=True)
class Lexicon:
    """Distinct terms, numbered from 1."""

    chars: Array  # uint32
    bounds: Array  # int64, terms + 1

    @classmethod
    def of(cls, strings: list[str]) -> Lexicon:
        """From distinct strings, in their order."""
        return cls(*code_points(strings))

    @classmethod
    def learn(cls, terms: Terms) -> tuple[Lexicon, Stream]:
        """Every distinct term in order of appearance, and the texts as their numbers.

        >>> lexicon, stream = Lexicon.learn(Terms.of([["to", "be"], ["be"]]))
        >>> lexicon.strings(), stream.symbols.tolist()
        (['to', 'be'], [1, 2, 0, 2, 0])
        """
        texts = len(terms.offsets) - 1
        symbols = np.empty(len(terms.starts) + texts, np.uint32)
        lexicon, done, room = cls.of([]), 0, min(len(terms.starts) + 1, 1 << 16)
        while done < texts:
            known = lexicon._table(room, min(len(terms.chars), 16 * room))
            done, size = _number(_parts(terms), (done, texts), known, len(lexicon), True, symbols)
            lexicon = cls(known[0][: known[1][size]].copy(), known[1][: size + 1].copy())
            room *= 4
        return lexicon, Stream(symbols, terms.offsets + np.arange(texts + 1))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def strings(self) -> list[str]:
        """The terms; number k is at index k - 1."""
        text, bounds = to_text(self.chars), self.bounds.tolist()
        return [text[bounds[k] : bounds[k + 1]] for k in range(len(self))]

    def take(self, numbers: Array) -> Lexicon:
        """A lexicon of just these terms, in this order."""
        starts = self.bounds[numbers - 1]
        lengths = self.bounds[numbers] - starts
        return Lexicon(self.chars[ranges(starts, lengths)], offsets_of(lengths))

    def lookup(self, terms: Terms) -> Stream:
        """The texts as numbers, with 0 for a term that is not here."""
        texts = len(terms.offsets) - 1
        symbols, known = np.empty(len(terms.starts) + texts, np.uint32), self._known
        if len(symbols) <= _JOB_TERMS:
            _number(_parts(terms), (0, texts), known, 0, False, symbols)
        else:
            jobs = stretches(terms.offsets, _JOB_TERMS)
            in_threads(lambda job: _number(_parts(terms), job, known, 0, False, symbols), jobs)
        return Stream(symbols, terms.offsets + np.arange(texts + 1))

    @cached_property
    def _known(self) -> tuple[Array, Array, Array]:
        return self._table(len(self) + 1, 0)

    def _table(self, room: int, spare_chars: int) -> tuple[Array, Array, Array]:
        """A hash table of these terms with room for ``room`` in all."""
        slots = np.zeros((2 << room.bit_length(), 2), np.uint32)
        known = np.empty(len(self.chars) + spare_chars, np.uint32), np.zeros(room + 1, np.int64), slots
        own = self.chars, self.bounds[:-1], np.diff(self.bounds).astype(np.int32), np.array([0, len(self)])
        _number(own, (0, 1), known, 0, True, np.empty(len(self) + 1, np.uint32))
        return known

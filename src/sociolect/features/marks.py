"""What each post holds, as counts and as hashes by which repetition can be told.

Hashes have 64 bits, and 0 stands for "nothing here".
"""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel
from sociolect.text.scan import Scanned
from sociolect.text.scanner import HASHTAG, MENTION, NUMBER, PUNCT, URL, WORD

# Counts per post, after one for each kind of token.
CAPITALISED, CHARACTERS, RETWEETED, OPENS_WITH_MENTION, OPENS_IN_LOWER_CASE, ENDS_WITH_LINK = range(9, 15)
# Hashes per post: all tokens, the words alone, the layout, the first two words, the last two, the first host.
WHOLE, WORDING, LAYOUT, OPENING, ENDING, HOST = range(6)
MEMORY = 100  # a repeat is of one of this many earlier posts, so a long timeline is not more repetitive
# In a script without spaces each character is a word, and four of them are no distinctive phrase.
PHRASE_WORDS, PHRASE_CHARACTERS = 4, 12


@dataclass(frozen=True)
class Marks:
    counts: Array  # int32 (posts, 15)
    keys: Array  # int64 (posts, 6)
    tokens: Array  # int64 per token
    phrases: Array  # int64 per token: the phrase that ends with this word


def marks_of(scanned: Scanned) -> Marks:
    """The marks of texts that were scanned whole and unmasked."""
    terms = scanned.tokens
    posts, tokens = len(terms.offsets) - 1, len(terms.starts)
    marks = Marks(
        np.zeros((posts, ENDS_WITH_LINK + 1), np.int32),
        np.zeros((posts, HOST + 1), np.int64),
        np.empty(tokens, np.int64),
        np.zeros(tokens, np.int64),
    )
    spans = terms.chars, terms.starts, terms.lengths, terms.offsets
    _count(spans, scanned.kinds, scanned.cases, marks.counts)
    words = np.empty((2, int(np.diff(terms.offsets).max(initial=0))), np.int64)
    _hash(spans, scanned.kinds, words, marks.keys, marks.tokens, marks.phrases)
    return marks


def repeats(keys: Array, kinds: Array, offsets: Array, rows: Array, width: int) -> Array:
    """(rows, width): for each kind of key, the share that one of the row's last MEMORY posts also had.

    Post p has ``keys[offsets[p]:offsets[p + 1]]``. NaN where a row has no key of a kind.
    """
    tallies = np.zeros((2, len(rows) - 1, width), np.int64)
    table = np.empty((2 << int(np.diff(offsets[rows]).max(initial=0)).bit_length(), 2), np.int64)
    _repeats(keys, kinds, offsets, rows, table, tallies)
    return share(tallies[1], tallies[0])


def share(part: Array, whole: Array) -> Array:
    """``part / whole``, and NaN where there is no whole."""
    shares: Array = part / np.where(whole > 0, whole, np.nan)
    return shares


@bare_kernel
def mixed(digest: int, value: int) -> int:
    digest = (digest + value + 1) * 0x2545F4914F6CDD1D
    return digest ^ (digest >> 29)


@bare_kernel
def _count(spans: tuple[Array, Array, Array, Array], kinds: Array, cases: Array, counts: Array) -> None:
    chars, starts, lengths, offsets = spans
    for post in range(len(counts)):
        first, end = offsets[post], offsets[post + 1]
        if first == end:
            continue
        for token in range(first, end):
            kind = kinds[token]
            if kind == WORD and counts[post, WORD] == 0:
                counts[post, OPENS_IN_LOWER_CASE] = cases[token] == 0
            counts[post, kind] += 1
            counts[post, CAPITALISED] += (kind == WORD) & (cases[token] > 0)
            counts[post, CHARACTERS] += lengths[token] * (kind != URL)
        counts[post, OPENS_WITH_MENTION] = kinds[first] == MENTION
        counts[post, ENDS_WITH_LINK] = kinds[end - 1] == URL
        if end > first + 1 and lengths[first] == 2 and kinds[first + 1] == MENTION:
            counts[post, RETWEETED] = chars[starts[first]] == 114 and chars[starts[first] + 1] == 116


@bare_kernel
def _host(chars: Array, start: int, end: int) -> int:
    digest = 0
    for i in range(start, end):
        if chars[i] != 47:
            digest = mixed(digest, chars[i])
        elif chars[i - 1] == 58 or chars[i - 1] == 47:  # the slashes after the scheme
            digest = 0
        else:
            break
    return digest


@bare_kernel
def _hash(
    spans: tuple[Array, Array, Array, Array],
    kinds: Array,
    words: Array,
    keys: Array,
    tokens: Array,
    phrases: Array,
) -> None:
    """``words`` (2, longest post) is scratch for the hash and the length of each word of one post."""
    chars, starts, lengths, offsets = spans
    for post in range(len(keys)):
        whole = wording = layout = count = 0
        previous = -1
        for token in range(offsets[post], offsets[post + 1]):
            kind, start, digest = kinds[token] + 0, starts[token], 0  # adding widens the byte
            for i in range(lengths[token]):
                digest = digest * 0x100000001B3 + chars[np.uint64(start + i)]
            digest = mixed(digest, 0)
            tokens[token] = digest
            whole = mixed(whole, digest)
            if kind == PUNCT or kind != previous:
                layout = mixed(layout, digest if kind == PUNCT else kind)
            previous = kind
            if kind == URL and keys[post, HOST] == 0:
                keys[post, HOST] = _host(chars, start, start + lengths[token])
            if kind <= NUMBER or kind == HASHTAG:
                words[0, count], words[1, count] = digest, lengths[token]
                wording = mixed(wording, digest if kind != NUMBER else 0)
                count += 1
                phrase = size = 0
                for back in range(1, count + 1):
                    phrase = phrase * 0x100000001B3 + words[0, count - back]
                    size += words[1, count - back]
                    if back >= PHRASE_WORDS and size >= PHRASE_CHARACTERS:
                        phrases[token] = mixed(phrase, 0)
                        break
        keys[post, WHOLE], keys[post, WORDING], keys[post, LAYOUT] = whole, wording, layout
        if count >= 2:
            keys[post, OPENING] = mixed(mixed(0, words[0, 0]), words[0, 1])
            keys[post, ENDING] = mixed(mixed(1, words[0, count - 2]), words[0, count - 1])


@bare_kernel
def _repeats(keys: Array, kinds: Array, offsets: Array, rows: Array, table: Array, tallies: Array) -> None:
    """``table`` holds (key, the last post that had it); ``tallies`` is (all and repeated, rows, kinds)."""
    for row in range(len(rows) - 1):
        size = 2
        while size < 2 * (offsets[rows[row + 1]] - offsets[rows[row]]):
            size *= 2
        for slot in range(size):
            table[slot, 0] = 0
        for post in range(rows[row], rows[row + 1]):
            for i in range(offsets[post], offsets[post + 1]):
                if keys[i] == 0:
                    continue
                key = keys[i] + kinds[i]
                slot = (key >> 8) & (size - 1)
                while table[slot, 0] != 0 and table[slot, 0] != key:
                    slot = (slot + 1) & (size - 1)
                ago = post - table[slot, 1] if table[slot, 0] == key else MEMORY + 1
                tallies[0, row, kinds[i]] += ago > 0
                tallies[1, row, kinds[i]] += 0 < ago <= MEMORY
                table[slot, 0], table[slot, 1] = key, post

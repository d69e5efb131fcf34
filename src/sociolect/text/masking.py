"""Replace stretches of scanned text by one symbol each, and keep track of where everything came from."""

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, ranges, run_sums
from sociolect.text import scanner
from sociolect.text.chars import CLASS_BITS, CONTENT_MASK, DIGIT, MARK, NAME_MASK, TABLE
from sociolect.text.scan import Scanned
from sociolect.text.streams import Stream, Terms

_FLAGS = (0x1F1E6, 0x1F1FF, 0x1F3F4)  # the regional indicators, and the base of the flags of regions


def masked(scanned: Scanned, starts: Array, ends: Array, mask: int) -> Scanned:
    """``scanned`` with ``mask`` for each stretch of symbols. Stretches are in order and do not overlap."""
    symbols, tokens = scanned.stream.symbols, scanned.tokens
    steps = np.zeros(len(symbols) + 1, np.int8)
    steps[starts + 1] += 1
    steps[ends] -= 1
    keep = np.cumsum(steps[:-1], dtype=np.int8) == 0
    dropped = offsets_of(ends - starts - 1)

    def moved(places: Array) -> Array:
        shifted: Array = places - dropped[np.searchsorted(ends, places, "right")]
        return shifted

    chars, masks = symbols[keep], starts - dropped[:-1]
    chars[masks] = mask
    origin = scanned.origin
    if origin.size:
        origin = origin[:, keep]
        origin[1, masks] = scanned.origin[1, ends - 1]
    # A token that starts inside a stretch merges into the one before it.
    stays = keep[tokens.starts]
    first = moved(tokens.starts[stays])
    last = moved((tokens.starts + tokens.lengths)[np.roll(stays, -1)])
    terms = Terms(chars, first, (last - first).astype(np.int32), offsets_of(run_sums(stays, tokens.offsets)))
    kinds = np.where(chars[first] == mask, np.uint8(scanner.WORD), scanned.kinds[stays])
    stream = Stream(chars, moved(scanned.stream.offsets))
    return Scanned(stream, terms, kinds, scanned.cases[stays], scanned.tallies, origin)


def without_content(scanned: Scanned, functional: Array) -> Scanned:
    """One mask for each flag and each word that is not ``functional``. The number 3rd becomes 9xx."""
    tokens = scanned.tokens
    first = tokens.chars[tokens.starts]
    flag = ((first >= _FLAGS[0]) & (first <= _FLAGS[1])) | (first == _FLAGS[2])
    name = (first == NAME_MASK) & (tokens.lengths == 1)
    content = flag | ((scanned.kinds == scanner.WORD) & ~functional & ~name)
    starts = tokens.starts[content]
    result = masked(scanned, starts, starts + tokens.lengths[content], CONTENT_MASK)
    numbers, chars = result.kinds == scanner.NUMBER, result.stream.symbols
    places = ranges(result.tokens.starts[numbers], result.tokens.lengths[numbers])
    classes = TABLE[chars[places]] & CLASS_BITS
    chars[places[classes <= MARK]] = ord("x")
    chars[places[classes == DIGIT]] = ord("9")
    return result


def symbols_behind(traced: Scanned, lengths: Array, texts: Array, starts: Array, ends: Array) -> Array:
    """(2, spans): the stretch of symbols that each span of an original text became; empty if not read.

    ``lengths`` are those of the original texts; span s is ``starts[s]:ends[s]`` of text ``texts[s]``.
    """
    bases = offsets_of(lengths)
    solid = np.flatnonzero(traced.origin[1] > traced.origin[0])
    origin = traced.origin[:, solid] + bases[np.searchsorted(traced.stream.offsets, solid, "right") - 1]
    first = np.searchsorted(origin[1], bases[texts] + starts, "right")
    after = np.searchsorted(origin[0], bases[texts] + ends, "left")
    solid = np.append(solid, 0)
    return np.where(after > first, [solid[first], solid[after - 1] + 1], 0)


def without_names(scanned: Scanned, stretches: Array) -> Scanned:
    """One mask for each of ``stretches`` (2, names). Addresses, mentions and hashtags stay as they are."""
    tokens, size = scanned.tokens, len(scanned.stream.symbols)
    name = np.zeros(size, np.int32)
    name[ranges(stretches[0], stretches[1] - stretches[0])] = (
        owners_of(offsets_of(np.diff(stretches.T)[:, 0])) + 1
    )
    addresses = scanned.kinds >= scanner.URL
    name[ranges(tokens.starts[addresses], tokens.lengths[addresses])] = 0
    spaces = np.flatnonzero(scanned.stream.symbols <= ord(" "))[:-1]
    name[spaces[(name[spaces - 1] == 0) | (name[spaces + 1] == 0)]] = 0
    starts = np.flatnonzero((name > 0) & (name != np.roll(name, 1)))
    ends = np.flatnonzero((name > 0) & (name != np.roll(name, -1))) + 1
    return masked(scanned, starts, ends, NAME_MASK)

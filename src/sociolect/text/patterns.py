"""Where a token of each kind ends.

Each function takes one text ``s`` of code points that is followed by at least PADDING zeros, so that looking
ahead needs no bounds check, and returns the end of the token that starts at ``i``, or ``i`` if there is none.
"""

# A chain of comparisons compiles faster than a test against a tuple.
# ruff: noqa: SIM109

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import inner
from sociolect.text.chars import CLASS_BITS, DIGIT, FOLD_SHIFT, LETTER, MARK, PICTOGRAPH, SPACE, UNSPACED

PADDING = 12
_LONGEST_NAME = 80  # bounds the look-ahead for an address, so that "a.a.a..." takes linear time


def packed(word: str) -> int:
    """Up to eight ASCII characters as one number, for comparisons inside a kernel."""
    return int.from_bytes(word.encode("ascii"), "big")


def charset(chars: str) -> tuple[int, int, int]:
    """A set of ASCII characters as three 48-bit masks."""
    bits = sum(1 << ord(char) for char in set(chars))
    return bits % 2**48, (bits >> 48) % 2**48, bits >> 96


_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_ALPHA, _ALNUM = charset(_LETTERS), charset(_LETTERS + "0123456789")
_HOST = charset(_LETTERS + "0123456789.-")
_LOCAL = charset(_LETTERS + "0123456789._+-")
_URL_STOP, _URL_TAIL, _URL_JOIN = charset('<>"]'), charset(".,;:!?'*"), charset("?&#%")
_EYES, _NOSE, _MOUTH = charset(":;="), charset("-'^"), charset(")(][DPpOo/\\|*3")
_SIDE_EYES, _NUMBER_JOIN = charset("^-><"), charset(".,:")
_HTTP, _HTTPS, _FTP, _WWW = map(packed, ("http", "https", "ftp", "www"))
_COM, _ORG, _NET, _EDU, _GOV = map(packed, ("com", "org", "net", "edu", "gov"))


@inner
def among(c: int, chars: tuple[int, int, int]) -> bool:
    if c < 48:
        return chars[0] >> c & 1 == 1
    if c < 96:
        return chars[1] >> (c - 48) & 1 == 1
    return c < 128 and chars[2] >> (c - 96) & 1 == 1


@inner
def spelled(s: Array, start: int, end: int, table: Array) -> int:
    """``packed`` of the lower-cased ``s[start:end]``, or 0 if it is too long or not ASCII."""
    value = 0
    for i in range(start, end):
        if s[i] > 127 or end - start > 7:
            return 0
        value = value << 8 | table[s[i]] >> FOLD_SHIFT
    return value


@inner
def word_end(s: Array, i: int, table: Array) -> int:
    """Letters, digits and marks, joined by an inner apostrophe, hyphen, underscore or decimal point."""
    while True:
        c = s[np.uint64(i)]
        kind = table[c] & CLASS_BITS
        if kind > MARK or kind == UNSPACED:
            if c == 32:
                return i
            after = table[s[i + 1]] & CLASS_BITS
            joins = after <= DIGIT and (c == 39 or c == 0x2019 or c == 45 or c == 95)
            digits = after == DIGIT and table[s[i - 1]] & CLASS_BITS == DIGIT
            if not (joins or (digits and among(c, _NUMBER_JOIN))):
                return i
        i += 1


@inner
def _link_end(s: Array, i: int, table: Array, spaced: bool) -> int:
    """The rest of a link. A tokeniser that split "https : //" also split "watch ? v=1 & t=2"."""
    start, depth = i, 0
    while True:
        c = s[i]
        kind = table[c] & CLASS_BITS
        if spaced and c == 32 and among(s[i + 1], _URL_JOIN) and s[i + 2] == 32:
            j = i + 3
            while among(s[j], _LOCAL):
                j += 1
            if j > i + 3 and (s[j] == 61 or s[i + 1] == 35 or s[i + 1] == 37):
                i = j
                continue
        depth += (c == 40) - (c == 41)
        prose = kind == UNSPACED and among(s[i - 1], _ALNUM)  # unspaced text may follow a link directly
        if prose or (kind >= SPACE and not 32 < c < 127) or among(c, _URL_STOP) or depth < 0:
            break
        i += 1
    while i > start and among(s[i - 1], _URL_TAIL):
        i -= 1
    return i


@inner
def _host_end(s: Array, i: int) -> tuple[int, int]:
    """The end of a dotted host name and the start of its last part; (i, i) if there is none."""
    end = last = i
    while among(s[end], _HOST) and end - i < _LONGEST_NAME:
        if s[end] == 46:
            if not among(s[end + 1], _ALNUM):
                break
            last = end + 1
        end += 1
    if last <= i + 1 or end - last < 2 or not (among(s[last], _ALPHA) and among(s[end - 1], _ALPHA)):
        return i, i
    return end, last


@inner
def url_end(s: Array, i: int, word: int, table: Array) -> int:
    """A link with a scheme, with "www.", with a path, or under a common top-level domain."""
    first = spelled(s, i, word, table)
    if first == _HTTP or first == _HTTPS or first == _FTP:
        colon = word + (s[word] == 32)
        slash = colon + 1 + (s[colon + 1] == 32)
        if s[colon] == 58 and s[slash] == 47 and s[slash + 1] == 47:
            return _link_end(s, slash + 2, table, slash > word + 1)
        if s[colon] == 58 and s[slash] == 47 and s[slash + 1] == 32 and s[slash + 2] == 47:
            return _link_end(s, slash + 3 + (s[slash + 3] == 32), table, True)
    end, last = _host_end(s, i)
    if end > i:
        top = spelled(s, last, end, table)
        common = top == _COM or top == _ORG or top == _NET or top == _EDU or top == _GOV
        sure, more = common or first == _WWW, among(s[end + 1], _ALNUM)
        path = s[end] == 47 and (sure or (end - last <= 3 and more))
        if path or (sure and more and (s[end] == 63 or (s[end] == 58 and s[end + 1] < 58))):  # query or port
            return _link_end(s, end, table, False)
        if sure:
            return end
    return i


@inner
def scheme_start(s: Array, i: int, word: int, table: Array) -> int:
    """Where a link begins that is glued to the word ``s[i:word]``, as in "lookhttp://"; else ``word``."""
    start = word - 4 - (s[word - 1] == 115)
    glued = start > i and s[word] == 58 and s[word + 1] == 47 and spelled(s, start, start + 4, table) == _HTTP
    return start if glued else word


@inner
def email_end(s: Array, i: int, word: int) -> int:
    at = word
    while among(s[at], _LOCAL) and at - i < _LONGEST_NAME:
        at += 1
    gap = s[at] == 32 and s[at + 1] == 64 and s[at + 2] == 32
    if s[at + gap] != 64:
        return i
    host = at + 1 + 2 * gap
    end = _host_end(s, host)[0]
    return end if end > host else i


@inner
def name_end(s: Array, i: int, table: Array, handle: bool) -> int:
    """The name after "@" or "#". A handle may hold a host; a hashtag needs a letter."""
    end, letters = i, 0
    while True:
        kind = table[s[end]] & CLASS_BITS
        if (kind > MARK and s[end] != 95) or (handle and kind == UNSPACED and end > i and s[end - 1] < 128):
            break
        letters += kind == LETTER or kind == UNSPACED
        end += 1
    if not handle:
        return end if letters else i
    host = end + 1 if end > i and s[end] == 64 else i
    whole = _host_end(s, host)[0]
    return max(end, whole) if whole > host else end


@inner
def emoticon_end(s: Array, i: int, table: Array) -> int:
    c, end = s[i], i
    eyes = i + (c == 62)  # a frowning brow
    if among(s[eyes], _EYES):
        mouth = eyes + 1 + among(s[eyes + 1], _NOSE)
        if among(s[mouth], _MOUTH):
            end = mouth + 1
            while s[end] == s[mouth]:
                end += 1
    elif (c == 60 and s[i + 1] == 51) or (c == 94 and s[i + 1] == 94):  # <3 and ^^
        end = i + 2
    elif among(c, _SIDE_EYES) and (s[i + 1] == 95 or s[i + 1] == 46) and among(s[i + 2], _SIDE_EYES):
        end = i + 3
    return end if table[s[end]] & CLASS_BITS > DIGIT else i


@inner
def cluster_end(s: Array, i: int, table: Array) -> int:
    """One character with its marks; for emoji also skin tones, joined sequences and flags."""
    flag: bool = 0x1F1E6 <= s[i] <= 0x1F1FF and 0x1F1E6 <= s[i + 1] <= 0x1F1FF
    i += 1 + flag
    while table[s[i]] & CLASS_BITS == MARK or (s[i - 1] == 0x200D and table[s[i]] & CLASS_BITS == PICTOGRAPH):
        i += 1
    return i

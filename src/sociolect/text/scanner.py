"""The kernels that turn code points into a masked character stream and its tokens."""

# A chain of comparisons compiles faster than a test against a tuple.
# ruff: noqa: SIM109

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel, inner, signed
from sociolect.text.chars import (
    CLASS_BITS,
    DESCRIBED,
    DIGIT,
    FOLD_SHIFT,
    INVISIBLE,
    LETTER,
    LOWER_BIT,
    NEWLINE,
    PICTOGRAPH,
    SPACE,
    UNSPACED,
    UPPER_BIT,
    URL_MASK,
)
from sociolect.text.patterns import (
    PADDING,
    among,
    charset,
    cluster_end,
    email_end,
    emoticon_end,
    name_end,
    packed,
    scheme_start,
    spelled,
    url_end,
    word_end,
)

# Kinds of token. The last four are in the order of their masks.
WORD, NUMBER, PUNCT, EMOJI, EMOTICON, URL, EMAIL, MENTION, HASHTAG = range(9)
# The case of a token: no capitals, one leading capital, all capitals, or any other mix.
LOWER, TITLE, UPPER, MIXED = range(4)
# Which words to read.
OWN, QUOTED, ALL = 1, 2, 3
# What the scanner counts in each text.
LETTERS, QUOTED_TOKENS, SPACED_STOPS, STOPS = range(4)

# A longer text is several posts in one. There "RT @" marks the rest of its line, up to a post's length.
_JOINED_POSTS, _LONGEST_REPOST = 1000, 300

_NAMED = {"amp": "&", "gt": ">", "lt": "<", "quot": '"', "apos": "'", "nbsp": " "}
_ENTITIES = np.array([(packed(name), ord(char)) for name, char in _NAMED.items()])
_S, _M, _D, _RE, _VE, _LL = map(packed, ("s", "m", "d", "re", "ve", "ll"))
_ADDRESS_GOES_ON, _STOPS, _EYES, _REPEATED = charset(".@+:"), charset(".,"), charset(":;"), charset("!?.")


@inner
def _entity(points: Array, i: int, end: int, table: Array) -> tuple[int, int]:
    """The character and the end of "gt;", " gt ;" or "#x27;" after an "&"; (0, i) if there is none."""
    start = i + (i < end and points[i] == 32)
    stop = start
    while stop < min(end, start + 7) and points[stop] != 59 and points[stop] != 32:
        stop += 1
    semicolon, char = stop + (stop < end and points[stop] == 32), 0
    if semicolon >= end or points[semicolon] != 59:
        return 0, i
    if points[start] == 35:
        base = 16 if points[start + 1] | 32 == 120 else 10
        for k in range(start + 1 + (base == 16), stop):
            digit = points[k] - 48 if points[k] < 58 else (points[k] | 32) - 87
            char = char * base + digit if 0 <= digit < base else 0x110000
        char *= char < DESCRIBED[0][1] or DESCRIBED[1][0] <= char < DESCRIBED[1][1]
    name = spelled(points, start, stop, table)
    for k in range(len(_ENTITIES)):
        if name == _ENTITIES[k, 0]:
            char = _ENTITIES[k, 1]
    return char, semicolon + 1 if char else i


@inner
def _was_split(s: Array, i: int, table: Array) -> bool:
    """Whether the space at ``i`` is a tokeniser's: "do n't", "it 's", ": )" and "! !"."""
    before, after = s[i - 1], s[i + 1]
    if after == 110 or after == 39 or after == 0x2019:
        if table[before] & CLASS_BITS != LETTER:
            return False
        if after == 110:
            return bool((s[i + 2] == 39 or s[i + 2] == 0x2019) and word_end(s, i + 1, table) == i + 4)
        if table[s[i + 2]] & CLASS_BITS != LETTER:
            return False
        end = word_end(s, i + 2, table)
        rest = spelled(s, i + 2, end, table)
        return rest == _S or rest == _M or rest == _D or rest == _RE or rest == _VE or rest == _LL
    return bool((after == 41 and among(before, _EYES)) or (after == before and among(after, _REPEATED)))


@inner
def _prepare(points: Array, start: int, end: int, table: Array, alike: bool, s: Array, source: Array) -> int:
    """Copy one text to ``s[1:n]`` with entities decoded and invisible characters dropped; return n."""
    n, i = 1, start
    while i < end:
        c = signed(points[np.uint64(i)])
        source[np.uint64(n)] = i - start
        i += 1
        if c == 38:
            char = c
            while char == 38:  # exports often escape twice
                char, i = _entity(points, i, end, table)
                c = char or c
        elif alike and (c == 96 or c == 39) and i < end and points[i] == c:  # Treebank quotes
            c, i = 34, i + 1
        s[np.uint64(n)] = c
        n += table[np.uint64(c)] & CLASS_BITS != INVISIBLE
    source[n] = end - start
    for i in range(n, n + PADDING):
        s[i] = 0
    return n


@inner
def _rejoin(s: Array, source: Array, n: int, table: Array) -> int:
    """Drop the spaces that a tokeniser put in; return the new n."""
    kept, following, beyond = 1, s[1:], s[2:]
    for i in range(np.uint64(1), np.uint64(n)):
        c, after, then = s[i], following[i], beyond[i]
        clitic = (after == 39) | (after == 0x2019) | ((after == 110) & ((then == 39) | (then == 0x2019)))
        suspect = (c == 32) & (clitic | (after == 41) | (after == 33) | (after == 63) | (after == 46))
        if not (suspect and _was_split(s, signed(i), table)):
            s[np.uint64(kept)], source[np.uint64(kept)] = c, source[i]
            kept += 1
    source[kept] = source[n]
    for i in range(kept, n):
        s[i] = 0
    return kept


@inner
def _token(s: Array, i: int, table: Array, glued: bool) -> tuple[int, int]:
    """The kind and end of the token at ``i``. ``glued`` says that it touches a word before it."""
    c = s[i]
    kind = table[c] & CLASS_BITS
    if kind <= DIGIT:
        end = word_end(s, i + 1, table)
        after = s[end]
        spaced = after == 32 and (s[end + 1] == 58 or s[end + 1] == 64)
        if spaced or (after != 32 and s[end + 1] > 32 and among(after, _ADDRESS_GOES_ON)):
            address = email_end(s, i, end)
            if address > i:
                return EMAIL, address
            address = url_end(s, i, end, table)
            if address > i:
                return URL, address
            end = scheme_start(s, i, end, table)
        if after == 47 and end == i + 1 and (c == 117 or c == 114) and s[i - 2 * (s[i - 1] == 47)] != 47:
            name = name_end(s, end + 1, table, False)  # Reddit's u/name and r/community
            if name > end + 2:
                return (MENTION if c == 117 else HASHTAG), name
        return (WORD if kind == LETTER else NUMBER), end
    if kind == UNSPACED or kind == PICTOGRAPH:
        return (WORD if kind == UNSPACED else EMOJI), cluster_end(s, i, table)
    if c == 64 or c == 35 or c == 0xFF20 or c == 0xFF03:
        handle = c == 64 or c == 0xFF20
        name = i + 1 + (s[i + 1] == 32 and not glued and table[s[i + 2]] & CLASS_BITS == LETTER)
        end = name_end(s, name, table, handle)
        if end > name + 2 * glued:  # but not "amig@s" or "C#m"
            return (MENTION if handle else HASHTAG), end
    end = emoticon_end(s, i, table)
    if end > i:
        return EMOTICON, end
    end = cluster_end(s, i, table)
    while s[end] == c and c != 64 and c != 35:
        end += 1
    return PUNCT, end


@bare_kernel
def scan_texts(
    points: Array,
    bounds: Array,
    reposts: Array,
    table: Array,
    settings: tuple[int, int, bool, bool],
    scratch: Array,
    chars: Array,
    origin: Array,
    tokens: tuple[Array, Array, Array, Array],
    ends: Array,
    tallies: Array,
) -> tuple[int, int]:
    """Scan the texts ``points[bounds[t]:bounds[t + 1]]``; return the numbers of chars and of tokens.

    ``settings``: the part to read, a bit for each kind of token left unmasked, lower case, spacing alike.
    Fills ``chars`` (a text is its tokens between spaces, then 0), ``origin`` (2, chars) unless it is empty,
    ``tokens`` (starts, lengths, kinds, cases), ``ends`` (2, texts + 1: of chars and of tokens) and
    ``tallies`` (texts, 4). ``scratch`` (2, longest text + PADDING + 2) starts as zeros.
    """
    part, kept, lowercase, alike = settings
    starts, lengths, kinds, cases = tokens
    s, source, trace = scratch[0], scratch[1], origin.shape[1] > 0
    out = count = 0
    for t in range(len(bounds) - 1):
        n = _prepare(points, bounds[t], bounds[t + 1], table, alike, s, source)
        if alike:
            n = _rejoin(s, source, n, table)
        joined, quote = n > _JOINED_POSTS, False
        theirs_until = n if reposts[t] else 0
        first, gap, line_start, previous, unspaced, i = out, 32, True, PUNCT, False, 1
        while i < n:
            c = s[np.uint64(i)]
            char_class = table[c] & CLASS_BITS
            if char_class == SPACE or char_class == NEWLINE:
                if char_class == NEWLINE:
                    line_start, quote = True, False
                    if joined and not reposts[t]:
                        theirs_until = 0
                gap = 10 if line_start and not alike else 32
                i += 1
                continue
            kind, end = WORD, i
            while table[s[np.uint64(end)]] & CLASS_BITS == LETTER:
                end += 1
            if end == i or s[end] != 32 or s[end + 1] == 58 or s[end + 1] == 64:  # else a plain word
                kind, end = _token(s, i, table, gap == 0 and previous <= NUMBER and not unspaced)
            marker = (c == 82 and s[i + 1] == 84) or (i == 1 and c == 114 and s[2] == 116)
            if marker and end == i + 2 and s[end + (s[end] == 32)] == 64:  # "RT @", or "rt @" at the start
                theirs_until = max(theirs_until, i + _LONGEST_REPOST if joined else n)
            quote |= line_start and c == 62 and kind == PUNCT
            theirs = quote or i < theirs_until
            tallies[t, QUOTED_TOKENS] += theirs
            if part & (QUOTED if theirs else OWN):
                if kind == PUNCT and end == i + 1 and among(c, _STOPS):
                    tallies[t, STOPS] += 1
                    tallies[t, SPACED_STOPS] += gap > 0
                if out == first or (alike and not (unspaced and char_class == UNSPACED)):
                    gap = 32
                if gap:
                    chars[out] = gap
                    if trace:
                        origin[0, out] = origin[1, out] = source[i]
                    out += 1
                start, uppers, lowers = out, 0, 0
                if kind >= URL and not kept >> kind & 1:
                    chars[out] = URL_MASK + kind - URL
                    if trace:
                        origin[0, out], origin[1, out] = source[i], source[end]
                    out += 1
                else:
                    for j in range(np.uint64(i), np.uint64(end)):
                        char, at = s[j], np.uint64(out)
                        entry = table[char]
                        chars[at] = entry >> FOLD_SHIFT if lowercase else char
                        uppers += entry & UPPER_BIT > 0
                        lowers += entry & LOWER_BIT > 0
                        if trace:
                            origin[0, at], origin[1, at] = source[j], source[signed(j) + 1]
                        out += char != 32  # an address may hold a tokeniser's spaces
                    if kind == WORD or kind >= URL:
                        tallies[t, LETTERS] += out - start
                case = LOWER if uppers == 0 else UPPER if uppers > 1 and lowers == 0 else MIXED
                if uppers == 1 and table[c] & UPPER_BIT:
                    case = TITLE
                starts[count], lengths[count], kinds[count], cases[count] = start, out - start, kind, case
                count += 1
            gap, line_start, previous, unspaced, i = 0, False, kind, char_class == UNSPACED, end
        if out > first:
            chars[out] = 32
            if trace:
                origin[0, out] = origin[1, out] = origin[1, out - 1]
            out += 1
        chars[out] = 0
        out += 1
        ends[0, t + 1], ends[1, t + 1] = out, count
    return out, count

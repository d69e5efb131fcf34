"""Code points, and what the scanner needs to know about each of them."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel, signed

# The class of a code point. Those up to MARK can be part of a word.
LETTER, DIGIT, UNSPACED, MARK, SPACE, NEWLINE, INVISIBLE, PUNCTUATION, PICTOGRAPH = range(1, 10)
CLASS_BITS, UPPER_BIT, LOWER_BIT, FOLD_SHIFT = 15, 16, 32, 8

# Masks are Unicode noncharacters, which are set aside for a program's own use.
URL_MASK, EMAIL_MASK, MENTION_MASK, HASHTAG_MASK, NAME_MASK, CONTENT_MASK = range(0xFDD0, 0xFDD6)
_MASK_NAMES = dict(enumerate(("<url>", "<email>", "<mention>", "<hashtag>", "<name>", "<word>"), URL_MASK))

# Thai and Lao, Myanmar, Khmer, the Tai scripts, kana, and Han.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x1950, 0x19DF),
    (0x3005, 0x30FF),
    (0x31F0, 0x31FF),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),
    (0x20000, 0x3FFFF),
)

# Per code point: its lower case << FOLD_SHIFT | case bit | class. Filled as code points turn up,
# because describing all of Unicode would take longer than most predictions.
TABLE = np.zeros(0x110000, np.uint32)
# Latin-1 and general punctuation are described from the start, so an entity may decode to them.
DESCRIBED = ((0, 0x100), (0x2000, 0x2030))


def _class_of(point: int) -> int:
    char = chr(point)
    category = unicodedata.category(char)
    if char.isspace() or point == 0x200B:
        return NEWLINE if char in "\n\r\v\f\x85\u2028\u2029" else SPACE
    if (
        category[0] == "M"
        or point in (0x200C, 0x200D)
        or 0x1F3FB <= point <= 0x1F3FF
        or 0xE0020 <= point < 0xE0080
    ):
        return MARK
    if category in ("Cc", "Cf", "Cs") or URL_MASK <= point <= CONTENT_MASK:
        return INVISIBLE
    if 0x1F000 <= point <= 0x1FAFF or (category == "So" and 0x2190 <= point < 0x2C00):
        return PICTOGRAPH
    if category[0] == "L":
        return UNSPACED if any(low <= point <= high for low, high in _UNSPACED) else LETTER
    return DIGIT if category[0] == "N" else PUNCTUATION


def _entry(point: int) -> int:
    char = chr(point)
    folded = "σ" if char == "ς" else char.lower()[0]
    return (
        ord(folded) << FOLD_SHIFT | UPPER_BIT * char.isupper() | LOWER_BIT * char.islower() | _class_of(point)
    )


@bare_kernel
def _next_unknown(points: Array, table: Array, start: int) -> int:
    for position in range(np.uint64(start), np.uint64(len(points))):
        if table[points[position]] == 0:
            return signed(position)
    return -1


def describe(points: Array) -> Array:
    """``TABLE``, with an entry for each of ``points``."""
    position = _next_unknown(points, TABLE, 0)
    while position >= 0:
        point = int(points[position])
        TABLE[point] = _entry(point)
        position = _next_unknown(points, TABLE, position)
    return TABLE


def code_points(texts: Sequence[str], end: str = "") -> tuple[Array, Array]:
    """All texts as one array of code points, each followed by ``end``, and where each text starts."""
    raw = bytearray(end.join([*texts, ""]), "utf-32-le", "surrogatepass")
    bounds = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
    return np.frombuffer(raw, np.uint32), bounds + len(end) * np.arange(len(bounds)) if end else bounds


def to_text(points: Array) -> str:
    """The string that an array of code points spells."""
    return str(np.ascontiguousarray(points, np.uint32).data, "utf-32-le", "surrogatepass")


def readable(text: str) -> str:
    """Scanned text with each mask spelled out.

    >>> readable("see " + chr(URL_MASK))
    'see <url>'
    """
    return text.translate(_MASK_NAMES)


for _start, _end in DESCRIBED:
    TABLE[_start:_end] = [_entry(point) for point in range(_start, _end)]

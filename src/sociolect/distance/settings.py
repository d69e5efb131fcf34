"""The ways to measure a distance, each with the settings that suit it."""

import re
from dataclasses import dataclass, replace

from sociolect.base.errors import InputError, choose

UNITS = {"chars": "character", "words": "word"}
Ngrams = str | int | tuple[int, int]


@dataclass(frozen=True)
class Setting:
    """One way to measure: a method over the ``top`` n-grams of a unit that occur ``min_count`` times."""

    method: str
    unit: str
    ngrams: tuple[int, int]
    top: int | None = None  # None where the method has no such setting
    min_count: int | None = None

    @property
    def lengths(self) -> str:
        low, high = self.ngrams
        return str(low) if low == high else f"{low}-{high}"

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.method, self.unit, self.lengths, self.top) if part)


@dataclass(frozen=True)
class Method:
    """A method's name in prose, and its defaults."""

    title: str
    unit: str
    chars: tuple[int, int]
    words: tuple[int, int]
    top: int | None = None
    min_count: int | None = None


METHODS = {
    "cng": Method("CNG distance", "chars", (1, 4), (1, 1), top=50_000, min_count=5),
    "rank": Method("rank-order distance", "chars", (1, 5), (1, 1), top=1000, min_count=5),
    "perplexity": Method("perplexity", "chars", (1, 5), (1, 2)),
    "delta": Method("Burrows's Delta", "words", (3, 3), (1, 1), top=300),
    "cosine-delta": Method("cosine Delta", "words", (3, 3), (1, 1), top=1000),
}
# What a stability check tries unless it is told otherwise.
USUAL_RIVALS = ("cng", "cng:chars:3", "cng:chars:6", "cng:words", "rank", "perplexity", "cosine-delta")


def settle(
    method: str,
    unit: str | None = None,
    ngrams: Ngrams | None = None,
    top: int | None = None,
    min_count: int | None = None,
) -> Setting:
    """A checked setting, with the method's default for whatever is None.

    >>> print(settle("cng", ngrams=6, top=500))
    cng:chars:6:500
    """
    usual = choose(METHODS, method, "distance")
    unit = unit or usual.unit
    choose(UNITS, unit, "unit")
    lengths = getattr(usual, unit) if ngrams is None else _lengths(ngrams)
    if method == "perplexity":  # a language model falls back on every shorter n-gram
        lengths = (1, lengths[1])
    setting = Setting(method, unit, lengths, usual.top, usual.min_count)
    for name, value in (("top", top), ("min_count", min_count)):
        if value is not None and getattr(usual, name) is None:
            raise InputError(f"The distance {method!r} has no setting {name!r}. Leave it out.")
        if value is not None and value < 1:
            raise InputError(f"The setting {name!r} must be at least 1, not {value}.")
    return replace(setting, top=top or usual.top, min_count=min_count or usual.min_count)


def parse(spelled: str) -> Setting:
    """A setting written as ``METHOD[:UNIT[:NGRAMS[:TOP]]]``.

    >>> parse("rank:words:1-2").ngrams
    (1, 2)
    """
    found = re.fullmatch(r"([^:]+)(?::([^:]+)(?::([^:]+)(?::(\d+))?)?)?", spelled)
    if not found:
        raise InputError(f"Cannot read {spelled!r}. Write METHOD[:UNIT[:NGRAMS[:TOP]]], such as cng:chars:6.")
    return settle(found[1], found[2], found[3], int(found[4]) if found[4] else None)


def _lengths(ngrams: Ngrams) -> tuple[int, int]:
    spelled = "-".join(map(str, ngrams)) if isinstance(ngrams, tuple | list) else str(ngrams)
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", spelled.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise InputError(f"Cannot read {spelled!r} as n-gram lengths. Write one, such as 3, or a range: 1-4.")
    return int(found[1]), int(found[2] or found[1])

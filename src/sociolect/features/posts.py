"""A batch of posts, grouped into the rows that a model scores, with each reading of them made once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from sociolect.base.arrays import Array, offsets_of, ranges
from sociolect.text.scan import Scanned, ScanSettings, scan

T = TypeVar("T")


@dataclass(frozen=True)
class TextSettings:
    """The ``[text]`` table of a recipe."""

    keep: tuple[str, ...] = ()  # of "urls", "emails", "mentions", "hashtags": those left unmasked
    spacing_alike: bool = True
    mask_names: bool = False
    mask_content: bool = False
    pipeline: str = "en_core_web_sm"  # a spaCy pipeline, by name or folder, for tags and names
    language: str = "auto"  # for function words, spelling and readability; training settles "auto"


@dataclass(frozen=True)
class Posts:
    """Row r is ``texts[rows[r]:rows[r + 1]]``: one text, or the posts of one author."""

    texts: list[str]
    rows: Array  # int64, rows + 1
    reposts: Array | None = None  # bool per text, where the platform says
    replies: Array | None = None  # bool per text, where the platform says
    times: Array | None = None  # float64 seconds per text, NaN where unknown
    settings: TextSettings = TextSettings()
    trace: bool = False  # whether readings record where each symbol came from
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, texts: list[str], owners: Array | None = None, **fields: Any) -> "Posts":
        """One row per text or, given the row number of each text, one per owner with its texts in order."""
        posts = cls(texts, np.arange(len(texts) + 1), **fields)
        if owners is None:
            return posts
        return posts.pick(np.argsort(owners, kind="stable"), offsets_of(np.bincount(owners)))

    def __len__(self) -> int:
        return len(self.rows) - 1

    def pick(self, texts: Array, rows: Array) -> "Posts":
        """The texts with these numbers, grouped anew."""
        fields = {name: getattr(self, name) for name in ("reposts", "replies", "times")}
        picked = {name: values[texts] for name, values in fields.items() if values is not None}
        return replace(
            self, texts=[self.texts[text] for text in texts.tolist()], rows=rows, memo={}, **picked
        )

    def take(self, rows: Array) -> "Posts":
        """Some of the rows."""
        sizes = self.rows[rows + 1] - self.rows[rows]
        return self.pick(ranges(self.rows[rows], sizes), offsets_of(sizes))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """``make()``, remembered. Copies made with ``replace`` share the memory, so a key names its settings."""
        if key not in self.memo:
            self.memo[key] = make()
        made: T = self.memo[key]
        return made

    def scanned(self, part: str = "own", lowercase: bool = True) -> Scanned:
        """The texts as the recipe's settings read them."""
        how = ScanSettings(part, self.settings.keep, lowercase, self.settings.spacing_alike)
        return self.once((how, self.trace), lambda: scan(self.texts, how, self.reposts, self.trace))

    def settled(self) -> TextSettings:
        """These settings with whatever depends on the training texts decided."""
        return self.settings

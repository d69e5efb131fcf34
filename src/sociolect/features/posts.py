"""A batch of posts, grouped into the rows that a model scores, with each reading of them made once."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, ranges
from sociolect.ngrams.lexicon import Lexicon
from sociolect.text import masking, scanner
from sociolect.text.function_words import UNLISTED, fitting_language, function_words, widespread_words
from sociolect.text.scan import Scanned, ScanSettings, scan
from sociolect.text.streams import Stream

_SAMPLE_TEXTS, _SAMPLE_CHARS = 2000, 400_000


@dataclass(frozen=True)
class TextSettings:
    """The ``[text]`` table of a recipe."""

    keep: tuple[str, ...] = ()  # of "urls", "emails", "mentions", "hashtags": those left unmasked
    spacing_alike: bool = True
    mask_names: bool = False
    mask_content: bool = False
    pipeline: str = "en_core_web_sm"  # a spaCy pipeline, by name or folder, for tags and names
    language: str = "auto"  # for function words and stems; training settles "auto"
    function_words: tuple[str, ...] = ()  # in place of the language's list; learned where there is none


def unclosed(stream: Stream) -> Array:
    """The symbols of ``stream`` without the 0 that closes each text."""
    return (
        stream.symbols[:-1] if len(stream.offsets) == 2 else np.delete(stream.symbols, stream.offsets[1:] - 1)
    )


@lru_cache(16)
def function_lexicon(settings: TextSettings) -> Lexicon:
    """The function words of settled settings, in sorted order."""
    own = {word.lower() for word in settings.function_words}
    return Lexicon.of(sorted(own or function_words(settings.language)))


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
    def of(cls, texts: list[str], owners: Array | None = None, **fields: Any) -> Posts:
        """One row per text or, given the row number of each text, one per owner with its texts in order."""
        posts = cls(texts, np.arange(len(texts) + 1), **fields)
        if owners is None:
            return posts
        return posts.pick(np.argsort(owners, kind="stable"), offsets_of(np.bincount(owners)))

    def __len__(self) -> int:
        return len(self.rows) - 1

    def pick(self, texts: Array, rows: Array) -> Posts:
        """The texts with these numbers, grouped anew."""
        fields = {name: getattr(self, name) for name in ("reposts", "replies", "times")}
        picked = {name: values[texts] for name, values in fields.items() if values is not None}
        return replace(
            self, texts=[self.texts[text] for text in texts.tolist()], rows=rows, memo={}, **picked
        )

    def take(self, rows: Array) -> Posts:
        """Some of the rows."""
        sizes = self.rows[rows + 1] - self.rows[rows]
        return self.pick(ranges(self.rows[rows], sizes), offsets_of(sizes))

    def once[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """``make()``, remembered. Copies from ``replace`` share the memory, so a key names its settings."""
        if (made := self.memo.get(key)) is None:
            made = self.memo[key] = make()
        return made

    def scanned(self, part: str = "own", lowercase: bool = True) -> Scanned:
        """The texts as the recipe's settings read them."""
        settings = self.settings
        if settings.mask_content:
            return self.once(
                (settings, part, lowercase, self.trace),
                lambda: masking.without_content(
                    self.with_content().scanned(part, lowercase), self.function_numbers(part) > 0
                ),
            )
        if settings.mask_names:
            key = settings, part, lowercase, self.trace
            return self.once(key, lambda: self._without_names(part, lowercase))
        how = part, settings.keep, lowercase, settings.spacing_alike
        return self.once(
            (how, self.trace), lambda: scan(self.texts, ScanSettings(*how), self.reposts, self.trace)
        )

    def with_content(self) -> Posts:
        """These posts with their content words, for measures such as word length that reveal none of them."""
        if not self.settings.mask_content:
            return self
        return replace(self, settings=replace(self.settings, mask_content=False, keep=()))

    def as_written(self) -> Posts:
        """These posts with their names and content words, traced."""
        return replace(self, settings=replace(self.with_content().settings, mask_names=False), trace=True)

    def function_numbers(self, part: str = "own") -> Array:
        """For each token, its number in ``function_lexicon``, or 0."""

        def look_up() -> Array:
            tokens = self.with_content().scanned(part).tokens
            return unclosed(function_lexicon(self.settled()).lookup(tokens))

        return self.once(("function numbers", self.settings, part), look_up)

    def distinct_tokens(self) -> tuple[list[str], Array]:
        """The distinct tokens of the authors' own words, and each token's place among them."""

        def number() -> tuple[list[str], Array]:
            lexicon, stream = Lexicon.learn(self.scanned().tokens)
            return lexicon.strings(), unclosed(stream) - 1

        return self.once(("distinct tokens", self.settings), number)

    def symbols_behind(self, part: str, offsets: Array, starts: Array, ends: Array) -> Array:
        """(2, spans): the symbols of ``as_written`` behind spans of the texts, grouped by ``offsets``."""
        lengths = np.fromiter(map(len, self.texts), np.int64, len(self.texts))
        return masking.symbols_behind(
            self.as_written().scanned(part), lengths, owners_of(offsets), starts, ends
        )

    def _without_names(self, part: str, lowercase: bool) -> Scanned:
        from sociolect.text.tags import find_names

        names = find_names(self.texts, self.settings.pipeline)
        stretches = self.symbols_behind(part, names.offsets, names.starts, names.ends)
        scanned = self.as_written().scanned(part, lowercase)
        if not self.trace:
            scanned = replace(scanned, origin=scanned.origin[:, :0])
        return masking.without_names(scanned, stretches)

    def settled(self) -> TextSettings:
        """These settings with whatever depends on the training texts decided."""
        if self.settings.language != "auto":
            return self.settings
        language, learned = self.once("language", self._language)
        return replace(
            self.settings, language=language, function_words=self.settings.function_words or learned
        )

    def _language(self) -> tuple[str, tuple[str, ...]]:
        """The language of an even sample of the texts and, if it has no list, their most widespread words."""
        picked = np.linspace(0, len(self.texts) - 1, min(len(self.texts), _SAMPLE_TEXTS)).astype(np.int64)
        most = _SAMPLE_CHARS // max(len(picked), 1)
        sample = scan([self.texts[text][:most] for text in picked.tolist()], ScanSettings("all"))
        words = sample.tokens.where(sample.kinds == scanner.WORD).lists()
        language = fitting_language(Counter(chain.from_iterable(words)))
        if language != UNLISTED:
            return language, ()
        rows: dict[int, list[str]] = {}
        for row, some in zip(np.searchsorted(self.rows, picked, "right").tolist(), words, strict=True):
            rows.setdefault(row, []).extend(some)
        return language, widespread_words(list(rows.values()))

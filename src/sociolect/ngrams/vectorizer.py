"""The engine's scikit-learn face."""

import re
from collections.abc import Callable
from functools import cached_property
from math import ceil
from numbers import Integral
from typing import Any, Self
from unicodedata import normalize

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sociolect.base.arrays import Array
from sociolect.base.columns import Column, as_names, as_texts, codes_of
from sociolect.base.errors import InputError, choose
from sociolect.base.kernel import bare_kernel
from sociolect.base.threads import use_threads
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.chars import code_points
from sociolect.text.scan import MASKABLE, ScanSettings, scan
from sociolect.text.streams import Stream, Terms

_WHITESPACE = np.array([chr(point).isspace() for point in range(0x3001)])


@bare_kernel
def _squeeze(points: Array, offsets: Array, whitespace: Array) -> None:
    """In place: a run of white space becomes one space, and each symbol is its code point + 1.

    The shift lets a text hold a NUL. The last point of each text is a placeholder that becomes the closing 0.
    """
    out = start = 0
    for text in range(len(offsets) - 1):
        blank = False
        for point in points[start : offsets[text + 1] - 1]:
            was_blank, blank = blank, point < len(whitespace) and whitespace[point]
            if blank & was_blank:
                points[out - 1] = 33
            else:
                points[np.uint64(out)] = point + 1
                out += 1
        points[out] = 0
        out += 1
        start, offsets[text + 1] = offsets[text + 1], out


class NgramVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Count character or word n-grams as ``CountVectorizer`` does, many times faster.

    Texts are composed (NFC) and nothing is masked. Words come from a tokeniser that keeps marks inside
    words, one-letter words and unspaced scripts, unless ``tokenizer`` or ``token_pattern`` is given.
    ``min_df`` counts texts, or the ``authors`` given to ``fit``; a float is a share. ``min_count`` is a total
    number of uses.

    >>> vectorizer = NgramVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2)
    >>> vectorizer.fit_transform(["abab", "ab"]).toarray().tolist()
    [[2.0, 2.0, 2.0], [1.0, 1.0, 1.0]]
    >>> vectorizer.get_feature_names_out().tolist()
    ['a', 'ab', 'b']
    """

    def __init__(
        self,
        analyzer: str = "word",
        ngram_range: tuple[int, int] = (1, 1),
        *,
        min_df: float = 1,
        min_count: int = 1,
        lowercase: bool = True,
        binary: bool = False,
        tokenizer: Callable[[str], list[str]] | None = None,
        token_pattern: str | None = None,
        dtype: Any = np.float32,
        threads: int | None = None,
    ) -> None:
        self.analyzer = analyzer
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.min_count = min_count
        self.lowercase = lowercase
        self.binary = binary
        self.tokenizer = tokenizer
        self.token_pattern = token_pattern
        self.dtype = dtype
        self.threads = threads

    def fit(self, texts: Column, y: object = None, authors: Column | None = None) -> Self:
        """Learn the vocabulary."""
        self.fit_transform(texts, authors=authors)
        return self

    def fit_transform(self, texts: Column, y: object = None, authors: Column | None = None) -> Any:
        """Learn the vocabulary and return the counts as a sparse matrix."""
        if np.shape(self.ngram_range) != (2,):
            raise InputError(f"ngram_range is a pair such as (1, 3), not {self.ngram_range!r}.")
        if self.min_df < 0 or (self.min_df > 1 and not isinstance(self.min_df, Integral)):
            raise InputError(f"min_df is a whole number, or a share from 0.0 to 1.0; not {self.min_df!r}.")
        strings = as_texts(texts)
        groups = None if authors is None else codes_of(as_names(authors, "authors", len(strings)))[0]
        population = len(strings) if groups is None else groups.max(initial=-1) + 1
        min_df = int(self.min_df) if isinstance(self.min_df, Integral) else ceil(self.min_df * population)
        with use_threads(self.threads):
            vocabulary, counts = Vocabulary.learn(
                self._source(strings),
                self.ngram_range,
                min_df=min_df,
                min_count=self.min_count,
                groups=groups,
            )
        if not len(vocabulary):
            raise InputError(
                f"No n-gram of {len(strings)} texts reaches min_df={self.min_df} and "
                f"min_count={self.min_count}. Lower them, or give more text."
            )
        self.ngrams_ = vocabulary
        self.__dict__.pop("vocabulary_", None)
        return self._matrix(counts)

    def transform(self, texts: Column) -> Any:
        """The counts of the learned n-grams."""
        check_is_fitted(self, "ngrams_")
        with use_threads(self.threads):
            return self._matrix(self.ngrams_.count(self._source(as_texts(texts))))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """The n-gram of each column."""
        check_is_fitted(self, "ngrams_")
        if self.ngrams_.lexicon is not None:
            return np.array(self.ngrams_.names(), object)
        rows = self.ngrams_.symbols().tolist()
        return np.array(["".join([chr(symbol - 1) for symbol in row if symbol]) for row in rows], object)

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each n-gram."""
        return {name: column for column, name in enumerate(self.get_feature_names_out())}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _source(self, texts: list[str]) -> Stream | Terms:
        read = choose({"char": self._characters, "word": self._words}, self.analyzer, "analyzer")
        return read([normalize("NFC", text.lower() if self.lowercase else text) for text in texts])

    def _characters(self, texts: list[str]) -> Stream | Terms:
        points, offsets = code_points(texts, end="\0")
        _squeeze(points, offsets, _WHITESPACE)
        return Stream(points[: offsets[-1]], offsets)

    def _words(self, texts: list[str]) -> Stream | Terms:
        split = self.tokenizer or (self.token_pattern and re.compile(self.token_pattern).findall)
        if split:
            return Terms.of([split(text) for text in texts])
        return scan(texts, ScanSettings("all", tuple(MASKABLE), lowercase=False, spacing_alike=False)).words

    def _matrix(self, counts: Sparse) -> Any:
        if self.binary:
            counts.data[:] = 1
        matrix = counts.to_scipy()
        matrix.data = matrix.data.astype(self.dtype, copy=False)
        return matrix

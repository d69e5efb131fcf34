import pickle
from unicodedata import normalize

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sociolect import NgramVectorizer
from sociolect.base.errors import InputError

TEXTS = st.lists(st.text("aabAİΣé我😀.\0  \n\t\u2003\x1c", max_size=25), min_size=1, max_size=8)


@pytest.mark.parametrize(
    "kind", [{"analyzer": "char"}, {"token_pattern": r"\b\w\w+\b"}, {"token_pattern": r"\S+"}]
)
@given(
    TEXTS,
    TEXTS,
    st.fixed_dictionaries(
        {
            "ngram_range": st.sampled_from([(1, 1), (1, 3), (2, 2), (3, 6)]),
            "min_df": st.sampled_from([1, 2, 0.3]),
            "lowercase": st.booleans(),
            "binary": st.booleans(),
        }
    ),
)
def test_counts_are_count_vectorizers(kind, texts, unseen, settings):
    ours, theirs = NgramVectorizer(**kind, **settings), CountVectorizer(**kind, **settings)
    try:
        expected = theirs.fit_transform(texts)
    except ValueError:
        with pytest.raises(InputError, match="No n-gram"):
            ours.fit(texts)
        return
    assert_array_equal(ours.fit_transform(texts).toarray(), expected.toarray())
    assert ours.vocabulary_ == theirs.vocabulary_
    assert_array_equal(ours.transform(unseen).toarray(), theirs.transform(unseen).toarray())


def test_default_words_suit_every_script():
    names = NgramVectorizer().fit(["I नमस्ते, 我爱 don't #Tag"]).get_feature_names_out()
    assert set(names) == {"i", "नमस्ते", "我", "爱", "don't", "#tag"}


@pytest.mark.parametrize("analyzer", ["char", "word"])
def test_decomposed_text_counts_as_composed(analyzer):
    counts = NgramVectorizer(analyzer).fit_transform(["café 한국", normalize("NFD", "café 한국")]).toarray()
    assert_array_equal(*counts)


def test_cuts_by_authors_and_by_uses():
    texts = ["own own both", "own", "both"]
    assert list(NgramVectorizer(min_df=2).fit(texts, authors=["a", "a", "b"]).vocabulary_) == ["both"]
    assert list(NgramVectorizer(min_count=3).fit(texts).vocabulary_) == ["own"]


@pytest.mark.parametrize("column", [np.array, pl.Series, lambda texts: pd.Series(texts, [7, 2, 9]), iter])
def test_columns_are_read_by_position(column):
    counts = NgramVectorizer(dtype=np.int64).fit_transform(column(["b", "", "a a"]))
    assert (counts.toarray().tolist(), counts.dtype) == ([[0, 1], [0, 0], [2, 0]], np.int64)


def test_works_in_a_grid_search_and_pickles():
    texts, labels = ["abab abab", "aabb aabb"] * 6, [0, 1] * 6
    pipeline = make_pipeline(NgramVectorizer("char"), TfidfTransformer(), LinearSVC())
    search = GridSearchCV(clone(pipeline), {"ngramvectorizer__ngram_range": [(1, 1), (1, 3)]}, cv=2)
    assert search.fit(texts, labels).best_params_ == {"ngramvectorizer__ngram_range": (1, 3)}
    assert pickle.loads(pickle.dumps(search.best_estimator_)).predict(["baba", "bbaa"]).tolist() == [0, 1]


def test_a_second_fit_forgets_the_first():
    vectorizer = NgramVectorizer()
    with pytest.raises(NotFittedError):
        vectorizer.transform(["a"])
    assert [vectorizer.fit([word]).vocabulary_ for word in "ab"] == [{"a": 0}, {"b": 0}]


@pytest.mark.parametrize(
    "settings", [{"analyzer": "char_wb"}, {"ngram_range": 3}, {"min_df": -1}, {"min_df": 1.5}, {"threads": 0}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        NgramVectorizer(**settings).fit(["a b", "a"])

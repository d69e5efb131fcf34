import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sociolect.base.errors import InputError
from sociolect.base.threads import use_threads
from sociolect.ngrams.lexicon import Lexicon
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.chars import code_points
from sociolect.text.streams import Stream, Terms

TEXTS = st.lists(st.text("aab 我😀", max_size=30), max_size=8)
RANGES = st.tuples(st.integers(1, 4), st.integers(0, 3) | st.just(30)).map(lambda r: (r[0], sum(r)))


def source(texts, words=False):
    return Terms.of([text.split() for text in texts]) if words else Stream.of(*code_points(texts))


def plain_counts(texts, ngrams, words=False):
    units, glue = ([text.split() for text in texts], " ") if words else (texts, "")
    lengths = range(ngrams[0], ngrams[1] + 1)
    return [Counter(glue.join(u[i : i + n]) for n in lengths for i in range(len(u) - n + 1)) for u in units]


def named(vocabulary, counts):
    names, rows = vocabulary.names(), [counts.span(row, row + 1) for row in range(len(counts))]
    assert all(len(set(row.indices.tolist())) == len(row.indices) for row in rows)
    return [{names[k]: count for k, count in zip(row.indices, row.data, strict=True)} for row in rows]


def only(kept, counters):
    return [{gram: count for gram, count in counter.items() if gram in kept} for counter in counters]


@pytest.mark.parametrize("words", [False, True])
@given(TEXTS, TEXTS, RANGES, st.integers(1, 3), st.integers(1, 4), st.integers(1, 3), st.integers(2, 8))
def test_counts_are_a_counters(words, texts, unseen, ngrams, min_df, min_count, per_row, authors):
    rows = np.array([*range(0, len(texts), per_row), len(texts)])
    groups, by_text = np.arange(len(rows) - 1) % authors, plain_counts(texts, ngrams, words)
    by_row = [sum(by_text[start:end], Counter()) for start, end in pairwise(rows)]
    kept = {
        gram
        for gram, total in sum(by_row, Counter()).items()
        if total >= min_count and len({groups[r] for r, row in enumerate(by_row) if gram in row}) >= min_df
    }
    vocabulary, counts = Vocabulary.learn(
        source(texts, words), ngrams, min_df=min_df, min_count=min_count, rows=rows, groups=groups
    )
    assert vocabulary.names() == sorted(kept)
    assert named(vocabulary, counts) == only(kept, by_row)
    assert named(vocabulary, vocabulary.count(source(texts, words), rows)) == only(kept, by_row)
    fresh = vocabulary.count(source(unseen, words))
    assert named(vocabulary, fresh) == only(kept, plain_counts(unseen, ngrams, words))


@pytest.mark.parametrize("words", [False, True])
@given(TEXTS, RANGES, st.integers(0, 99))
def test_a_pruned_vocabulary_counts_the_same(words, texts, ngrams, seed):
    vocabulary, counts = Vocabulary.learn(source(texts, words), ngrams)
    keep = np.random.default_rng(seed).random(len(vocabulary)) < 0.3
    smaller, kept = vocabulary.pruned(keep)
    assert kept[keep].all()
    assert named(smaller, smaller.count(source(texts, words))) == named(smaller, counts.columns(kept))
    assert smaller.names() == [name for name, has in zip(vocabulary.names(), kept, strict=True) if has]


@given(TEXTS, st.sampled_from([1, 3, 30]))
def test_a_tail_lacks_the_first_symbol(texts, longest):
    vocabulary, _ = Vocabulary.learn(source([*texts, "ab 我😀" * 8]), (1, longest))
    names = ["", *vocabulary.names()]
    assert [names[tail] for tail in vocabulary.tails] == [name[1:] for name in names]


@pytest.mark.parametrize("alphabet", [9, 5000])
def test_large_batches_are_exact_at_any_thread_count(alphabet):
    random = np.random.default_rng(0)
    texts = [
        "".join(map(chr, 0x4E00 + random.zipf(1.6, random.integers(900)) % alphabet)) for _ in range(700)
    ]
    results = []
    for threads in (1, 3):
        with use_threads(threads):
            vocabulary, counts = Vocabulary.learn(source(texts), (2, 7), min_df=2)
            results += [
                (vocabulary.parent, vocabulary.last, *c.arrays)
                for c in (counts, vocabulary.count(source(texts)))
            ]
    for result in results[1:]:
        for ours, theirs in zip(results[0], result, strict=True):
            assert_array_equal(ours, theirs)
    sample = counts.take(np.arange(0, 700, 20))
    assert named(vocabulary, sample) == only(set(vocabulary.names()), plain_counts(texts[::20], (2, 7)))


def test_a_word_of_one_author_is_not_stored():
    texts = source(["secret secret we", "secret we", "we"], words=True)
    vocabulary, _ = Vocabulary.learn(texts, (1, 2), min_df=2, groups=np.array([0, 0, 1]))
    assert vocabulary.lexicon.strings() == ["we"]


def test_a_lexicon_grows_past_its_first_table():
    texts = [[str(k * 7919 % 70_001) for k in range(start, start + 1000)] for start in range(0, 90_000, 1000)]
    texts.append(["x" * 2_000_000, ""])
    lexicon, stream = Lexicon.learn(Terms.of(texts))
    strings = lexicon.strings()
    assert strings == list(dict.fromkeys(word for text in texts for word in text))
    assert [strings[k - 1] for k in stream.symbols.tolist() if k] == [word for text in texts for word in text]
    assert_array_equal(lexicon.lookup(Terms.of(texts)).symbols, stream.symbols)


def test_pickles_hold_no_scratch():
    vocabulary, counts = Vocabulary.learn(source(["abab", "ba"]), (1, 2))
    size = len(pickle.dumps(vocabulary))
    vocabulary.count(source(["ab"]))
    assert len(pickle.dumps(vocabulary)) == size
    assert_array_equal(pickle.loads(pickle.dumps(vocabulary)).count(source(["abab", "ba"])).data, counts.data)


@pytest.mark.parametrize("ngrams", [(0, 2), (3, 2), (1, 65)])
def test_a_bad_range_is_refused(ngrams):
    with pytest.raises(InputError, match="n-gram range"):
        Vocabulary.learn(source(["ab"]), ngrams)


@pytest.mark.parametrize("width", [1, 8, 11])
@pytest.mark.parametrize("copies", [1, 9000])
def test_adding_up_equals_counting(width, copies):
    vocabulary, _ = Vocabulary.learn(source(["abab a", "ba b我"]), (2, 4))
    weights = np.random.default_rng(0).normal(size=(len(vocabulary), width))
    texts, rows = source(["abba b", "", "x", "ab" * 9] * copies), np.array([0, 1, 1, 3, 4 * copies])
    found = vocabulary.add_up(vocabulary.summed([weights[:, :1], weights[:, 1:]]), texts, rows)[:, :width]
    np.testing.assert_allclose(found, vocabulary.count(texts, rows).to_dense() @ weights, 1e-4, 1e-4)

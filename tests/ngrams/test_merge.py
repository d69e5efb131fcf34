import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sociolect.ngrams.merge import Tallied, merged
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.chars import code_points
from sociolect.text.streams import Stream, Terms

SHARDS = st.lists(st.lists(st.text("ab語", max_size=8), min_size=1, max_size=4), min_size=1, max_size=4)


@given(SHARDS, st.booleans(), st.integers(1, 3), st.integers(1, 3), st.integers(1, 4))
def test_merged_shards_give_the_vocabulary_of_the_whole(shards, terms, shortest, min_df, min_count):
    def source(texts):
        return Terms.of(list(map(list, texts))) if terms else Stream.of(*code_points(texts))

    def tallied(texts):
        vocabulary, counts = Vocabulary.learn(source(texts), (1, 4))
        return Tallied(vocabulary, (counts.to_dense() > 0).sum(axis=0), counts.to_dense().sum(axis=0))

    whole = source([text for texts in shards for text in texts])
    expected, _ = Vocabulary.learn(whole, (shortest, 4), min_df=min_df, min_count=min_count)
    made = merged(list(map(tallied, shards)), shortest, min_df, min_count)
    assert made.names() == expected.names()
    assert all(np.array_equal(getattr(made, name), getattr(expected, name)) for name in ("parent", "last"))

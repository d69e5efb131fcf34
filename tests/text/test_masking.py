import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pipeline import needs_pipeline

from sociolect.base.arrays import offsets_of
from sociolect.features.posts import Posts, TextSettings
from sociolect.features.views import symbols
from sociolect.text import tags
from sociolect.text.chars import CONTENT_MASK, readable
from sociolect.text.english import FUNCTION_WORDS

PIECES = ["the", "The", "of", "don't", "Holland", "well-known", "12th", "!!", ":)", "@bob", "#nl", "🇳🇱", "字"]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join), min_size=1, max_size=4)


def read(texts, stream="tokens", **settings):
    posts = Posts.of(texts, settings=TextSettings(language="en", **settings), trace=True)
    return symbols(posts, stream)


def slow_mask(token):
    if token[0].isdigit():
        return re.sub(r"[a-z]", "x", re.sub(r"\d", "9", token))
    content = token == "🇳🇱" or (token[0].isalpha() and token not in FUNCTION_WORDS)
    return chr(CONTENT_MASK) if content else token


@given(texts)
def test_content_masking_equals_a_word_by_word_twin_and_keeps_every_place(texts):
    plain, masked = read(texts), read(texts, mask_content=True, keep=("hashtags",))
    assert masked.source.lists() == [list(map(slow_mask, tokens)) for tokens in plain.source.lists()]
    assert np.array_equal(masked.origin, plain.origin)
    scanned = Posts.of(texts, settings=TextSettings(language="en", mask_content=True)).scanned()
    assert [text.replace(" ", "") for text in scanned.texts()] == list(map("".join, masked.source.lists()))


@pytest.mark.parametrize(
    "stream",
    [
        *("chars", "cased-chars", "words", "quoted-chars", "quoted-tokens", "shapes", "function-words"),
        *("content-words", "stems", "content-stems"),
        pytest.param("lemmas", marks=needs_pipeline),
    ],
)
def test_no_stream_tells_two_topics_apart_once_content_is_masked(stream):
    frame = "> {0} is {1}\nWe like the {1} of {0} {2} in {3} #{0}"
    one, other = (
        read([frame.format(*words)], stream, mask_content=True, keep=("hashtags",)).source
        for words in (("Holland", "tulips", "🇳🇱", 1648), ("Peru", "llamas", "🇵🇪", 1821))
    )
    shown = (lambda source: source.symbols.tolist()) if "chars" in stream else (lambda source: source.lists())
    assert shown(one) == shown(other)


def names_by_pattern(texts, _):
    found = [list(re.finditer(r"New York|Ann(?: @bob)?(?: Lee)?|Zoe\u0308", text)) for text in texts]
    places = np.array([match.span() for some in found for match in some], np.int32).reshape(-1, 2)
    return tags.Spans(offsets_of(np.array(list(map(len, found)))), places[:, 0], places[:, 1])


@pytest.mark.parametrize(
    ("text", "expected", "behind"),
    [
        ("Ann Lee left New York.", "<name> left <name> .", ["Ann Lee", "left", "New York", "."]),
        ("a New York-based firm", "a <name>-based firm", ["a", "New York-based", "firm"]),
        ("Ann @bob Lee", "<name> <mention> <name>", ["Ann", "@bob", "Lee"]),
        ("> Ann said\n&amp; Zoe\u0308 Ann", "& <name> <name>", ["&amp;", "Zoe\u0308", "Ann"]),
        ("no names", "no names", ["no", "names"]),
    ],
)
def test_each_name_is_one_symbol_that_points_at_the_original(monkeypatch, text, expected, behind):
    monkeypatch.setattr(tags, "find_names", names_by_pattern)
    made = read(["", text], mask_names=True)
    assert readable(" ".join(made.source.lists()[1])) == expected
    assert [text[start:end] for start, end in made.origin.T] == behind


@needs_pipeline
def test_names_from_a_real_pipeline_with_content_masked_too():
    made = read(["Angela Merkel flew to New York."], mask_names=True, mask_content=True)
    assert readable(" ".join(made.source.lists()[0])) == "<name> <word> to <name> ."

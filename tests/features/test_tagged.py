import numpy as np
import pytest
from pipeline import needs_pipeline

from sociolect.features.posts import Posts, TextSettings
from sociolect.features.views import measures, symbols
from sociolect.text.chars import readable

pytestmark = needs_pipeline
TEXT = "> not mine\nThe dogs weren't in Paris @bob :-) #fun http://a.io/x"


def read(stream, texts=(TEXT,), **settings):
    return symbols(
        Posts.of(list(texts), settings=TextSettings(language="en", **settings), trace=True), stream
    )


def test_addresses_have_tags_of_their_own_and_every_tag_its_place():
    made = read("pos", ["", TEXT], keep=("hashtags", "urls"))
    assert " ".join(made.source.lists()[1]) == "DT NNS VBD RB IN NNP MENTION EMOTICON HASHTAG URL"
    behind = " ".join(TEXT[start:end] for start, end in made.origin.T)
    assert behind == "The dogs were n't in Paris @bob :-) #fun http://a.io/x"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "the dog be not in paris <mention> :-) <hashtag> <url>"),
        ({"keep": ("hashtags",)}, "the dog be not in paris <mention> :-) #fun <url>"),
        ({"mask_content": True}, "the <word> be not in <word> <mention> :-) <hashtag> <url>"),
        ({"mask_names": True}, "the dog be not in <name> <mention> :-) <hashtag> <url>"),
    ],
)
def test_lemmas_obey_the_masks(settings, expected):
    assert readable(" ".join(read("lemmas", **settings).source.lists()[0])) == expected


def test_a_tokenised_text_has_the_same_tags():
    natural, tokenised = read(
        "pos", ["I don't know, it's odd.", "I do n't know , it 's odd ."]
    ).source.lists()
    assert natural == tokenised and len(natural) == 9


def test_tag_shares_cover_a_row():
    made = measures(Posts.of(["The dogs barked", "", "@bob"], np.array([0, 1, 0])), "pos-counts")
    shares = {name: share for name, share in zip(made.names, made.values[0], strict=True) if share}
    assert shares == dict.fromkeys(["tag DET", "tag NOUN", "tag VERB", "tag MENTION"], 0.25)
    assert np.isnan(made.values[1]).all()
    assert read("pos", [""]).source.lists() == [[]] and read("lemmas", []).source.lists() == []

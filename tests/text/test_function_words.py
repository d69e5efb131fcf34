import pytest

from sociolect.base.errors import InputError
from sociolect.features.posts import Posts, TextSettings
from sociolect.features.views import symbols

ENGLISH = "It is the end of the road and we are in a hurry to get to the town"
SPANISH = "Es el final de la calle y no hay que ir a la casa de los abuelos"


def function_words(texts, **settings):
    return symbols(Posts.of(texts, settings=TextSettings(**settings)), "function-words").source.lists()


@pytest.mark.parametrize(
    ("texts", "language"),
    [([ENGLISH], "en"), ([SPANISH.upper()], "es"), ([ENGLISH] * 2 + [SPANISH], "en+es"), (["", "🙂"], "und")],
)
def test_the_language_is_settled_from_the_texts(texts, language):
    assert Posts.of(texts).settled().language == language


def test_a_language_with_no_list_uses_its_most_widespread_words():
    texts = [f"zu{letter}ba qwe lo{letter}ki xaz" for letter in "bcdfg"]
    settings = Posts.of(texts).settled()
    assert (settings.language, settings.function_words) == ("und", ("qwe", "xaz"))
    assert function_words(["Xaz the qwe"], **vars(settings)) == [["xaz", "qwe"]]


def test_the_users_own_list_and_both_apostrophes():
    assert function_words(["Upon the hill"], function_words=("UPON",)) == [["upon"]]
    assert function_words(["I don’t, I don't"], language="en") == [["i", "don’t", "i", "don't"]]
    with pytest.raises(InputError, match="no language 'english'"):
        function_words(["a"], language="english")

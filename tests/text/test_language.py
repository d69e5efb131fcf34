import random
import unicodedata

import numpy as np
import polars as pl
import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from sociolect import InputError
from sociolect.text import language
from sociolect.text.language import check_language, identify_languages, readable_words

SENTENCES = {
    "en": "I think we should leave before the rain starts again",
    "nl": "Ik denk dat we moeten vertrekken voordat het weer gaat regenen",
    "de": "Ich glaube, wir sollten gehen, bevor es wieder zu regnen anfängt",
    "fr": "Je pense que nous devrions partir avant qu'il ne recommence à pleuvoir",
    "ru": "Я думаю, нам нужно уйти, пока снова не начался дождь",
    "hi": "मुझे लगता है कि हमें बारिश शुरू होने से पहले निकल जाना चाहिए",
    "ko": "비가 다시 오기 전에 떠나야 할 것 같아요",
    "th": "ฉันคิดว่าเราควรไปก่อนที่ฝนจะตกอีก",
    "ja": "また雨が降る前に出発したほうがいいと思います",
}


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: (
            f"RT @the_weather_today {text} #whatawonderfulday https://news.example/this-is-the-story 😀"
        ),
    ],
)
def test_case_composition_and_links_do_not_change_the_language(change):
    assert identify_languages(list(map(change, SENTENCES.values()))) == list(SENTENCES)


def test_nothing_to_go_by():
    assert identify_languages(["", None, "😀😀", "12345", "@ann https://a.example", "?"]) == [None] * 6
    assert identify_languages([]) == []


def test_the_kernels_agree_with_py3langid(monkeypatch):
    monkeypatch.setattr(language, "_JOB_BYTES", 2000)
    chance, words = random.Random(0), " ".join(SENTENCES.values()).split()
    texts = [" ".join(chance.choices(words, k=chance.choice([4, 9, 30]))) for _ in range(200)]
    slow = LanguageIdentifier.from_model_file(MODEL_FILE)
    slow.nb_pc = np.asarray(language._model().priors) / language._UNIT
    assert identify_languages(texts) == [slow.classify(text)[0] for text in readable_words(pl.Series(texts))]


def test_an_unknown_code_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no language code 'dutch'.* nl,"):
        check_language("dutch")

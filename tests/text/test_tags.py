import pytest
from pipeline import needs_pipeline

from sociolect.base.errors import InputError
from sociolect.text import tags
from sociolect.text.tags import find_names, tag

pytestmark = needs_pipeline


def spans(texts, found):
    return [
        [text[a:b] for a, b in zip(found.starts[first:end], found.ends[first:end], strict=True)]
        for text, first, end in zip(texts, found.offsets[:-1], found.offsets[1:], strict=True)
    ]


def test_tags_and_names_are_those_of_the_plain_pipeline():
    texts = ["Ann Smith flew to  New York.\nThe dogs were barking.", "", "We met in Paris on Monday."]
    docs = list(tags._pipeline(tags.DEFAULT_PIPELINE).nlp.pipe(texts))
    tokens = [[token for token in doc if not token.is_space] for doc in docs]
    tagged = tag(texts)
    assert spans(texts, tagged) == [[token.text for token in some] for some in tokens]
    assert tagged.fine.lists() == [[token.tag_ for token in some] for some in tokens]
    assert tagged.lemmas.lists() == [[token.lemma_.lower() for token in some] for some in tokens]
    assert tagged.pos.lists()[2][:2] == ["PRON", "VERB"]
    assert spans(texts, find_names(texts)) == [[name.text for name in doc.ents] for doc in docs]
    assert tag([]).pos.lists() == [] and spans(["a \ud800"], tag(["a \ud800"])) == [["a", "\ud800"]]


def test_a_long_text_is_cut_without_losing_a_place(monkeypatch):
    monkeypatch.setattr(tags, "_PIECE_CHARS", 60)
    text = "They all went to Paris . " * 9 + "x" * 100
    assert "".join(spans([text], tag([text]))[0]) == text.replace(" ", "")
    assert spans([text], find_names([text]))[0][:9] == ["Paris"] * 9


def test_the_memory_is_bounded_and_forgets_the_oldest(monkeypatch):
    monkeypatch.setattr(tags, "_REMEMBERED_BYTES", 2 * tags._BYTES_AN_ENTRY + 50)
    memory, asked = tags._Memory(), []

    def make(texts):
        asked.extend(texts)
        return [tags.np.array([len(text)]) for text in texts]

    assert [int(size[0]) for size in memory.get(["a", "bb", "a", "ccc"], make)] == [1, 2, 1, 3]
    memory.get(["ccc", "bb", "a"], make)
    assert asked == ["a", "bb", "ccc", "a"]


def test_a_pipeline_in_a_folder_in_another_language(tmp_path):
    import spacy

    nlp = spacy.blank("es")
    nlp.to_disk(tmp_path / "bare")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "La Coruña"}])
    nlp.to_disk(tmp_path / "es")
    texts = ["Vivo en La Coruña."]
    assert spans(texts, find_names(texts, str(tmp_path / "es"))) == [["La Coruña"]]
    with pytest.raises(InputError, match="has no tagger"):
        tag(texts, str(tmp_path / "es"))
    with pytest.raises(InputError, match="finds no named entities"):
        find_names(texts, str(tmp_path / "bare"))


@pytest.mark.parametrize("name", ["xx_no_such_sm", "json"])
def test_only_a_pipeline_is_loaded(name):
    with pytest.raises(InputError, match=f"no spaCy pipeline '{name}'.*python -m spacy download"):
        tag(["a"], name)

from pathlib import Path

import pytest
from surveys import themed, vectors_of

from sociolect import InputError, find_topics

SAVED = Path(__file__).parent / "codebook-format-1.toml"
TEXTS, THEMES = themed()


def test_a_codebook_of_format_1_gives_the_coding_that_it_always_gave():
    coding = {
        "Jogging in the park": "body",
        "Vegetables and fruit": "body",
        "My grandchildren": "loved ones",
        "A bigger pension": "money",
        "Sleeping for eight hours": None,
        "no idea": None,
    }
    table = find_topics([*coding, "Exercise, family and money"], codebook=SAVED).table()
    assert table["topic"].to_list()[:-1] == list(coding.values())
    assert table["note"].to_list()[-3:] == ["no topic fits", "non-answer", None]
    assert table[-1, 2:].to_dicts() == [{"topic_body": 1, "topic_loved ones": 1, "topic_money": 1}]


@pytest.mark.parametrize("options", [{}, {"method": "btm"}, {"vectors": vectors_of(THEMES)}])
def test_a_saved_codebook_codes_its_own_wave_as_before(options, tmp_path):
    options = options | {"questions": ["a", "b"] * 75}
    first = find_topics(TEXTS, topics=4, **options)
    first.codebook.save(tmp_path / "book.toml")
    assert find_topics(TEXTS, codebook=tmp_path / "book.toml", **options).table().equals(first.table())


def test_a_codebook_saved_by_notepad_is_read(tmp_path):
    (tmp_path / "book.toml").write_text(SAVED.read_text("utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert find_topics(["more money"], codebook=tmp_path / "book.toml").table()["topic"].item() == "money"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format 2, and this version reads format 1"),
        ('name = "money"', "name = money", "not valid TOML"),
        ('name = "money"', 'nmae = "money"', "may hold only"),
        ("id = 2", "id = 1", "unknown or repeated"),
        ("keep = true", "keep = false", "drops every topic"),
        ('vectors = "', 'vectors = "!', "damaged"),
    ],
)
def test_a_bad_edit_is_named(old, new, message, tmp_path):
    (tmp_path / "book.toml").write_text(SAVED.read_text("utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        find_topics(TEXTS, codebook=tmp_path / "book.toml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "lda"}, "Leave out --method"),
        ({"encoder": "other/model"}, "Leave out --encoder"),
        ({"vectors": vectors_of(THEMES)}, "in the same way"),
        ({"questions": ["a"] * 150}, "without --question"),
    ],
)
def test_a_wave_must_be_read_as_the_first_was(options, message):
    with pytest.raises(InputError, match=message):
        find_topics(TEXTS, codebook=SAVED, **options)

import shutil

import numpy as np
import pytest

from sociolect import InputError
from sociolect.text import encode as module
from sociolect.text.encode import encode, read_word_vectors


def test_a_vector_follows_meaning_and_not_its_batch():
    texts = ["my dog", "a puppy", "income tax", "word " * 2000]
    vectors = encode(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(encode(texts[1:2])[0], vectors[1])


def test_each_distinct_text_is_encoded_once(monkeypatch):
    seen = []
    monkeypatch.setattr(
        module, "load_encoder", lambda _: lambda texts: seen.extend(texts) or np.eye(len(texts))
    )
    assert encode(["a", "b", "a"]).argmax(axis=1).tolist() == [0, 1, 0]
    assert seen == ["a", "b"]


def test_an_encoder_loads_from_a_folder(tmp_path):
    expected = encode(["my dog"])
    shutil.copy(module._fetched("onnx/model_quantized.onnx"), tmp_path / "model.onnx")
    with pytest.raises(InputError, match=r"tokenizer\.json"):
        encode(["my dog"], str(tmp_path))
    shutil.copy(module._fetched("tokenizer.json"), tmp_path)
    assert np.array_equal(encode(["my dog"], str(tmp_path)), expected)


def test_word_vectors_are_read_for_the_wanted_words_only(tmp_path):
    file = tmp_path / "fr.vec"
    file.write_text("3 2\nthé 1 2 \neau 3 4\nvin 5\n", encoding="utf-8")
    assert {word: row.tolist() for word, row in read_word_vectors(file, ["thé", "lait"]).items()} == {
        "thé": [1, 2]
    }
    with pytest.raises(InputError, match="line 4"):
        read_word_vectors(file, ["vin"])

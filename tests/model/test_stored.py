import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from writers import Town

import sociolect
from sociolect.model import stored

POSTS = Town(("007", "NA", "nan")).posts()


@pytest.fixture(scope="module")
def model():
    return sociolect.Profiler().fit(POSTS["text"], POSTS["label"])


def test_a_model_comes_back_whole(model, tmp_path):
    model.save(tmp_path / "a")
    loaded = sociolect.load(tmp_path / "a")
    assert loaded.classes_.tolist() == ["007", "NA", "nan"] and loaded.card_ == model.card_
    np.testing.assert_array_equal(loaded.predict_proba(POSTS["text"]), model.predict_proba(POSTS["text"]))
    loaded.save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:100], lambda b: b[:-1], lambda b: b[: len(b) // 2], lambda b: b[:-9] + b"\xff" + b[-8:]],
)
def test_a_damaged_file_is_refused(model, damage, tmp_path):
    model.save(tmp_path / "model")
    (tmp_path / "model").write_bytes(damage((tmp_path / "model").read_bytes()))
    with pytest.raises(sociolect.InputError, match="cut short or damaged"):
        sociolect.load(tmp_path / "model")


def test_a_foreign_file_is_refused(tmp_path):
    save_file({"weights": np.ones(3)}, tmp_path / "tensors")
    (tmp_path / "table").write_text("text,label\nhello,a\n")
    (tmp_path / "empty").touch()
    for name in ("tensors", "table", "empty"):
        with pytest.raises(sociolect.InputError, match="not a sociolect model"):
            sociolect.load(tmp_path / name)


def test_a_newer_file_is_refused(model, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stored, "FORMAT", stored.FORMAT + 1)
        model.save(tmp_path / "model")
    with pytest.raises(sociolect.InputError, match="Upgrade"):
        sociolect.load(tmp_path / "model")


def test_a_file_can_name_only_known_classes(tmp_path):
    layout = json.dumps({"kind": "Path", "number": 0, "fields": {}})
    about = {"format": stored.FORMAT, "checksum": stored._checksum(layout, {}), "model": layout}
    save_file({}, tmp_path / "model", {"sociolect": json.dumps(about)})
    with pytest.raises(sociolect.InputError, match="damaged"):
        sociolect.load(tmp_path / "model")

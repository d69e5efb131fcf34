"""Models saved in every released format still open, and give the answers that they gave then."""

import json
import re

import numpy as np
import pytest
from saved_models import FOLDER, answers

import sociolect
from sociolect.model import stored

MODELS = sorted(FOLDER.glob("format-*/*.sociolect"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_gives_its_answers(path):
    kept = json.loads((path.parent / "answers.json").read_text("utf-8"))
    given = answers(sociolect.load(path), kept["texts"], kept["authors"])
    assert given.keys() == kept["answers"][path.stem].keys()
    for target, expected in kept["answers"][path.stem].items():
        assert given[target]["labels"] == expected["labels"]
        np.testing.assert_allclose(given[target]["probabilities"], expected["probabilities"], atol=1e-4)


def test_every_stored_class_is_in_a_model_of_the_current_format():
    content = b"".join(path.read_bytes() for path in MODELS if path.parent.name == f"format-{stored.FORMAT}")
    assert set(re.findall(r'kind\\+": \\+"(\w+)', content.decode("latin-1"))) == set(stored.KINDS)

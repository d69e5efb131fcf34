import io
from collections import Counter
from functools import partial

import numpy as np
import polars as pl
import pytest
import tiny_models

from sociolect.cluster.codec import decode, encode
from sociolect.corpus.plan import steps_named
from sociolect.model.rows import posts_of


def packed(value):
    return b"".join(encode(value))


def again(value):
    return decode(io.BytesIO(packed(value)))


def test_values_come_back_with_their_types_and_sharing():
    plain = [None, b"x", 2**70, 0.1, "\ud83d é", (1, [2]), {(1, "a"): {3}}, Counter("aab"), np.float32(1), []]
    assert [(type(value), value) for value in again(plain)] == [(type(value), value) for value in plain]
    grid, frame = np.arange(6.0).reshape(2, 3), pl.DataFrame({"tags": [["a"], None]})
    first, turned, same, cut, empty, table = again([grid, grid.T, grid, grid[:, 1], grid[:0], frame])
    assert same is first
    assert (turned.tolist(), cut.tolist(), empty.shape) == (grid.T.tolist(), [1, 4], (0, 3))
    assert first.flags.writeable
    assert table.equals(frame)
    assert again(partial(steps_named, known=["a"]))(["all"]) == ("a",)


@pytest.mark.parametrize("kind", ["text", "forest", "stack"])
def test_a_model_answers_the_same_and_use_does_not_change_its_bytes(kind):
    model, posts = again(tiny_models.model(kind).model_), posts_of(tiny_models.table()["text"][:30])
    before = packed(model)
    expected = tiny_models.model(kind).model_.answers(posts)["region"].probabilities
    assert np.array_equal(model.answers(posts)["region"].probabilities, expected)
    assert packed(model) == before


def test_only_this_package_can_be_named():
    with pytest.raises(TypeError, match="cannot be sent"):
        encode(Counter.most_common)
    layout = b'["named", "sociolect.cluster.codec:import_module"]'
    with pytest.raises(TypeError, match="importlib"):
        decode(io.BytesIO(len(layout).to_bytes(8, "little") + layout))

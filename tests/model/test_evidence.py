import numpy as np
import pytest

from sociolect.model import evidence
from sociolect.model.evidence import Extent, Gate, known_share
from sociolect.model.recipe import View
from sociolect.model.scoring import Reader


def test_notes_follow_the_letters():
    letters, quoted, known = np.random.default_rng(0).integers([[12], [2], [3]], size=(3, 200))
    expected = np.select(
        [(letters == 0) & (quoted > 0), letters == 0, known / np.maximum(letters, 1) < 0.2],
        [evidence.QUOTED, evidence.EMPTY, evidence.SCRIPT],
    )
    notes = Gate(np.zeros(0), False).notes(Extent(np.ones(200, int), letters, letters, quoted, known))
    assert notes.tolist() == expected.tolist()


def test_the_known_share_is_of_all_ngrams_in_the_text():
    chars, found = np.array([5, 20, 3]), np.array([4.0, 0.0, 99.0])
    possible = sum(chars + evidence.BLANK - length for length in (1, 2, 3))
    reader, extent = Reader(View(stream="chars", ngrams=(1, 3))), Extent(np.ones(3, int), *[chars] * 4)
    assert known_share(reader, found, extent) == pytest.approx(np.minimum(found / possible, 1))

import numpy as np
import polars as pl
import pytest
from writers import Town

from sociolect import Profiler
from sociolect.learn.adaptation import Batch
from sociolect.ngrams.sparse import Sparse

TOWN = Town(marked=0.12)
POSTS = TOWN.posts(authors=20)
# New speakers, with a way of speaking that the training texts do not have.
NEW = TOWN.posts(authors=15, seed=2).with_columns(
    pl.col("text") + " " + pl.col("label").replace({"north": "gugu", "south": "pepe", "west": "lolo"})
)


@pytest.fixture(scope="module", params=["auto", "svm"])
def model(request):
    return Profiler(request.param).fit(POSTS["text"], POSTS["label"])


def accuracy(model, posts, **how):
    return np.mean(model.predict(posts["text"], **how) == posts["label"].to_numpy())


def test_learns_what_the_batch_has_in_common(model):
    assert accuracy(model, NEW, adapt=True) > accuracy(model, NEW) + 0.08


def test_does_not_collapse(model):
    for batch in (NEW[:1], NEW.gather_every(8), NEW.filter(label="west"), TOWN.posts(seed=3)):
        assert accuracy(model, batch, adapt=True) >= accuracy(model, batch) - 0.04


def test_a_row_with_no_evidence_stays_unlabelled(model):
    first, *rest = model.predict(["", *NEW["text"]], adapt=True, only=["north", "west"])
    assert first is None and set(rest) == {"north", "west"}


def test_is_marked_in_the_output(model, cli):
    model.save("model")
    NEW.write_csv("new.csv")
    outcome = cli("predict", "model", "new.csv", "--adapt")
    assert pl.read_csv(outcome.out.encode())["adapted"].all() and "Adapted" in outcome.err


def test_bayes_scores_each_text_without_itself():
    random = np.random.default_rng(0)
    present, trained = random.random((9, 12)) < 0.4, random.integers(0, 5, (3, 12))
    shares = random.dirichlet(np.ones(3), 9) * (random.random((9, 3)) < 0.7)
    batch = Batch(Sparse.of(present * 2.0), Sparse.of(trained), trained.sum(axis=1), 12)
    for row, scores in enumerate(batch.bayes(shares, 0.5)):
        others = np.arange(9) != row
        counts = 0.5 * trained + 0.4 + shares[others].T @ present[others]
        slow = np.log(counts / counts.sum(axis=1, keepdims=True)) @ present[row]
        np.testing.assert_allclose(scores, slow / np.sqrt(present[row].sum() + 1), atol=1e-4)

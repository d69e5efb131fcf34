import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sociolect.ngrams import table
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.table import Table


def thin(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return (random.normal(size=(rows, columns)) * (random.random((rows, columns)) < 0.4)).astype(np.float32)


@pytest.mark.parametrize("classes", [1, 3, 8, 19])
@pytest.mark.parametrize("room", [10, 10**6])
def test_a_table_acts_as_its_matrix(classes, room, monkeypatch):
    monkeypatch.setattr(table, "DENSE_WEIGHTS", room)
    weights, base, rows = thin(30, classes), np.arange(classes), thin(7, 30, 1)
    made, whole = Table.of_classes(Sparse.of(weights.T), base), weights + base
    assert_allclose(made.dot(Sparse.of(rows), rows.sum(axis=1)), rows @ whole, atol=1e-4)
    assert_allclose(made.times(2).plus(made).rows(np.arange(30)), 3 * whole, atol=1e-4)
    some = rows[:, 5:20]
    assert_allclose(made.part(5, 20).dot(Sparse.of(some), some.sum(axis=1)), some @ whole[5:20], atol=1e-4)


def test_a_huge_table_keeps_each_classs_largest_weights(monkeypatch):
    monkeypatch.setattr(table, "DENSE_WEIGHTS", 40)
    weights = thin(50, 4)
    kept = Table.of([weights[:, :3], weights[:, 3:]], 50, 4).rows(np.arange(50))
    assert_array_equal(kept, weights * (np.abs(weights) >= np.sort(np.abs(weights), axis=0)[-5]))


def test_rows_and_columns_are_taken_as_from_an_array():
    whole, rows, keep = thin(9, 12), np.array([8, 0, 0, 3]), np.arange(12) % 3 > 0
    minus = whole * (thin(9, 12, 1) > 0)
    taken = Sparse.of(whole).take(rows, Sparse.of(minus))
    assert_array_equal(taken.to_dense(), (whole - minus)[rows])
    assert taken.data.all()
    assert_array_equal(Sparse.of(whole).columns(keep).to_scipy().toarray(), whole[:, keep])


def test_offsets_pass_two_billion_entries():
    """Zeros that are never touched take no memory."""
    far = 2**31 + 5
    try:
        indices, data = np.zeros(far + 2, np.uint32), np.zeros(far + 2, np.float32)
    except MemoryError:
        pytest.skip("This machine does not lend 16 GB of address space.")
    indices[far:], data[far:] = (1, 2), (3, 4)
    matrix = Sparse(np.array([0, far, far + 2]), indices, data, 3)
    assert matrix.take(np.array([1])).to_dense().tolist() == [[0, 3, 4]]
    last = Sparse(matrix.indptr[1:], indices, data, 3)
    assert Table.of([np.ones((3, 1))], 3, 1).dot(last, np.zeros(1)).tolist() == [[7]]

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sociolect.stats.splits import group_folds


@given(st.lists(st.integers(0, 30), min_size=1, max_size=80), st.integers(2, 6), st.integers(0, 9))
def test_groups_stay_whole_and_each_class_is_dealt_evenly(groups, count, seed):
    groups = np.array(groups)
    folds = group_folds(groups % 3, groups, count, seed)
    distinct, first = np.unique(groups, return_index=True)
    assert len(set(zip(groups, folds, strict=True))) == len(distinct)
    for label in range(3):
        assert np.ptp(np.bincount(folds[first][distinct % 3 == label], minlength=count)) <= 1

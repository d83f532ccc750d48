import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from asrlm.core.compute.sorting import stable_order


@given(st.lists(st.integers(0, 3) | st.integers(0, 2**20) | st.integers(0, 2**63 - 1)))
def test_a_stable_order_is_that_of_sorted_however_large_the_keys(keys):
    expected = sorted(range(len(keys)), key=keys.__getitem__)
    assert stable_order(np.array(keys, np.int64)).tolist() == expected

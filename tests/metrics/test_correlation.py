import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from asrlm.metrics.correlation import rank_correlation


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=20))
def test_it_equals_scipy_where_ranks_tie(pairs):
    first, second = zip((0, 0), (1, 5), (4, 2), *pairs, strict=True)
    assert rank_correlation(first, second) == pytest.approx(spearmanr(first, second).statistic)


@pytest.mark.parametrize(
    ("first", "second"), [([], []), ([1, 2], [2, 1]), ([1, 2, 3], [7] * 3), ([7] * 3, [1, 2, 3])]
)
def test_it_is_undefined_for_few_pairs_or_a_constant(first, second):
    assert rank_correlation(first, second) is None

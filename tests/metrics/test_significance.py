from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from asrlm.metrics.significance import ErrorCounts, holm, rank_correlation
from benchmarks.significance import UNEQUAL, draw, simulate


def test_identical_systems_have_p_one():
    errors = np.arange(50) % 3
    assert ErrorCounts(np.full(50, 9), [errors, errors], None, 0).difference(0, 1) == (0, (0, 0), 1)


def test_a_large_sample_agrees_with_the_t_test():
    ours, theirs = np.random.default_rng(4).poisson([[2.0], [2.15]], (2, 600))
    counts = ErrorCounts(np.full(600, 10), [ours, theirs], None, 0)
    found, paired = counts.difference(0, 1), stats.ttest_rel(ours / 10, theirs / 10)
    assert found.p_value == pytest.approx(paired.pvalue, abs=0.02)
    assert found.interval == pytest.approx(tuple(paired.confidence_interval()), abs=0.001)
    alone = stats.ttest_1samp(ours / 10, 0).confidence_interval()
    assert counts.interval(0) == pytest.approx(tuple(alone), abs=0.001)


@pytest.mark.parametrize("speakers", [2, 4, 6, 11])
def test_p_and_the_interval_are_those_of_every_sign_flip(speakers):
    words, (ours, theirs) = draw(speakers, UNEQUAL, np.random.default_rng(speakers))
    signs = np.array(list(product((1, -1), repeat=speakers)))

    def p_value(change):
        totals = np.abs(signs @ (ours - theirs - change * words))
        return np.mean(totals >= totals[0] - 1e-9)

    found = ErrorCounts(words, [ours, theirs], None, 0).difference(0, 1)
    assert found.p_value == p_value(0)
    if speakers < 5:
        assert found.interval is None
    else:
        low, high = found.interval
        assert min(p_value(low), p_value(high)) > 0.05
        assert max(p_value(low - 1e-6), p_value(high + 1e-6)) <= 0.05


@pytest.mark.parametrize("speakers", [5, 6, 20])
def test_the_interval_leaves_out_zero_just_when_p_is_small(speakers):
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(100):
        errors = list(random.poisson([[3], [6]], (2, speakers)))
        _, (low, high), p = ErrorCounts(np.full(speakers, 30), errors, None, 0).difference(0, 1)
        verdicts.add((p <= 0.05, low <= 0 <= high))
    assert verdicts == {(True, False), (False, True)}


@pytest.mark.parametrize(("speakers", "sizes"), [(5, 0), (6, UNEQUAL), (10, UNEQUAL)])
def test_equally_good_systems_seldom_differ(speakers, sizes):
    alarms, change_covered, wer_covered = simulate(speakers, sizes, 1000)
    assert alarms <= 0.065
    assert min(change_covered, wer_covered) >= 0.935


def test_order_names_and_other_systems_change_nothing():
    random = np.random.default_rng(1)
    words, errors = random.integers(5, 8, 90), random.poisson(1, (3, 90))
    speakers, order = np.arange(90) // 2, random.permutation(90)
    one = ErrorCounts(words, list(errors), list(map(str, speakers)), 0)
    renamed = list(map(str, 99 - speakers[order]))
    other = ErrorCounts(words[order], list(errors[1::-1, order]), renamed, 0)
    assert one.interval(0) == other.interval(1)
    change, (low, high), p_value = one.difference(0, 1)
    assert other.difference(1, 0) == (change, (low, high), p_value)
    assert other.difference(0, 1) == (-change, (-high, -low), p_value)


def test_a_gain_from_one_speaker_is_no_evidence():
    systems = [np.repeat([0, 1], [30, 270]), np.ones(300, int)]
    by_speaker, by_utterance = (
        ErrorCounts(np.full(300, 5), systems, speakers, 0).difference(0, 1)
        for speakers in ([str(row // 30) for row in range(300)], None)
    )
    assert by_utterance.p_value < 0.001
    assert by_speaker.p_value == 1


def test_a_wer_interval_is_never_negative_and_never_sure_of_zero():
    counts = ErrorCounts(np.array([1, 99]), [np.array([90, 0]), np.zeros(2, int)], None, 0)
    assert 0 <= counts.interval(0)[0] < 0.9 < counts.interval(0)[1] < np.inf
    assert counts.interval(1) == pytest.approx((0, stats.gamma.ppf(0.975, 1) / 100))


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=20))
def test_rank_correlation_equals_scipy_where_ranks_tie(pairs):
    first, second = zip((0, 0), (1, 5), (4, 2), *pairs, strict=True)
    assert rank_correlation(first, second) == pytest.approx(
        stats.spearmanr(first, second).statistic
    )


@pytest.mark.parametrize(
    ("first", "second"), [([], []), ([1, 2], [2, 1]), ([1, 2, 3], [7] * 3), ([7] * 3, [1, 2, 3])]
)
def test_rank_correlation_is_undefined_for_few_pairs_or_a_constant(first, second):
    assert rank_correlation(first, second) is None

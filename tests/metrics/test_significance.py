import numpy as np
import pytest
from scipy import stats

from asrlm.metrics.significance import Bootstrap, holm, speakers_of


def test_identical_systems_have_p_one():
    errors = np.arange(50) % 3
    assert Bootstrap(np.full(50, 9), [errors, errors], None, 0).difference(0, 1) == (0, (0, 0), 1)


def test_a_large_sample_agrees_with_the_paired_t_test():
    ours, theirs = np.random.default_rng(4).poisson([[2.0], [2.15]], (2, 600))
    found = Bootstrap(np.full(600, 10), [ours, theirs], None, 0).difference(0, 1)
    expected = stats.ttest_rel(ours / 10, theirs / 10)
    assert found.p_value == pytest.approx(expected.pvalue, abs=0.02)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=0.001)


def test_a_gain_from_one_speaker_is_no_evidence():
    ids = [f"{speaker}-1-{number}" for speaker in range(10) for number in range(30)]
    systems = [np.repeat([0, 1], [30, 270]), np.ones(300, int)]
    by_speaker, by_utterance = (
        Bootstrap(np.full(300, 5), systems, speakers, 0).difference(0, 1)
        for speakers in (speakers_of(ids), None)
    )
    assert by_utterance.p_value < 0.001 < 0.3 < by_speaker.p_value


@pytest.mark.parametrize(
    "ids", [["u1", "u2"], ["utt-1", "utt-2"], ["a-1", "b-1"], ["a-1", "a-2", "b"]]
)
def test_ids_that_show_no_speakers(ids):
    assert speakers_of(ids) is None


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])

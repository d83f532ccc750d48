import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm.recognisers.windows import (
    CONTEXT_SECONDS,
    WHOLE_SECONDS,
    is_silent,
    overlapping_windows,
    resample,
    windows_between_pauses,
)

RATE = 10


class Samples:
    def __init__(self, samples):
        self.rate, self._left = RATE, samples

    def read(self, count):
        read, self._left = self._left[:count], self._left[count:]
        return read


@given(st.integers(1, 200 * RATE))
def test_windows_answer_for_each_sample_once_and_hear_around_it(length):
    answered = []
    for samples, start, stop, _ in overlapping_windows(Samples(np.arange(length))):
        own = samples[start * RATE : int(min(stop * RATE, len(samples)))]
        assert len(samples) <= WHOLE_SECONDS * RATE
        assert samples[0] == max(0, own[0] - CONTEXT_SECONDS * RATE)
        assert samples[-1] == min(length - 1, own[-1] + CONTEXT_SECONDS * RATE)
        answered += own.tolist()
    assert answered == list(range(length))


def test_pieces_are_cut_in_pauses():
    samples = np.random.default_rng(0).normal(size=70 * RATE)
    samples[240:244] = samples[500:504] = 0
    pieces = [window.samples for window in windows_between_pauses(Samples(samples), 30)]
    assert np.cumsum(list(map(len, pieces))) == pytest.approx([242, 502, 700], abs=1)
    assert np.array_equal(np.concatenate(pieces), samples)


def test_faint_steady_noise_is_silence_but_faint_speech_in_it_is_not():
    noise = np.random.default_rng(0).normal(0, 0.001, 16000)
    syllable = 0.003 * np.sin(np.arange(16000)) * (np.arange(16000) // 3000 == 2)
    assert is_silent(noise + 0.1, 16000)
    assert not is_silent(noise + syllable, 16000)
    assert not is_silent(100 * noise, 16000)


@pytest.mark.parametrize("rate", [8000, 11025, 44100, 44101])
def test_resampling_keeps_a_tone(rate):
    pytest.importorskip("torchaudio")

    def tone(rate):
        return np.sin(2 * np.pi * 100 * np.arange(rate) / rate).astype(np.float32)

    assert resample(tone(rate), rate, 16000)[50:15900] == pytest.approx(
        tone(16000)[50:15900], abs=0.02
    )

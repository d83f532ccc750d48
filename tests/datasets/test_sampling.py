import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import AsrlmError
from asrlm.datasets.sampling import sample_parts
from asrlm.formats import files


def shuffle_and_cut(lines, words, seed):
    """The plain way, with the whole text in memory."""
    parts = [[]]
    for index in np.argsort(np.random.PCG64(seed).random_raw(len(lines))):
        if len(" ".join(parts[-1]).split()) >= words:
            parts.append([])
        if lines[index]:
            parts[-1].append(lines[index])
    return parts


@given(lengths=st.lists(st.integers(0, 12), max_size=200), seed=st.integers(0, 99))
def test_one_pass_equals_shuffling_the_whole_text(lengths, seed, write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 40)
    lines = [" ".join([f"w{index}"] * length) for index, length in enumerate([3] * 60 + lengths)]
    path = write("text.txt", "\n".join(lines) + "\n")
    sample = list(sample_parts(path, parts=3, words=10, seed=seed))
    assert sample == shuffle_and_cut(lines, 10, seed)[:3]


def test_too_little_text_is_refused(write):
    with pytest.raises(AsrlmError, match="too short for 2 samples of 3 words"):
        list(sample_parts(write("text.txt", "a b c\nd e\n"), parts=2, words=3, seed=0))

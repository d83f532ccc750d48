import errno
import tempfile

import numpy as np
import pytest

import asrlm
from asrlm.core import workspace
from asrlm.core.memory import parse_size
from asrlm.core.workspace import SMALL, Workspace


@pytest.mark.parametrize(("size", "expected"), [("500M", 5e8), ("1.5 gb", 1.5e9), ("2GiB", 2**31)])
def test_sizes(size, expected):
    assert parse_size(size) == expected


@pytest.mark.parametrize(("memory", "message"), [("500", "like 500M"), ("10M", "at least 300M")])
def test_a_bad_limit_is_refused(memory, message):
    with pytest.raises(asrlm.AsrlmError, match=message):
        asrlm.train_ngram("a b", memory=memory)


@pytest.mark.parametrize(("used", "on_disk"), [(0, False), (7 * SMALL, True)])
def test_an_array_goes_to_a_nameless_file_once_the_room_is_used(
    used, on_disk, monkeypatch, tmp_path
):
    monkeypatch.setattr(workspace, "own_memory", lambda: used)
    space, values = Workspace(8 * SMALL, tmp_path), np.arange(SMALL, dtype=np.int32)
    growing = space.growing(np.int32)
    for piece in np.split(values, 64):
        growing.append(piece)
    for array, expected in ((growing.finish(), values), (space.zeros(SMALL, np.int32), 0)):
        assert isinstance(array.base, np.memmap) == on_disk
        assert (array == expected).all()
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_named(monkeypatch, tmp_path):
    def full(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(asrlm.AsrlmError, match=r"No space left on device.*--temp"):
        Workspace(0, tmp_path).zeros(10, np.int32)

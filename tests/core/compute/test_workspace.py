import resource

import numpy as np
import pytest

import asrlm
from asrlm.core.compute import workspace
from asrlm.core.compute.shared_arrays import SharedArray
from asrlm.core.compute.workspace import SMALL, Workspace, default_limit, parse_size


@pytest.mark.parametrize(("size", "expected"), [("500M", 5e8), ("1.5 gb", 1.5e9), ("2GiB", 2**31)])
def test_sizes(size, expected):
    assert parse_size(size) == expected


@pytest.mark.parametrize(("limit", "message"), [("500", "like 500M"), ("10M", "at least 300M")])
def test_a_bad_limit_is_refused(limit, message):
    with pytest.raises(asrlm.AsrlmError, match=message):
        asrlm.train_ngram("a b", memory=limit)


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


def test_the_default_is_half_of_what_the_tightest_control_group_allows(write, monkeypatch):
    monkeypatch.setattr(workspace, "_OWN_GROUPS", write("own", "1:cpu:/\n0::/slurm/job/step\n"))
    monkeypatch.setattr(workspace, "_ALL_GROUPS", write("all/memory.max", "max\n").parent)
    write("all/slurm/job/memory.max", "1600000000\n")
    write("all/slurm/job/step/memory.max", "max\n")
    assert [default_limit(processes) for processes in (1, 2, 8)] == [8e8, 4e8, 3e8]


@pytest.mark.parametrize(
    "fill",
    [
        lambda folder: Workspace(0, folder).zeros(300, np.int32),
        lambda folder: Workspace(0, folder).zeros(SMALL, np.int32),
        lambda folder: SharedArray.of(np.zeros(300), folder),
    ],
)
def test_a_folder_that_takes_no_more_is_named(fill, tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(asrlm.AsrlmError, match=r"temporary files: File too large.*--temp"):
            fill(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)

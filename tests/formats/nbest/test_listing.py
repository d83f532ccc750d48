"""A source lists the files that it reads, so that caches and the guard on outputs can know them."""

import json

import numpy as np
import pytest

from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats import emissions, nbest
from tests.formats.nbest.writers import EVERY_FORMAT, saved


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_every_file_of_a_format_is_listed(name, write, tmp_path):
    path = saved(EVERY_FORMAT[name], write)
    assert set(nbest.files_of(path, ReadOptions())) == {tmp_path / f for f in EVERY_FORMAT[name]}


def test_files_behind_a_link_to_a_folder_are_listed(write, tmp_path):
    write("elsewhere/output.1/1best_recog/text", "u1 a\n")
    write("elsewhere/output.1/1best_recog/score", "u1 -1\n")
    (tmp_path / "run").mkdir()
    (tmp_path / "run/logdir").symlink_to(tmp_path / "elsewhere")
    listed = nbest.files_of(tmp_path / "run", ReadOptions())
    assert [file.read_text() for file in listed] == ["u1 a\n", "u1 -1\n"]


def test_emissions_are_listed_with_their_labels(write):
    labels = write("em/labels.json", json.dumps(["<pad>", "a"]))
    np.save(labels.with_name("u1.npy"), np.zeros((1, 2)))
    assert emissions.files_of(labels.parent) == [labels.with_name("u1.npy"), labels]
    assert emissions.files_of(labels.parent, ["<pad>", "a"]) == [labels.with_name("u1.npy")]

"""NeMo's beam file does not mark where a list ends."""

import json

import numpy as np
import pytest

import asrlm
from asrlm import AsrlmError


@pytest.fixture
def read(write):
    def read(rows, utterances):
        entries = (json.dumps({"audio_filepath": f"u{n}.wav"}) for n in range(utterances))
        write("l.json", "\n".join(entries))
        beams = write("l.tsv", "".join(f"{text}\t{score}\n" for text, score in rows))
        return asrlm.read_hypotheses(beams).lists

    return read


@pytest.mark.parametrize(
    "lists",
    [
        [{"yes": -1.5}, {"red fox": -1, "read fox": -2, "red box": -3}],
        [{"red fox": -1, "read fox": -2}, {"yes": -3, "": -4}],
        [{"red fox": -1, "read fox": -2, "red box": -3}, {"yes": -1}, {"no": -0.5}],
        [{"the red fox ran off": -3}, {"yes": -1, "yet": -2, "yep": -3}],
        # The scores never rise, and would fit lists of equal length
        [{"yes": -1}, {f"the red fox ran off to the {end}": -n for n, end in enumerate("abc", 2)}],
        # Transducers, sorted by score over length
        [{"red fox ran": -3, "red fox": -2.5}, {"yes it is": -4, "yes it": -3.5}],
        [{"red fox ran": -3, "red fox": -2.5}, {"yes": -4, "yet": -5}],
        [{"red fox ran": -3, "red fox": -2.5, "red": -2}, {"yes it is": -1, "yes it": -0.9}],
        [{"the goad left": -3, "the goat left": -2.9}],  # in fewer pieces
    ],
)
def test_the_order_of_the_scores_shows_where_lists_end(read, lists):
    found = read([row for rows in lists for row in rows.items()], len(lists))
    assert np.diff(found.offsets).tolist() == list(map(len, lists))


@pytest.mark.parametrize(
    ("rows", "utterances"),
    [
        ({"a": -3, "b": -4, "c": -1, "d": -2}, 1),
        ({"the boat left": -3, "the goat left": -4, "we saw it": -2, "we saw him": -3}, 1),
        ({"a": -1, "b": -2, "c": -3}, 2),
        ({"a": -1}, 2),
    ],
)
def test_rows_that_do_not_fit_the_manifest_are_refused(read, rows, utterances):
    with pytest.raises(AsrlmError, match=r"do not divide among.*--manifest"):
        read(rows.items(), utterances)


def test_a_score_may_be_a_tensor_on_a_device(read):
    lists = read([("a", "tensor(-1., device='cuda:0')"), ("b", "tensor(-2.5)")], 1)
    assert lists.columns["acoustic"].tolist() == [-1, -2.5]

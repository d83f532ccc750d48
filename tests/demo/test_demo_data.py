import gzip
import json
from collections import defaultdict
from itertools import islice
from pathlib import Path

import jiwer
import pytest

import asrlm
from asrlm.formats.grammars import read_grammar
from asrlm.models.grammar.checking import check_grammar
from asrlm.models.grammar.sampling import generate

DEMO = Path(asrlm.__file__).parent / "demo"


def lines(name):
    content = (DEMO / name).read_bytes()
    return (gzip.decompress(content) if name.endswith(".gz") else content).decode().splitlines()


def references(name):
    return dict(line.split(" ", 1) for line in lines(f"{name}-reference.txt"))


def test_the_training_text_is_a_sample_of_a_sound_grammar():
    grammar, text = read_grammar(DEMO / "grammar.pcfg"), lines("train.txt.gz")
    assert check_grammar(grammar).findings == []
    assert [*map(" ".join, islice(generate(grammar, seed=1), len(text)))] == text


def test_dev_and_test_sentences_are_all_new():
    spoken = {*references("dev").values(), *references("test").values()}
    assert len(spoken - set(lines("train.txt.gz"))) == 800


@pytest.mark.parametrize("name", ["dev", "test"])
def test_the_lists_are_sorted_and_leave_room_to_improve(name):
    lists = defaultdict(dict)
    for row in map(json.loads, lines(f"{name}.jsonl.gz")):
        assert row["text"] not in lists[row["utterance"]]
        lists[row["utterance"]][row["text"]] = row["scores"]["acoustic"]
    assert list(lists) == list(references(name))
    assert all([*row.values()] == sorted(row.values(), reverse=True) for row in lists.values())
    first_pass = [next(iter(row)) for row in lists.values()]
    assert 0.15 < jiwer.wer(list(references(name).values()), first_pass) < 0.35


def test_each_lattice_has_its_test_reference():
    calls = sorted(path.name.split(".")[0] for path in DEMO.glob("lattices/*"))
    assert references("lattices") == {call: references("test")[call] for call in calls}

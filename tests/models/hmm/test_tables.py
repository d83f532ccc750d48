"""An HMM's tables and trellis, against counts and a sum over all paths."""

import math
from itertools import product

import pytest

import asrlm

TAGGED = ["the/D can/N rusts/V", "a/D fox/N can/V", "can/V the/D fox/N"]


def test_unsmoothed_tables_are_relative_frequencies():
    hmm = asrlm.train_hmm(TAGGED, "tagged", smoothing="mle")
    assert hmm.transitions["<s>"] == pytest.approx({"</s>": 0, "D": 2 / 3, "N": 0, "V": 1 / 3})
    assert hmm.transitions["N"] == pytest.approx({"</s>": 1 / 3, "D": 0, "N": 0, "V": 2 / 3})
    assert hmm.emissions["N"] == pytest.approx({"can": 1 / 3, "fox": 2 / 3})
    assert hmm.score(["the the"])[0] == -math.inf
    impossible = asrlm.trellis("the the", hmm)
    assert (impossible.probability, impossible.tags) == (0, [])


@pytest.mark.parametrize("states", ["tagged", 2])
def test_each_cell_is_the_sum_or_the_best_of_the_paths_to_it(states):
    hmm = asrlm.train_hmm(TAGGED if states == "tagged" else ["the can can", "a can"], states)
    trellis, moves, emits = asrlm.trellis("the can can", hmm), hmm.transitions, hmm.emissions

    def joint(path):
        steps = zip(("<s>", *path), path, trellis.words, strict=False)
        return math.prod(moves[old][new] * emits[new].get(word, 0) for old, new, word in steps)

    for t, state in product(range(4), emits):
        paths = [(*before, state) for before in product(list(emits)[1:], repeat=t)]
        assert trellis.forward[t][state] == pytest.approx(sum(map(joint, paths)))
        assert trellis.viterbi[t][state] == pytest.approx(max(map(joint, paths)))
    assert joint([*trellis.tags, "</s>"]) == pytest.approx(trellis.viterbi[-1]["</s>"])
    assert math.log(trellis.probability) == pytest.approx(hmm.score(["the can can"])[0])


def test_the_commands(cli, write, model_m):
    write("tagged.txt", "\n".join(TAGGED))
    cli("train", "tagged.txt", "--hmm", "tagged", "--smoothing", "mle", "-o", "t.hmm")
    probability = (2 / 3 * 2 / 3) * (1 * 1 / 3) * (2 / 3 * 2 / 3) * 2 / 3
    shown = cli("trellis", "the can can", "--lm", "t.hmm").out
    assert f"P = {probability:.6g}; the likeliest path is D N V" in shown
    assert "only an HMM" in cli("trellis", "red", "--lm", model_m).err
    assert "too small" in cli("trellis", "the fox can " * 500, "--lm", "t.hmm").err

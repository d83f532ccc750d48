"""Tiles give the very alignment of the plain table, and fill little of it."""

import random

import numpy as np
import pytest

import asrlm
from asrlm.metrics import alignment, long_pairs
from asrlm.metrics.alignment import METHODS


def plain_alignment(reference, hypothesis, substitution, gap):
    """Of the whole table. From the end, a tie goes to the pairing and then to an insertion."""
    table = {(0, 0): (0, "")}
    for i, j in list(np.ndindex(len(reference) + 1, len(hypothesis) + 1))[1:]:
        same = i and j and reference[i - 1] == hypothesis[j - 1]
        pairing = (0, "=") if same else (substitution, "S")
        ways = {(i - 1, j - 1): pairing, (i, j - 1): (gap, "I"), (i - 1, j): (gap, "D")}
        table[i, j] = min(
            (
                (table[cell][0] + cost, table[cell][1] + move)
                for cell, (cost, move) in ways.items()
                if cell in table
            ),
            key=lambda way: way[0],
        )
    return table[len(reference), len(hypothesis)][1]


def tiled_alignment(reference, hypothesis, costs):
    operations = long_pairs.align_long(np.array(reference), np.array(hypothesis), *costs)
    return "".join("=SDI"[operation] for operation in operations)


def random_pair(rng):
    """Alike but for some stretches, unrelated, or one a part of the other. Few words make ties."""
    words = range(rng.choice([1, 2, 3, 30]))
    one = rng.choices(words, k=rng.randint(0, 60))
    other = rng.choice([one[:], one[:], one[rng.randint(0, 60) :], rng.choices(words, k=40)])
    for _ in range(rng.randint(0, 6)):
        start, size = rng.randint(0, len(other)), rng.choice([1, 2, 20])
        other[start : start + rng.randint(0, size)] = rng.choices(words, k=rng.randint(0, size))
    return rng.sample([one, other], 2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("tile", [1, 3, 8, 50])
def test_tiles_give_the_alignment_of_the_plain_table(tile, method, monkeypatch):
    monkeypatch.setattr(long_pairs, "TILE", tile)
    rng, costs = random.Random(tile), METHODS[method]
    for pair in [([], [1]), ([1], []), *(random_pair(rng) for _ in range(50))]:
        assert tiled_alignment(*pair, costs) == plain_alignment(*pair, *costs), pair


@pytest.mark.parametrize("method", METHODS)
def test_long_pairs_among_short_ones_are_aligned_as_short_ones_are(method, monkeypatch):
    rng = random.Random(0)
    reference = rng.choices("abcde", k=2500)
    hypothesis = [rng.choice([word] * 9 + ["", "a", f"{word} b"]) for word in reference[300:]]
    sides = ["a b", " ".join(reference), "b"], ["a", " ".join(hypothesis), "c"]

    def aligned():
        words = asrlm.align(sides[0][1], sides[1][1], align=method)
        return words, asrlm.wer(*sides, align=method)

    tiled = aligned()
    monkeypatch.setattr(alignment, "SHORT", 10_000)
    assert tiled == aligned()


@pytest.mark.parametrize("method", METHODS)
def test_only_tiles_near_the_best_path_are_filled(method, monkeypatch):
    monkeypatch.setattr(long_pairs, "TILE", 10)
    reference = np.arange(1000, dtype=np.int32)
    hypothesis = np.where(reference % 10, reference, -1)
    filled = long_pairs._tile_borders(reference, hypothesis, *METHODS[method])
    assert len(filled) < 0.1 * 100 * 100

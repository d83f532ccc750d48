import random
from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.combination.disputes import MOST_WAYS, Disputes, without_empties
from asrlm.search.combination.network import EMPTY, GAP, SUBSTITUTION, Network

WORDS = st.lists(st.sampled_from("abc"), max_size=6).map(" ".join)


def network_of(*systems):
    """Each system is a list of texts."""
    texts, size = Corpus.of(text for system in systems for text in system), len(systems[0])
    parts = [texts[at : at + size] for at in range(0, len(texts), size)]
    return Network.of(parts), texts.words


def column(network, words, system):
    return list(without_empties(Corpus(words, network.words[:, system], network.offsets)))


@given(st.lists(st.tuples(WORDS, WORDS, WORDS).map(list), min_size=1, max_size=4))
def test_each_system_is_a_path_and_no_slot_is_empty(systems):
    network, words = network_of(*systems)
    assert [column(network, words, number) for number in range(len(systems))] == systems
    assert (network.words != EMPTY).any(axis=1).all()


@given(WORDS, WORDS, st.lists(st.sampled_from("abcd"), max_size=1).map(" ".join))
def test_a_word_goes_where_it_costs_least(first, second, word):
    def cost(slot, word):
        gaps = (slot == EMPTY) != (word == EMPTY)
        return GAP * gaps.sum() + SUBSTITUTION * ((slot != word) & ~gaps).sum()

    network, words = network_of([first], [second], [word])
    slots = [slot for slot in network.words[:, :2] if (slot != EMPTY).any()]
    skipped = sum(cost(slot, EMPTY) for slot in slots)
    changes = [cost(slot, words.index(word)) - cost(slot, EMPTY) for slot in slots] if word else []
    least = skipped + min([*changes, 2 * GAP * bool(word)])
    assert sum(cost(slot[:2], slot[2]) for slot in network.words) == least


def test_a_word_joins_a_minority_that_has_it():
    network, words = network_of(["a b"], ["a b"], ["x b"], ["x"])
    assert [words[word] for word in network.words[0]] == ["a", "a", "x", "x"]


def test_long_texts_that_share_no_word_are_aligned_in_stretches():
    systems = [[" ".join(f"{letter}{n}" for n in range(1300))] for letter in "ab"]
    network, words = network_of(*systems)
    assert [column(network, words, number) for number in (0, 1)] == systems
    assert len(network.words) == 1300


def test_a_dispute_lists_every_way_between_the_majoritys_words():
    network, words = network_of(
        *(["z", f"0 1 2 3 {middle} 4 5", "z"] for middle in ("red fox", "red", "bed fox"))
    )
    ways = [
        f"1 2 3 {a} {b} 4 5".replace("  ", " ") for b, a in product(["fox", ""], ["red", "bed"])
    ]
    assert list(Disputes(network, words).in_context()) == ways


def test_large_disputes_are_cut_and_still_cover_every_slot():
    rng = random.Random(0)
    network, words = network_of(*([" ".join(rng.choices("abcdefgh", k=200))] for _ in range(4)))
    disputes = Disputes(network, words)
    assert np.diff(disputes.offsets).max() <= MOST_WAYS
    offered = zip(disputes.slots, network.words[disputes.slots, disputes.systems], strict=True)
    rivals = {(at, w) for at, slot in enumerate(network.words) for w in slot if len({*slot}) > 1}
    assert rivals <= set(offered)


def test_the_errors_of_a_way_are_those_of_its_part_of_the_reference():
    network, words = network_of(*([f"{a} 1 2 3", f"4 5 6 {b}"] for a, b in ("ab", "xy")))
    errors = Disputes(network, words).errors(
        Corpus.of(["x 1 2 3 lost", "4 5 6 b c"]), ScoringSettings()
    )
    assert errors.tolist() == [
        Levenshtein.distance(*p) for p in zip("axby", ["x", "x", "bc", "bc"], strict=True)
    ]

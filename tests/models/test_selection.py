import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from asrlm.core.sentences.corpus import Corpus
from asrlm.formats.verbatim import Verbatim
from asrlm.models.selection import Cheapest, Sentences, choose_sentences

OFFERS = st.lists(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 4)), max_size=8), max_size=6)


@given(OFFERS, st.integers(1, 30))
def test_the_cheapest_are_those_that_sorting_everything_gives(offers, words):
    cheapest, everything = Cheapest(words), []
    for offer in offers:
        rows = [(cost, at, size) for at, (cost, size) in enumerate(offer, len(everything))]
        everything += rows
        texts = Corpus.of(["word " * size for _, _, size in rows])
        costs = np.array([cost for cost, _, _ in rows], float)
        cheapest.offer(Sentences(texts, [str(at) for _, at, _ in rows], costs))
    expected, total = [], 0
    for _, at, size in sorted(everything):
        if size and total < words:
            expected.append(at)
            total += size
    assert cheapest.best().lines == list(map(str, sorted(expected)))


def test_blocks_do_not_change_the_choice():
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(list("abcdef"), 4)) for _ in range(300)]

    def choose(size):
        parts = [lines[at : at + size] for at in range(0, len(lines), size)]
        blocks = [Verbatim(Corpus.of(part), part) for part in parts]
        choice = choose_sentences(blocks, Corpus.of(["a b c a", "b c d d"] * 5), 100, seed=0)
        return choice.chosen.lines, choice.random.lines

    assert choose(7) == choose(300)


def test_no_sentence_is_scored_by_a_model_that_saw_it():
    """The samples hold all of the general text. A Witten-Bell bigram that saw `a b` would give
    its three tokens at least 1/43, 1/2 and 1/2, and the domain's model gives at most 1."""
    lines = ["c d"] * 40 + ["a b"]
    domain = Corpus.of(["a b", "c d"] * 100)
    chosen = choose_sentences([Verbatim(Corpus.of(lines), lines)], domain, 2, seed=0).chosen
    assert chosen.lines == ["a b"]
    assert chosen.costs[0] < np.log(1 / 43 / 2 / 2) / 3

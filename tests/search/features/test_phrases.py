"""One feature in each of its forms, in every search, against counting by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.search import features
from asrlm.search.features.phrases import Phrases
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.space import LatticeSpace
from asrlm.search.terms import Term
from asrlm.text.case import letters_in_any_case
from tests.samples import jsonl
from tests.search.ctc.tiny import UNBOUNDED, best, frames, random_frames, summed_scores
from tests.search.lattices.brute_force import all_paths, random_lattice, total

LABELS, SPELLINGS = ["<pad>", "|", "a", "b"], ["", " ", "a", "b"]
texts = st.lists(st.sampled_from(["a", "b", "ab", "c", "A"]), max_size=8).map(" ".join)
lists_of_phrases = st.dictionaries(
    st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=4).map(" ".join),
    st.sampled_from([1, 0.3, 2.5]),
    min_size=1,
    max_size=5,
)


class PhraseReader:
    """The plain way: a state is the beginnings of phrases that the text ends in."""

    start = (b"",)
    comparable = staticmethod(letters_in_any_case)

    def __init__(self, factors):
        self._factors = {f"{self.comparable(text)} ".encode(): f for text, f in factors.items()}
        self._promises = {b"": 0.0}
        for phrase, factor in self._factors.items():
            for size in range(1, len(phrase)):
                share = factor * size / len(phrase)
                self._promises[phrase[:size]] = max(self._promises.get(phrase[:size], 0), share)

    def advance(self, state, byte):
        grown = [beginning + bytes([byte]) for beginning in state]
        alive = tuple(beginning for beginning in grown if beginning in self._promises)
        return sum(self._factors.get(end, 0.0) for end in grown), alive + (b"",) * (
            byte == ord(" ")
        )

    def finish(self, state):
        return 0.0

    def look_ahead(self, state):
        return max(map(self._promises.__getitem__, state), default=0.0)


class Plain(Phrases):
    def automaton(self, utterance):
        return None

    def reader(self, utterance):
        return PhraseReader(self._factors)


class WholeTexts(Plain):
    def reader(self, utterance):
        return None


forms = st.sampled_from([Phrases, Plain, WholeTexts])


def count(factors, text):
    words = text.lower().split()
    return sum(
        factor
        for phrase, factor in factors.items()
        for start in range(len(words))
        if words[start : start + len(phrase.split())] == phrase.split()
    )


@pytest.fixture
def use(monkeypatch):
    usual = features.FEATURES

    def use(factors, weight, form=Phrases, **others):
        feature = form(Term("phrases"), factors)
        monkeypatch.setattr(features, "FEATURES", [*usual, lambda space, models: [feature]])
        return asrlm.Weights(column_weights={"phrases": weight}, **others)

    return use


@given(lists_of_phrases, st.lists(texts, min_size=1, max_size=4))
def test_the_tables_and_the_plain_reader_count_every_completed_phrase(factors, sentences):
    feature, expected = Phrases(Term("p"), factors), [count(factors, text) for text in sentences]
    assert feature.score(Corpus.of(sentences), ["u"] * len(sentences)) == pytest.approx(expected)
    reader, read = Plain(Term("p"), factors).word_reader("u"), []
    for text in sentences:
        total, state = 0, reader.start
        for word in text.split():
            score, state = reader.advance(state, word)
            total += score
        read.append(total + reader.finish(state))
    assert read == pytest.approx(expected)


@given(lists_of_phrases, st.integers(0, 999), st.sampled_from([Phrases, Plain]), st.floats(-2, 4))
def test_the_ctc_search_finds_the_highest_total(use, factors, seed, form, weight):
    scores = random_frames(seed, 5, 4)
    totals = {
        t: a + weight * count(factors, t) for t, a in summed_scores(scores, SPELLINGS).items()
    }
    winner = best(scores, LABELS, weights=use(factors, weight, form), beam=UNBOUNDED)
    assert winner.score == pytest.approx(max(totals.values()), abs=1e-3)


@given(lists_of_phrases, st.integers(0, 999), forms, st.floats(-2, 4))
def test_the_lattice_search_finds_the_highest_total(use, factors, seed, form, weight):
    lattice = random_lattice(seed)
    highest = max(
        total(path, lattice.columns["acoustic"]) + weight * count(factors, path.text)
        for path in all_paths(lattice)
    )
    space = LatticeSpace(LatticeSet([lattice], None, again=None), SourceOptions())
    result = asrlm.rescore(space, weights=use(factors, weight, form))
    assert next(iter(result.best.values())).score == pytest.approx(highest, abs=1e-3)


def test_a_long_phrase_that_fails_does_not_hide_a_short_one(use, write):
    path = write("h.jsonl", jsonl(("u", "a x c d f", -1), ("u", "a b c d f", -2)))
    result = asrlm.rescore(path, weights=use({"b c": 1, "a b c d e": 1}, 2))
    assert (result.best["u"].text, result.best["u"].score) == ("a b c d f", 0)


@pytest.mark.parametrize("form", [Phrases, Plain])
def test_the_promise_of_a_phrase_that_does_not_come_is_paid_back(use, form):
    labels = ["_", " ", *"carts"]
    scores = frames("ca", {"t": 0.6, "r": 0.4}, labels=labels)
    lists = asrlm.decode(scores, labels=labels, weights=use({"carts": 1}, 5, form), nbest=2).lists
    assert list(lists.texts) == ["cat", "car"]
    assert lists.columns["acoustic"] + 5 * lists.columns["phrases"] == pytest.approx(
        np.log([0.6, 0.4])
    )


@pytest.mark.parametrize("form", [Phrases, Plain])
def test_the_promise_keeps_a_phrase_in_a_beam_of_one_beside_a_model(use, form, model_m):
    scores = frames({"r": 0.9, "o": 0.1}, {"e": 0.9, "w": 0.1}, {"d": 0.9, "l": 0.1}, " fox")
    weights = use({"OWL fox": 1}, 30, form, lm_weights=(0.5,))
    assert best(scores, lm=model_m, weights=weights, beam=1).text == "owl fox"


@given(lists_of_phrases, st.integers(0, 999), st.integers(1, 9))
def test_weight_zero_is_no_list_even_in_a_narrow_beam(use, factors, seed, beam):
    scores = random_frames(seed, 30, 4)
    without = best(scores, LABELS, beam=beam)
    assert best(scores, LABELS, weights=use(factors, 0), beam=beam) == without


def test_the_weight_is_tuned_like_any_other(use, write):
    use({"red fox": 1}, 0)
    ids = [f"u{number}" for number in range(30)]
    rows = [(u, *row) for u in ids for row in [("red box", -1), ("red fox", -1 - math.pi)]]
    weights = asrlm.tune(write("h.jsonl", jsonl(*rows)), dict.fromkeys(ids, "red fox"))
    assert weights.column_weights["phrases"] > math.pi

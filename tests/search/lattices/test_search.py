"""Models applied to lattices, against scoring every path as a sentence."""

import math
import random

import numpy as np
import pytest

import asrlm
from asrlm import AsrlmError, Weights
from asrlm.core import limits
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.search.lattices import search
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.ngram_expansion import expand_by_ngram
from asrlm.search.lattices.space import LatticeSpace
from tests.search.lattices.brute_force import all_paths, random_lattice, ranked_texts, total

LATTICES = [random_lattice(seed, words_on_nodes=seed % 3 == 0) for seed in range(60)]


def ngram(order, smoothing="witten-bell", seed=0):
    """`d` is out of its vocabulary."""
    rng = random.Random(seed)
    text = [" ".join(rng.choices("abc", [6, 2, 1], k=rng.randint(1, 6))) for _ in range(12)]
    return asrlm.train_ngram(text, order=order, smoothing=smoothing)


class SentencesOnly:
    def __init__(self, model):
        self.score, self.vocabulary = model.score, model.vocabulary


class WordByWord(SentencesOnly):
    """Hides an n-gram's tables."""

    def __init__(self, model):
        super().__init__(model)
        self.start, self.advance = model.start, model.advance
        self.finish, self.distribution = model.finish, model.distribution


def space(**options):
    return LatticeSpace(LatticeSet(LATTICES, None, again=None), SourceOptions(**options))


def brute_force(lattice, models, weights):
    def score(path):
        words = path.text.split()
        value = total(path, lattice.columns["acoustic"]) + weights.word_bonus * len(words)
        for model, weight in zip(models, weights.lm_weights, strict=True):
            value += weight * model.score([path.text])[0] + weights.oov_penalty * words.count("d")
        return value

    return ranked_texts(lattice, score)


@pytest.mark.parametrize("order", [1, 2, 3, 6])
@pytest.mark.parametrize("smoothing", ["witten-bell", "katz", "mle"])
def test_every_path_of_an_expansion_has_the_score_of_its_sentence(order, smoothing):
    model = ngram(order, smoothing)
    for lattice in LATTICES[:30]:
        expanded = expand_by_ngram(lattice, model, "lm")
        paths = all_paths(expanded)
        assert sorted(p.text for p in paths) == sorted(p.text for p in all_paths(lattice))
        found = [total(path, expanded.columns["lm"]) for path in paths]
        assert found == pytest.approx(model.score([path.text for path in paths]), abs=1e-4)


@pytest.mark.parametrize(
    "kinds",
    [
        [None],
        [WordByWord],
        [SentencesOnly],
        [None, None],
        [SentencesOnly, WordByWord, None],
    ],
)
def test_every_kind_of_model_finds_the_best_total(kinds):
    models = [ngram(3 - k % 2, seed=k) for k in range(len(kinds))]
    weights = Weights(lm_weights=(1.3, -0.4, 0.7)[: len(kinds)], word_bonus=1.5, oov_penalty=0.3)
    given = [kind(model) if kind else model for kind, model in zip(kinds, models, strict=True)]
    best = asrlm.rescore(
        space(nbest=1000 if kinds == [SentencesOnly] else None), lm=given, weights=weights
    ).best
    for lattice in LATTICES:
        text, score = brute_force(lattice, models, weights)[0]
        assert best[lattice.utterance].text == text
        assert best[lattice.utterance].score == pytest.approx(score, abs=1e-4)


def test_the_ranking_of_one_utterance():
    model, weights = ngram(3), Weights(lm_weights=(2.0,), word_bonus=1.0)
    result = asrlm.rescore(space(), lm=model, weights=weights)
    for lattice in LATTICES[:10]:
        shown = result.ranking(lattice.utterance)
        expected = dict(brute_force(lattice, [model], weights)[:10])
        assert {one.text: one.score for one in shown} == pytest.approx(expected, abs=1e-4)
        assert [one.chosen for one in shown] == [True] + [False] * (len(shown) - 1)


@pytest.mark.parametrize("kind", [None, WordByWord])
def test_a_beam_says_that_it_may_lose_the_best_path_and_a_wide_one_does_not(kind, caplog):
    model, weights = ngram(4), Weights(lm_weights=(3.0,), word_bonus=4.0)
    exact = np.array([brute_force(lattice, [model], weights)[0][1] for lattice in LATTICES])
    narrow, wide = (
        space(beam=beam).with_models([kind(model) if kind else model]).choose(weights).scores
        for beam in (0.01, 100)
    )
    assert "a beam of 0.01" in caplog.text and "may miss the best path" in caplog.text
    assert wide == pytest.approx(exact, abs=1e-4)
    assert (narrow < exact + 1e-4).all() and (narrow < exact - 0.01).any()


def test_a_large_lattice_is_pruned_before_a_model_goes_word_by_word(monkeypatch):
    """A unigram has one state, so the rough pass that guides the pruning is exact."""
    monkeypatch.setattr(search, "LINKS_FOR_STATES", 3)
    monkeypatch.setattr("asrlm.search.lattices.paths.LEAST_DENSITY", 0)
    model, weights = ngram(1), Weights(lm_weights=(3.0,), word_bonus=4.0)
    scores = space().with_models([WordByWord(model)]).choose(weights).scores
    expected = [brute_force(lattice, [model], weights)[0][1] for lattice in LATTICES]
    assert scores == pytest.approx(expected, abs=1e-4)


def test_a_scorer_sees_the_first_pass_of_earlier_utterances(write):
    for number, word in enumerate(["one", "two"]):
        path = write(f"lattices/talk-{number}.fst", f"0 1 {word}\n1\n")
    seen = {}

    class Listener:
        def score(self, sentences, contexts=None):
            seen.update(zip(sentences, contexts, strict=True))
            return [0.0] * len(sentences)

    asrlm.rescore(path.parent, lm=Listener(), weights=Weights(lm_weights=(1.0,)))
    assert seen == {"one": "", "two": "one"}


def test_when_every_path_is_impossible_the_first_pass_stands():
    model, lattices = asrlm.train_ngram(["x y"], order=2, smoothing="mle"), space()
    for given in (model, WordByWord(model), SentencesOnly(model)):
        for mbr in (False, True):
            choices = lattices.with_models([given]).choose(Weights(lm_weights=(1.0,)), mbr=mbr)
            assert dict(choices.transcripts) == dict(lattices.first_pass())
            assert (choices.scores == -math.inf).all()
        ignored = lattices.with_models([given]).choose(Weights(lm_weights=(0.0,)))
        assert np.isfinite(ignored.scores).all()


def test_past_the_limit_on_expansion_the_message_names_the_lattice(monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_LINKS", 10)
    with pytest.raises(AsrlmError, match=r"lattice 'u\d+' expands to more than 10 .*--beam"):
        asrlm.rescore(space(), lm=ngram(3), weights=Weights(lm_weights=(1.0,)))


def test_tuning_switches_off_a_model_that_vetoes_the_right_paths(write):
    path = write("u1.fst", "0 1 owl 1\n0 1 fox 2\n1\n")
    model = asrlm.train_ngram(["fox"], order=2, smoothing="mle")
    assert asrlm.tune(path, {"u1": "owl"}, lm=model).lm_weights == (0,)
    assert asrlm.tune(path, {"u1": "fox"}, lm=model).lm_weights[0] > 0


def test_a_held_column_that_does_not_exist_is_refused_before_any_search(monkeypatch):
    monkeypatch.delattr(search.Search, "run")
    references = {lattice.utterance: "a" for lattice in LATTICES}
    with pytest.raises(AsrlmError, match="unknown score column 'old_lm'"):
        asrlm.tune(space(), references, lm=ngram(2), column_weights={"old_lm": 0})


def test_errors_under_several_weights_are_those_of_choosing_with_each():
    references = Transcripts.of({x.utterance: "a a b" for x in LATTICES})
    scored = space().with_models([ngram(2)])
    trials = [Weights(lm_weights=(weight,)) for weight in (0.0, 1.0, 5.0)]
    expected = [asrlm.wer(references, scored.choose(w).transcripts).errors for w in trials]
    assert scored.errors_under(references, trials) == expected
    assert len(set(expected)) > 1

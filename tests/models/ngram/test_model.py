import random

import numpy as np
import pytest

import asrlm
from asrlm.core.sentences.corpus import Corpus
from asrlm.models.ngram.smoothing import SMOOTHERS
from tests.samples import LN_10, random_sentences, state_after


def random_model(seed):
    """Any n-grams at all, so that contexts and suffixes are missing: n-gram -> two log10s."""
    rng, words = random.Random(seed), ["a", "b", "c", "<unk>"]
    ngrams = [(word,) for word in (*words, "<s>", "</s>")]
    for order in (2, 3, 4):
        for _ in range(12):
            middle = rng.choices(words, k=order - 2)
            ngrams.append((rng.choice(["<s>", *words]), *middle, rng.choice([*words, "</s>"])))
    rng.shuffle(ngrams)
    return {ngram: (-rng.randint(1, 30) / 10, rng.randint(-4, 1) / 4) for ngram in ngrams}


def arpa_text(listed):
    sections = [[g for g in listed if len(g) == order] for order in (1, 2, 3, 4)]
    lines = ["\\data\\", *(f"ngram {n}={len(s)}" for n, s in enumerate(sections, 1))]
    for order, section in enumerate(sections, 1):
        lines += [
            f"\\{order}-grams:",
            *(f"{listed[g][0]} {' '.join(g)} {listed[g][1]}" for g in section),
        ]
    return "\n".join([*lines, "\\end\\"])


def back_off(listed, history, word):
    if (*history, word) in listed:
        return listed[*history, word][0]
    return listed.get(history, (0, 0))[1] + back_off(listed, history[1:], word)


@pytest.mark.parametrize("seed", range(20))
def test_batches_states_and_distributions_all_follow_the_back_off_rule(write, seed):
    listed, rng = random_model(seed), random.Random(seed)
    model = asrlm.load_model(write("m.arpa", arpa_text(listed)))
    sentences = [rng.choices(["a", "b", "c", "<unk>"], k=rng.randint(0, 8)) for _ in range(30)]
    expected, stepped, read_off = [], [], []
    for sentence in sentences:
        for place, word in enumerate([*sentence, "</s>"]):
            expected.append(LN_10 * back_off(listed, ("<s>", *sentence[:place])[-3:], word))
            state = state_after(model, sentence[:place])
            stepped.append(model.finish(state) if word == "</s>" else model.advance(state, word)[0])
            read_off.append(model.distribution(state)[model.vocabulary.index(word)])
    batch = model.score_tokens(Corpus.of(map(" ".join, sentences))).log_probabilities
    for found in (batch, stepped, read_off):
        assert found == pytest.approx(expected, abs=1e-5)


def test_a_state_forgets_what_cannot_matter():
    model = asrlm.train_ngram(["a b c", "x y"], order=4)
    assert isinstance(model, asrlm.LanguageModel)
    assert state_after(model, ["x", "b"]) == state_after(model, ["y", "y", "b"])
    assert state_after(model, ["x", "b"]) != state_after(model, ["a", "b"])


@pytest.mark.parametrize("suffix", [".arpa", ".arpa.gz", ".asrlm"])
@pytest.mark.parametrize("name", SMOOTHERS)
def test_a_saved_model_comes_back_the_same(name, suffix, tmp_path):
    for sentences, order in (
        (["café \\end\\ 1.5"], 6),
        (random_sentences(1, 100, 20), 3),
        (["a"], 1),
    ):
        model = asrlm.train_ngram(sentences, smoothing=name, order=order)
        model.save(tmp_path / f"m{suffix}")
        loaded = asrlm.load_model(tmp_path / f"m{suffix}")
        assert list(loaded.vocabulary) == list(model.vocabulary)
        np.testing.assert_equal(loaded.tables.trie, model.tables.trie)
        for found, expected in zip(loaded.tables[1:], model.tables[1:], strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("name", SMOOTHERS)
def test_kenlm_reads_our_arpa_and_agrees_on_every_word(name, order, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    for training in (["w0 w1"], random_sentences(1, 400, 60)):
        model = asrlm.train_ngram(training, smoothing=name, order=order)
        model.save(tmp_path / "m.arpa")
        peer = kenlm.Model(str(tmp_path / "m.arpa"))
        sentences = training[:20] + random_sentences(2, 50, 70)
        theirs = np.array([row[:2] for sentence in sentences for row in peer.full_scores(sentence)])
        ours, _, orders = model.score_tokens(Corpus.of(sentences))
        possible = ours > -np.inf
        assert ours[possible] / LN_10 == pytest.approx(theirs[possible, 0], abs=1e-5)
        assert (theirs[~possible, 0] <= -99).all()
        assert orders.tolist() == theirs[:, 1].tolist()


def test_perplexity_does_not_pay_for_the_links_that_only_searches_need(model_m):
    model = asrlm.load_model(model_m)
    asrlm.perplexity(["red fox"], model)
    assert "links" not in vars(model)

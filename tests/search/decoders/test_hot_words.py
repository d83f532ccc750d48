"""Hot words inside the searches of Whisper and a transducer, against brute force."""

import pytest

import asrlm
from tests.search.decoders import tiny
from tests.search.decoders.tiny import UNBOUNDED, features, noise, torch
from tests.search.features.test_hot_words import count, hot

FACTORS = {"a a": 1, "ab": 0.5, "a ab a": 3, "b": 2, "abb": -1}


@pytest.fixture(scope="module", params=["TDT", "Whisper"])
def task(request, tmp_path_factory):
    """What `decode` is given, and the acoustic score of every text."""
    folder = tmp_path_factory.mktemp("network")
    sound = noise(tmp_path_factory.mktemp("sound") / "u.wav", 0.2)
    if request.param == "TDT":
        network = tiny.parakeet(folder, "TDT", max_symbols_per_step=2, durations=[0, 1, 2])
        brute_force = tiny.summed_paths
    else:
        network, brute_force = tiny.whisper(folder), tiny.best_sequences
    with torch.inference_mode():
        scores = brute_force(network, features(folder, sound))
    return {"source": sound, "acoustic_model": folder}, scores


@pytest.mark.parametrize("bonus", [-1, 4])
def test_an_unbounded_beam_gives_every_text_its_total(task, bonus):
    given, scores = task
    totals = {
        text: score + bonus * count(FACTORS, " ".join(w.rstrip(",") or w for w in text.split()))
        for text, score in scores.items()
    }
    result = asrlm.decode(**given, **hot(FACTORS, bonus), nbest=UNBOUNDED)
    columns = result.lists.columns
    found = zip(result.lists.texts, columns["acoustic"] + bonus * columns["hot_words"], strict=True)
    assert dict(found) == pytest.approx(totals, abs=1e-3)
    assert result.best["u"].score == pytest.approx(max(totals.values()), abs=1e-3)


def test_weight_zero_is_no_list_even_in_a_narrow_beam(task):
    lm = asrlm.train_ngram(["a a", "b a"], order=2, smoothing="witten-bell")
    given, others = {**task[0], "lm": lm, "nbest": 2}, {"lm_weights": (1,), "oov_penalty": -2}
    without = asrlm.decode(**given, weights=asrlm.Weights(**others), beam=2)
    off = asrlm.decode(**given, **hot(FACTORS, 0, **others), beam=2)
    assert (off.best, list(off.lists.texts)) == (without.best, list(without.lists.texts))


def test_a_hot_word_is_found_in_tokens_that_share_a_character(tmp_path, monkeypatch):
    """These are the names of Whisper's tokens 690, 99, 348 and 265."""
    names = ["ĠÃ", "¦", "ld", "re"]
    monkeypatch.setattr(tiny, "WHISPER_TOKENS", [*names, *tiny.WHISPER_TOKENS[4:]])
    network = tiny.whisper(folder := tmp_path / "network", tokens=4)
    sound = noise(tmp_path / "u.wav", 1)
    acoustic = tiny.forced_score(network, features(folder, sound), range(4))
    best = asrlm.decode(sound, acoustic_model=folder, **hot(["ældre"], 100)).best["u"]
    assert (best.text, best.score) == ("ældre", pytest.approx(acoustic + 100, abs=1e-3))

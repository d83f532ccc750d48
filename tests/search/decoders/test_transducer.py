"""The search of a transducer, against transformers, brute force and joints written by hand."""

import math

import numpy as np
import pytest

import asrlm
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.hot_words import open_hot_words
from asrlm.recognisers.base import Piece
from asrlm.recognisers.transducer import Answer
from asrlm.search.decoders.space import Encoded
from asrlm.search.decoders.transducer import TransducerSpace
from tests.search.ctc.tiny import weights
from tests.search.decoders import tiny
from tests.search.decoders.tiny import (
    BLANK,
    PIECES,
    all_texts,
    features,
    noise,
    parakeet,
    spelled,
    torch,
)


@pytest.mark.parametrize(("kind", "settings"), [("RNNT", {}), ("TDT", {"durations": [0, 1, 2]})])
def test_a_beam_of_one_is_the_greedy_text_of_transformers(tmp_path, kind, settings):
    """Recordings of several lengths share a batch here, and there each is alone."""
    network = parakeet(folder := tmp_path / "network", kind, seed=1, **settings)
    network.joint.head.bias.data[len(PIECES) : len(PIECES) + 1] = -99  # or TDT would not end there
    network.save_pretrained(folder)
    files = [noise(tmp_path / f"u{seed}.wav", 0.5 + seed / 3, seed) for seed in range(5)]
    ours = asrlm.decode(files, acoustic_model=folder, beam=1).transcripts
    for file in files:
        [tokens] = network.generate(**features(folder, file), max_new_tokens=999).sequences.tolist()
        assert ours[file.stem] == spelled(PIECES[token] for token in tokens if token != BLANK)
    assert len(set(ours.values())) > 2


def test_a_batch_of_ctc_is_the_greedy_text_of_transformers(tmp_path):
    network = parakeet(folder := tmp_path / "network", "CTC", seed=1)
    files = [noise(tmp_path / f"u{seed}.wav", 0.48 + seed * 0.32, seed) for seed in range(5)]
    ours = asrlm.decode(files, acoustic_model=folder, beam=1).transcripts
    for file in files:
        tokens = network.generate(**features(folder, file))[0].unique_consecutive().tolist()
        assert ours[file.stem] == spelled(PIECES[token] for token in tokens if token != BLANK)
    assert len(set(ours.values())) > 2


@pytest.mark.parametrize(("kind", "settings"), [("RNNT", {}), ("TDT", {"durations": [0, 1, 2]})])
def test_an_unbounded_beam_sums_over_all_paths(tmp_path, kind, settings):
    network = parakeet(folder := tmp_path / "network", kind, max_symbols_per_step=2, **settings)
    sound = noise(tmp_path / "u.wav", 0.2)
    with torch.inference_mode():
        expected = tiny.summed_paths(network, features(folder, sound))
    assert np.logaddexp.reduce(list(expected.values())) == pytest.approx(0, abs=1e-4)
    assert all_texts(sound, folder) == pytest.approx(expected, abs=1e-3)

    lm = asrlm.train_ngram(["ab a", "a abb", "a a ab"], order=2, smoothing="witten-bell")
    totals = np.array([*expected.values()]) + 2 * lm.score(list(expected))
    options = {"lm": lm, "weights": weights(2.0), "beam": tiny.UNBOUNDED}
    best = asrlm.decode(sound, acoustic_model=folder, **options).best["u"]
    assert (best.text, best.score) == (
        list(expected)[totals.argmax()],
        pytest.approx(totals.max(), abs=1e-3),
    )


class Scripted:
    """A transducer whose joint is a function of the frame and the text so far."""

    blank, most_tokens, frame_shift = 0, 3, 0.08

    def __init__(self, labels, frames, joint):
        self.labels, self.frames, self.joint = ["", *labels], frames, joint
        self.spellings, self.durations = [label.encode() for label in self.labels], [0, 1, 2]

    def read(self, path):
        return [Piece(10.0, 10 + self.frames * self.frame_shift, range(self.frames))]

    def answer(self, questions):
        return [self._answer(*question) for question in questions]

    def _answer(self, frame, predictions):
        for each in predictions:
            each.state = (each.before.state if each.before else "") + self.labels[each.token]
        said = [self.joint(frame, each.state) for each in predictions]
        with np.errstate(divide="ignore"):
            tokens = np.log([[t.get(label, 0) for label in self.labels] for t, _ in said])
            return Answer(tokens, np.log([[d.get(n, 0) for n in self.durations] for _, d in said]))

    def search(self, models=(), beam=8, utterances=("u",), recombine=False, **options):
        encoded = Encoded(self, {utterance: utterance for utterance in utterances})
        space = TransducerSpace(encoded, SourceOptions(**options), beam)
        return space.deciding_with(models, Deciding(recombine=recombine))


def texts_of(search, given=None):
    lists = search.candidates(given or asrlm.Weights(), 10).best_first(given or asrlm.Weights(), 10)
    return dict(zip(lists.texts, lists.columns["acoustic"], strict=True))


def test_the_paths_of_one_text_merge():
    """Each path of `a` has 0.3."""

    def joint(frame, text):
        return ({"a": 0.6, "": 0.4}, {1: 0.5, 2: 0.5}) if frame == 0 else ({"": 1}, {1: 1})

    found = texts_of(Scripted(["a"], 2, joint).search())
    assert found == pytest.approx({"a": math.log(0.6), "": math.log(0.4)})


@pytest.mark.parametrize(("label", "text"), [("a", "a" * 6), ("", "")])
def test_a_joint_that_always_gives_duration_zero_still_ends(label, text):
    assert texts_of(Scripted(["a"], 2, lambda *_: ({label: 1}, {0: 1})).search()) == {text: 0}


def test_pruning_comes_after_the_bonus_of_a_hot_word():
    network = Scripted(["x", "q"], 1, lambda *_: ({"x": 0.9999, "q": 0.0001}, {1: 1}))
    search = network.search(beam=1, hot_words=open_hot_words(["q"]))
    assert search.choose(asrlm.Weights(column_weights={"hot_words": 10})).transcripts["u"] == "q"


def test_a_dev_set_that_says_nothing_of_the_hot_words_leaves_their_default_bonus():
    network = Scripted(["x", "q"], 1, lambda *_: ({"x": 1}, {1: 1}))
    tuned = network.search(hot_words=open_hot_words(["q"])).tune(Transcripts.of({"u": "x"}))
    assert tuned.column_weights["hot_words"] == 8


def test_a_hot_word_is_written_as_listed_and_keeps_its_time():
    script = [{" Use": 1}, {" cold": 0.9, " kal": 0.1}, {"di": 1}, {".": 1}]
    network = Scripted([" Use", " cold", " kal", "di", "."], 4, lambda at, _: (script[at], {1: 1}))
    search = network.search(hot_words=open_hot_words(["Kaldi"]))
    chosen = search.choose(asrlm.Weights()).transcripts
    assert chosen["u"] == "Use Kaldi."
    assert search.words(chosen, asrlm.Weights())["u"][1][2:] == (10.08, 10.24)


def test_tuning_also_tries_lists_that_lack_the_spoken_names():
    """On its own list an utterance needs no bonus. On its neighbour's, the default does harm."""
    network = Scripted([" a", " b"], 1, lambda *_: ({" a": 0.9, " b": 0.1}, {1: 1}))
    said = Transcripts.of({f"u{number:03}": "a" for number in range(100)})
    lists = open_hot_words({utterance: ["a", "b"] for utterance in said})
    tuned = network.search(utterances=said, hot_words=lists).tune(said)
    assert tuned.column_weights["hot_words"] < math.log(9)


def test_recombining_joins_the_texts_of_the_fused_search_under_its_weights():
    """A beam of 3 has no room for both second choices, which a model of whole texts prefers."""
    script = [{" a": 0.6, " b": 0.4}, {" x": 1}, {" a": 0.6, " b": 0.4}]
    network = Scripted([" a", " b", " x"], 3, lambda at, _: (script[at], {1: 1}))

    class Judge:
        def score(self, sentences, contexts=None):
            return [-float(sentence.count("a")) for sentence in sentences]

    lm = asrlm.train_ngram(["a b x"], order=1, smoothing="additive")
    given = asrlm.Weights(lm_weights=(1.0, 0.1), column_weights={"spelling": 0.1})
    plain, joining = (network.search([Judge(), lm], 3, recombine=r) for r in (False, True))
    assert plain.choose(given).transcripts["u"] in ("a x b", "b x a")
    assert (chosen := joining.choose(given).transcripts)["u"] == "b x b"
    assert [word.start for word in joining.words(chosen, given)["u"]] == [10, 10.08, 10.16]


def test_a_model_cannot_make_the_network_fall_silent():
    """After one blank it says no more, which costs 3 nats. The ten words cost far more."""

    def joint(frame, text):
        is_silent = len(text.split()) < frame
        return {"": 1} if is_silent else {" a": 0.95, "": 0.05}, {1: 1}

    lm = asrlm.train_ngram(["b c d e f g h a"], order=1, smoothing="additive")
    assert lm.score([""])[0] + math.log(0.05) > lm.score(["a " * 10])[0]
    chosen = Scripted([" a"], 10, joint).search([lm]).choose(weights(1.0)).transcripts["u"]
    assert len(chosen.split()) >= 7


def test_words_have_the_times_of_their_tokens_but_for_punctuation():
    script = {0: ("", 1), 1: (" re", 1), 2: ("d", 2), 4: ("", 2), 6: (",", 1), 7: (" fox", 2)}

    def joint(frame, text):
        label, duration = script[frame]
        return {label: 0.5 if label == "d" else 1}, {duration: 1}

    search = Scripted([" re", "d", ",", " fox"], 9, joint).search()
    chosen = search.choose(asrlm.Weights()).transcripts
    words = search.timed_words(chosen, asrlm.Weights(), 1)["u"]
    assert words == [("red,", pytest.approx(0.5), 10.08, 10.32), ("fox", 1, 10.56, 10.72)]


def test_a_long_recording_is_searched_in_pieces_with_times_from_its_start(tmp_path, monkeypatch):
    parakeet(folder := tmp_path / "network", "TDT", seed=1)
    monkeypatch.setattr("asrlm.recognisers.transducer.WHOLE_SECONDS", 2)
    result = asrlm.decode(noise(tmp_path / "u.wav", 7), acoustic_model=folder, times=True, nbest=3)
    words = result.words["u"]
    assert [word.word for word in words] == result.best["u"].text.split()
    times = [time for word in words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert 5 < times[-1] <= 7
    assert len(set(result.lists.texts)) == 3


def test_tuning_subtracts_a_model_of_the_networks_own_bias():
    """The network leans to `a`, as the second model does, but `b` is what is said."""
    network = Scripted([" a", " b"], 1, lambda *_: ({" a": 0.6, " b": 0.4}, {1: 1}))
    flat, internal = (
        asrlm.train_ngram(text, order=1, smoothing="additive")
        for text in (["a b c"], ["a a a a a a a b"])
    )
    references = Transcripts.of({f"u{number}": "b" for number in range(100)})
    search = network.search([flat, internal], utterances=references)
    tuned = search.tune(references)
    assert tuned.lm_weights[1] < 0
    assert set(search.choose(tuned).transcripts.values()) == {"b"}


@pytest.mark.parametrize("unit", ["word", "char"])
def test_a_model_of_plain_text_steers_the_search_of_written_text(unit):
    """With a beam of 1, rescoring alone could not bring the second choice back."""
    script = [{" Red": 1}, {",": 1}, {" box": 0.55, " fox": 0.45}, {".": 1}]
    network = Scripted([" Red", ",", " box", " fox", "."], 4, lambda at, _: (script[at], {1: 1}))
    lm = asrlm.train_ngram(["red fox"] * 9 + ["box"], order=3, smoothing="witten-bell", unit=unit)
    assert network.search([lm], beam=1).choose(weights(0.5)).transcripts["u"] == "Red, fox."

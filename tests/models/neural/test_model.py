"""Untrained networks with large random weights, in which every part of the history matters."""

import json
import math

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

import asrlm
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, START_ID
from asrlm.models.neural import batches
from asrlm.models.neural.model import NeuralModel
from asrlm.models.neural.networks import Dropout, Network
from asrlm.models.neural.settings import Shape
from asrlm.models.neural.storage import write_neural_model
from asrlm.models.neural.units import Units

WORDS = ["red", "fox", "ran", "far"]
SENTENCES = ["red", "red fox red fox", "", "fox ran fox far red red ran", "red rex"]


def random_model(words=WORDS, **options):
    shape, vocabulary = Shape(size=6, **options), asrlm.Vocabulary(words)
    by_word = shape.unit == "word"
    units = Units(vocabulary) if by_word else Units.characters_of(vocabulary, Corpus.of([]))
    torch.manual_seed(0)
    network = Network(shape, len(units), Dropout(0.5, 0.5, 0.5))
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.6)
    return NeuralModel(network, units)


def word_by_word(model, sentence, context=None):
    state, total = model.start(context), 0.0
    for word in sentence.split():
        score, state = model.advance(state, word)
        total += score
    return total + model.finish(state)


@pytest.fixture(
    params=[(a, u) for a in ("feedforward", "rnn", "lstm") for u in ("word", "char")], ids="-".join
)
def model(request):
    architecture, unit = request.param
    return random_model(architecture=architecture, unit=unit, layers=2, carry_state=True)


def test_a_uniform_model_counts_the_first_token_and_the_end():
    model = random_model(words=list("abcdefgh"))  # with <unk> and </s>, ten tokens
    for weights in model.network.parameters():
        torch.nn.init.zeros_(weights)
    assert model.score(["a b"]) == pytest.approx([-6.9078], abs=1e-4)


def test_an_elman_network_follows_its_formula():
    model = random_model(architecture="rnn")
    w = {name: tensor.double().numpy() for name, tensor in model.network.state_dict().items()}
    cell = {name.removeprefix("layers.0.cell."): value for name, value in w.items()}
    hidden, expected = np.zeros(6), 0.0
    for token, target in [(END_ID, 3), (3, 4), (4, END_ID)]:
        fed = cell["weight_ih_l0"] @ w["embeddings"][token] + cell["weight_hh_l0"] @ hidden
        hidden = np.tanh(fed + cell["bias_ih_l0"] + cell["bias_hh_l0"])
        odds = np.exp(w["embeddings"] @ hidden + w["biases"])
        expected += math.log(odds[target] / (odds.sum() - odds[START_ID]))
    assert model.score(["red fox"]) == pytest.approx([expected], abs=1e-5)


def test_batched_lone_and_word_by_word_scores_agree(model, monkeypatch):
    contexts = ["", "fox ran\nfar", "red", "fox ran\nfar", ""]
    pairs = list(zip(SENTENCES, contexts, strict=True))
    expected = pytest.approx([word_by_word(model, *pair) for pair in pairs], abs=1e-4)
    assert model.score(SENTENCES, contexts) == expected
    assert [model.score([sentence], [context])[0] for sentence, context in pairs] == expected
    monkeypatch.setattr(batches, "SCORED_STEPS", 3)  # so that every sentence is a long one
    assert model.score(SENTENCES, contexts) == expected


def test_a_distribution_sums_to_one_and_agrees_with_advance(model):
    _, state = model.advance(model.start("red fox"), "ran")
    scores = model.distribution(state)
    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-6)
    expected = [-np.inf, model.finish(state), *(model.advance(state, word)[0] for word in WORDS)]
    assert scores[START_ID:] == pytest.approx(expected, abs=1e-4)


def test_carried_state_makes_the_text_one_stream():
    model = random_model(carry_state=True)
    stream = torch.tensor([END_ID, 3, 4, END_ID, 5, END_ID, 6, 3, END_ID])
    with torch.no_grad():
        features, _ = model.network(stream[:-1, None], model.network.empty_memory(1))
        expected = model.network.logits(features[:, 0]).log_softmax(1)[range(8), stream[1:]].sum()
    result = asrlm.perplexity(["red fox", "ran", "far red"], model)
    assert result.log_probability == pytest.approx(float(expected), abs=1e-4)


@pytest.mark.parametrize("carry_state", [False, True])
def test_a_context_matters_only_if_state_is_carried(carry_state):
    alone, after = random_model(carry_state=carry_state).score(["red", "red"], ["", "fox ran"])
    assert (abs(alone - after) > 1e-3) == carry_state


def test_feedforward_states_merge_once_the_windows_are_equal():
    model = random_model(architecture="feedforward", window=2)

    def state_after(text):
        state = model.start()
        for word in text.split():
            _, state = model.advance(state, word)
        return state

    assert len({state_after("ran red fox"), state_after("far far red fox")}) == 1
    assert state_after("ran fox") != state_after("red fox")


def test_a_character_model_pays_once_for_spelling_an_unknown_word():
    model = random_model(unit="char")
    result = asrlm.perplexity(["red rex"], model)
    assert result.oov == 1
    assert result.bits_per_character == pytest.approx(
        -model.score(["RED REX"])[0] / math.log(2) / 8
    )
    assert model.score(["rex"]) != model.score(["dex"])


def test_a_saved_model_scores_alike(model, tmp_path):
    write_neural_model(tmp_path / "any.name", model)
    loaded = asrlm.load_model(tmp_path / "any.name")
    assert isinstance(loaded, asrlm.LanguageModel)
    assert loaded.score(SENTENCES, SENTENCES).tolist() == model.score(SENTENCES, SENTENCES).tolist()


def described_as(data, **changes):
    size = int.from_bytes(data[:8], "little")
    header = json.loads(data[8 : 8 + size])
    header["__metadata__"]["asrlm"] = json.dumps(
        json.loads(header["__metadata__"]["asrlm"]) | changes
    )
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data[8 + size :]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "cut off"),
        (lambda data: data[:100], "cut off"),
        (lambda data: data[:-4], "cut off"),
        (lambda data: data[:-4] + np.float32("nan").tobytes(), "damaged"),
        (lambda data: data.replace(b'"asrlm"', b'"other"'), "name its folder"),
        (lambda data: described_as(data, format_version=2), "Upgrade asrlm"),
        (lambda data: described_as(data, vocabulary=["red"]), "not those of the network"),
        (lambda data: described_as(data, shape={"size": 8192}), "not those of the network"),
    ],
)
def test_a_bad_file_is_refused(damage, message, cli, write, tmp_path):
    write_neural_model(tmp_path / "good.safetensors", random_model())
    bad = write("bad.safetensors", damage((tmp_path / "good.safetensors").read_bytes()))
    run = cli("perplexity", write("t.txt", "red\n"), "--lm", bad)
    assert run.status == 2
    assert "bad.safetensors" in run.err
    assert message in run.err

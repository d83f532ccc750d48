"""P(word | history) under each stored model, from its numbers and a formula, without asrlm."""

import json
import math
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, softmax

STORED = Path(__file__).parent
END = "</s>"


def ln_p(formula, sentence):
    words = [*sentence.split(), END]
    probability = math.prod(formula(words[:at], word) for at, word in enumerate(words))
    return math.log(probability) if probability else -math.inf


def bigram(history, word):
    """`MODEL_M`, in log10."""
    bigrams = {("<s>", "red"): -0.2, ("red", "fox"): -0.3, ("fox", END): -0.4}
    unigrams, backoffs = (
        {END: -0.6, "red": -0.5, "fox": -0.7},
        {"<s>": -0.3, "red": -0.2, "fox": -0.1},
    )
    last = history[-1] if history else "<s>"
    return 10 ** bigrams.get((last, word), backoffs.get(last, 0) + unigrams.get(word, -1.0))


def hmm(history, word):
    """The ratio of two sums over all sequences of states, which start from state 0."""
    with np.load(STORED / "tagger.hmm") as arrays:
        moves, emits = arrays["transitions"], arrays["emissions"]
        vocabulary = arrays["words"].tobytes().decode().split("\n")

    def prefix(words):
        steps = [emits[_id(vocabulary, w)] * moves for w in words]  # [from, to]
        return sum(
            math.prod(step[i, j] for step, i, j in zip(steps, (0, *states), states, strict=False))
            for states in product(range(len(moves)), repeat=len(words))
        )

    return prefix([*history, word]) / prefix(history)


def mixture(history, word):
    """The bigram, the HMM, and two caches in which a place's weight halves at each token."""
    places = [(at, 0.5**-at) for at in range(len(history))]
    after_same = [(at, w) for at, w in places if at and history[at - 1] == history[-1]]
    parts = [(0.4, bigram(history, word)), (0.3, hmm(history, word))]
    for weight, held in ((0.2, places), (0.1, after_same)):
        if held:
            share = sum(w for at, w in held if history[at] == word) / sum(w for _, w in held)
            parts.append((weight, share))
    return sum(weight * p for weight, p in parts) / sum(weight for weight, _ in parts)


def _network(name, history, word):
    with pytest.importorskip("safetensors").safe_open(STORED / name, "numpy") as file:
        about = json.loads(file.metadata()["asrlm"])
        arrays = {key: file.get_tensor(key).astype(float) for key in file.keys()}  # noqa: SIM118
    symbols = about["alphabet"] or about["vocabulary"]

    def tokens(word):
        return [
            _id(symbols, t) for t in (f"{word} " if about["alphabet"] and word != END else [word])
        ]

    read, probability = [token for w in [END, *history] for token in tokens(w)], 1.0
    for token in tokens(word):
        features = LAYERS[about["shape"]["architecture"]](arrays, arrays["embeddings"][read])
        logits = arrays.get("untied", arrays["embeddings"]) @ features + arrays["biases"]
        logits[symbols.index("<s>")] = -np.inf
        probability *= softmax(logits)[token]
        read.append(token)
    return probability


def _window(arrays, inputs):
    weights = arrays["layers.0.linear.weight"]
    padded = np.concatenate([np.zeros(weights.shape[1]), *inputs])
    return np.tanh(weights @ padded[-weights.shape[1] :] + arrays["layers.0.linear.bias"])


def _affine(arrays, x, h):
    a, u, b, c = (
        arrays[f"layers.0.cell.{k}_{s}_l0"] for k in ("weight", "bias") for s in ("ih", "hh")
    )
    return a @ x + u @ h + b + c


def _elman(arrays, inputs):
    h = np.zeros(arrays["layers.0.cell.weight_hh_l0"].shape[1])
    for x in inputs:
        h = np.tanh(_affine(arrays, x, h))
    return h


def _lstm(arrays, inputs):
    h = cell = np.zeros(arrays["layers.0.cell.weight_hh_l0"].shape[1])
    for x in inputs:
        take, keep, new, show = np.split(_affine(arrays, x, h), 4)
        cell = expit(keep) * cell + expit(take) * np.tanh(new)
        h = expit(show) * np.tanh(cell)
    return h


def _id(symbols, symbol):
    return symbols.index(symbol if symbol in symbols else "<unk>")


LAYERS = {"feedforward": _window, "rnn": _elman, "lstm": _lstm}
NETWORKS = ["word-feedforward.safetensors", "word-lstm.safetensors", "char-rnn.safetensors"]
FORMULAS = {
    "bigram.asrlm": bigram,
    "tagger.hmm": hmm,
    "mixture.toml": mixture,
    **{name: partial(_network, name) for name in NETWORKS},
}

"""Every family of models with every input. A cell gives its formula's value, or says what to do.

Lists, lattices and emissions all offer the same three texts, at the same acoustic scores.
"""

import math
import pickle
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pytest

import asrlm
from asrlm.models.loading import open_model
from asrlm.models.mixture.model import Mixture
from asrlm.models.mixture.parts import mixable
from tests.models.pretrained.conftest import (  # noqa: F401 (fixtures)
    TOKENS,
    causal,
    make_folder,
    masked,
    private_cache,
)
from tests.samples import MODEL_M, jsonl
from tests.stored.formulas import END, FORMULAS, STORED, bigram, hmm, ln_p

TEXTS = ["red fox", "red red", "red owl"]
LABELS = ["<blank>", "▁fox", "▁red", "▁owl"]
KENLM = STORED.parent / "models/kenlm/bigram.probing"


class Family(NamedTuple):
    lm: object
    ln_p: Callable  # of a sentence
    next_word: Callable | None = None  # None if it scores only whole sentences
    gives_probabilities: bool = True


def word_by_word(lm, next_word):
    return Family(lm, partial(ln_p, next_word), next_word)


def grammar(fox):
    """`red`, and then `fox` with this probability or else `red`."""
    places = [{"red": 1}, {"fox": fox, "red": 1 - fox}, {END: 1}]
    return lambda history, word: places[len(history)].get(word, 0)


def interpolated(first, second):
    return lambda history, word: 0.25 * first(history, word) + 0.75 * second(history, word)


WRITTEN = {
    "m.arpa": (MODEL_M, bigram),
    "g.cfg": ("S -> 'red' 'fox'", grammar(1)),
    "g.pcfg": ("S -> 'red' X [1]\nX -> 'fox' [0.9] | 'red' [0.1]", grammar(0.9)),
    "g.gram": ("#JSGF V1.0;\ngrammar g;\npublic <s> = red (/4/ fox | /1/ red);", grammar(0.8)),
    "no-cache.toml": (
        f"models = [{{lm = '{STORED}/bigram.asrlm', weight = 0.25}},"
        f" {{lm = '{STORED}/tagger.hmm', weight = 0.75}}]",
        interpolated(bigram, hmm),
    ),
}


class OwnScorer:
    def score(self, sentences, contexts=None):
        return [ln_p(bigram, sentence) for sentence in sentences]


class OwnLanguageModel(OwnScorer):
    vocabulary = asrlm.Vocabulary(["red", "fox"])

    def start(self, context=None):
        return "<s>"

    def advance(self, state, word):
        return math.log(bigram([state], word)), word

    def finish(self, state):
        return self.advance(state, END)[0]

    def distribution(self, state):
        return np.array(
            [-np.inf if w == "<s>" else self.advance(state, w)[0] for w in self.vocabulary]
        )


def pretrained(folder, kind):
    """Scored by the network's own forward pass, one token at a time."""
    import torch
    import transformers

    auto = {
        "causal": transformers.AutoModelForCausalLM,
        "masked": transformers.AutoModelForMaskedLM,
    }
    network = auto[kind].from_pretrained(folder).eval()

    def ids(tokens):
        return [TOKENS.index(token if token in TOKENS else "<unk>") for token in tokens]

    def log_probability(tokens, place, target):
        with torch.inference_mode():
            logits = network(torch.tensor([ids(tokens)])).logits[0, place]
        return float(logits.log_softmax(0)[ids([target])[0]])

    def score(sentence):
        words = sentence.split()
        if kind == "causal":
            steps = [(["<end>", *words[:at]], at, w) for at, w in enumerate([*words, "<end>"])]
        else:
            steps = [
                (["<cls>", *words[:at], "<mask>", *words[at + 1 :], "<end>"], at + 1, word)
                for at, word in enumerate(words)
            ]
        return sum(log_probability(*step) for step in steps)

    return Family(f"hf:{folder}:text=as-is:precision=float32", cache(score), None, kind == "causal")


@pytest.fixture(
    scope="module",
    params=[*WRITTEN, *FORMULAS, "kenlm", "causal", "masked", "own scorer", "own language model"],
)
def family(request, tmp_path_factory):
    name = request.param
    if name in WRITTEN:
        path = tmp_path_factory.mktemp("model") / name
        path.write_text(WRITTEN[name][0])
        return word_by_word(path, WRITTEN[name][1])._replace(gives_probabilities=name != "g.cfg")
    if name in FORMULAS:
        if name.endswith(".safetensors"):
            pytest.importorskip("torch")
        return word_by_word(STORED / name, FORMULAS[name])
    if name == "kenlm":
        pytest.importorskip("kenlm")
        return word_by_word(KENLM, bigram)
    if name in ("causal", "masked"):
        return pretrained(request.getfixturevalue(name), name)
    if name == "own scorer":
        return Family(OwnScorer(), partial(ln_p, bigram))
    return word_by_word(OwnLanguageModel(), bigram)


def close_to(expected):
    return pytest.approx(expected, abs=1e-4)


def test_perplexity(family):
    if not family.gives_probabilities:
        with pytest.raises(asrlm.AsrlmError, match=r"no perplexity\. Use it for rescoring"):
            asrlm.perplexity("red fox", family.lm)
        return
    for text in TEXTS:
        expected = math.exp(-family.ln_p(text) / 3)
        assert asrlm.perplexity(text, family.lm).perplexity == pytest.approx(expected, rel=1e-4)


def test_predict(family):
    if not family.next_word:
        with pytest.raises(asrlm.AsrlmError, match=r"whole sentences.* predict with an n-gram"):
            asrlm.predict("red", family.lm)
        return
    result = asrlm.predict("red", family.lm, samples=1)
    found = {guess.word: guess.probability for guess in result.next_words}
    if not family.gives_probabilities:
        assert found == {"fox": None}
        return
    assert result.words[0].probability == close_to(family.next_word([], "red"))
    for word in ("red", "fox", END):
        assert found.get(word, 0) == close_to(family.next_word(["red"], word))
    assert result.samples[0].startswith("red")


def test_the_end_marker_as_a_word_scores_as_the_end(family):
    if family.next_word and not isinstance(family.lm, OwnScorer):
        model = open_model(family.lm)
        state = model.advance(model.advance(model.start(), "red")[1], "fox")[1]
        expected = family.next_word(["red", "fox"], END)
        assert math.exp(model.advance(state, END)[0]) == close_to(expected)
        assert model.advance(state, "<s>")[0] == -math.inf


def test_a_model_pickles_after_use(family):
    model = open_model(family.lm)
    model.score(TEXTS)
    if family.next_word:
        asrlm.predict("red", model)
    copy = pickle.loads(pickle.dumps(model))
    assert list(copy.score(TEXTS)) == close_to([family.ln_p(text) for text in TEXTS])
    if family.next_word:
        assert math.exp(copy.advance(copy.start(), "red")[0]) == close_to(
            family.next_word([], "red")
        )


def test_mix(family, cli, model_m):
    def mixed():
        if isinstance(family.lm, OwnScorer):  # which no command can name
            return Mixture([asrlm.load_model(model_m), mixable(family.lm, "it")], None, [1, 3])
        done = cli("mix", model_m, family.lm, "--weight", 1, "--weight", 3, "-o", "mix.toml")
        if done.status:
            raise asrlm.AsrlmError(done.err)
        return asrlm.load_model("mix.toml")

    if not family.next_word:
        with pytest.raises(asrlm.AsrlmError, match=r"cannot be mixed.* a weight of its own"):
            mixed()
        return
    expected = ln_p(interpolated(bigram, family.next_word), "red fox")
    assert mixed().score(["red fox"]) == close_to([expected])


def as_lists(odds, write):
    return write("u1.jsonl", jsonl(*[("u1", text, math.log(p)) for text, p in odds.items()]))


def as_lattice(odds, write):
    lines = ["VERSION=1.0", "UTTERANCE=u1", f"N=3 L={len(odds) + 1}", "I=0", "I=1", "I=2"]
    lines.append("J=0 S=0 E=1 W=red a=0")
    for link, (text, p) in enumerate(odds.items(), 1):
        lines.append(f"J={link} S=1 E=2 W={text.split()[1]} a={math.log(p)}")
    return write("u1.slf", "\n".join(lines))


def as_emissions(odds, write):
    """The frames are `red`, the blank, and the second word."""
    labels = write("labels.txt", "\n".join(LABELS))
    with np.errstate(divide="ignore"):
        frames = np.log([[0, 0, 1, 0], [1, 0, 0, 0], [0, *(odds.get(text, 0) for text in TEXTS)]])
    np.save(labels.with_name("u1.npy"), frames)
    return asrlm.read_hypotheses(labels.with_name("u1.npy"), labels=labels)


INPUTS = [as_lists, as_lattice, as_emissions]


@pytest.mark.parametrize("as_input", INPUTS)
def test_the_model_overturns_the_first_pass(family, as_input, write):
    worst, middle, best = sorted(TEXTS, key=family.ln_p)
    odds = {middle: 0.4, best: 0.35, worst: 0.25}
    hypotheses = as_input(odds, write)
    weight = 1 + 1 / (family.ln_p(best) - family.ln_p(middle))
    weights = asrlm.Weights(lm_weights=(weight,))

    result = asrlm.rescore(hypotheses, lm=family.lm, weights=weights, ref={"u1": best})
    assert (result.evaluation.first_pass_wer, result.evaluation.wer) == (0.5, 0)
    totals = {text: math.log(odds[text]) + weight * family.ln_p(text) for text in TEXTS}
    assert result.best["u1"] == asrlm.Choice(best, close_to(totals[best]))
    possible = {h.text: h.score for h in result.ranking("u1") if h.score > -math.inf}
    assert possible == close_to({text: s for text, s in totals.items() if s > -math.inf})


@pytest.mark.parametrize("as_input", INPUTS)
def test_tuning_finds_a_weight_that_does_so(family, as_input, write):
    _, middle, best = sorted(TEXTS, key=family.ln_p)
    hypotheses = as_input({middle: 0.6, best: 0.4}, write)
    [weight] = asrlm.tune(hypotheses, {"u1": best}, lm=family.lm).lm_weights
    assert weight * (family.ln_p(best) - family.ln_p(middle)) > math.log(0.6 / 0.4)


def test_decode_is_that_search(family, write):
    odds = dict(zip(TEXTS, (0.25, 0.4, 0.35), strict=True))
    frames = as_emissions(odds, write).emissions["u1"]
    weights = asrlm.Weights(lm_weights=(1.0,))
    result = asrlm.decode(
        frames, labels=LABELS, lm=family.lm, weights=weights, times=True, frame_shift=0.02
    )
    total, text = max((math.log(odds[text]) + family.ln_p(text), text) for text in TEXTS)
    assert result.best["1"] == asrlm.Choice(text, close_to(total))
    assert [word.word for word in result.words["1"]] == text.split()

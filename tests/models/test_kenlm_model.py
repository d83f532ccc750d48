"""A KenLM binary scores as the ARPA file that it was built from."""

import gzip
import math
from itertools import product
from pathlib import Path

import pytest

import asrlm
from asrlm.core.models.interfaces import for_decoding
from asrlm.core.sentences.corpus import Corpus
from tests.samples import log10_scores, state_after

pytest.importorskip("kenlm")

FOLDER = Path(__file__).with_name("kenlm")
WORDS = ["red", "FOX", "ran", "café", "anti<unk>", "owl", "<unk>"]
SENTENCES = [" ".join(words) for n in range(4) for words in product(WORDS, repeat=n)]
EXACT = ["trigram.probing", "trigram.trie", "closed.probing", "closed.trie"]


@pytest.fixture(params=product(EXACT, [False, True]), ids=str)
def pair(request):
    name, decoding = request.param
    models = map(asrlm.load_model, (FOLDER / name, (FOLDER / name).with_suffix(".arpa")))
    return [for_decoding(model) if decoding else model for model in models]


def test_values_worked_by_hand():
    model = asrlm.load_model(FOLDER / "bigram.probing")
    assert log10_scores(model, "red fox", "fox red", "red owl") == pytest.approx([-0.9, -2.4, -2])
    assert list(model.score([])) == []


def test_each_token_has_the_score_and_order_of_the_arpa_file(pair):
    theirs, ours = (model.score_tokens(Corpus.of(SENTENCES)) for model in pair)
    assert theirs.log_probabilities == pytest.approx(ours.log_probabilities, abs=1e-4)
    assert list(theirs.unknown) == list(ours.unknown)
    assert list(theirs.orders) == list(ours.orders)


@pytest.mark.parametrize("history", ["", "red", "red fox", "owl", "fox owl red"])
def test_word_by_word(pair, history):
    def next_words(model):
        state = state_after(model, history.split())
        listed = dict(zip(model.vocabulary, model.distribution(state), strict=True))
        stepped = {f"to {word}": model.advance(state, word)[0] for word in WORDS}
        return {**listed, **stepped, "end": model.finish(state)}

    assert next_words(pair[0]) == pytest.approx(next_words(pair[1]), abs=1e-4)


def test_histories_that_end_alike_share_a_state():
    model = asrlm.load_model(FOLDER / "bigram.probing")
    states = {state_after(model, text.split()) for text in ("red", "fox red", "red fox")}
    assert len(states) == 2


def test_zeros_and_a_missing_unknown_word_are_impossible():
    model = asrlm.load_model(FOLDER / "closed.probing")
    assert list(model.score(["red fox", "red owl"])) == [-math.inf, -math.inf]
    # In decoding, owl is as likely as fox: -0.2 + (-0.2 - 0.7) - 0.6.
    assert log10_scores(for_decoding(model), "red owl") == pytest.approx([-1.7], abs=1e-4)


def test_a_quantised_model_is_close():
    binary, arpa = (asrlm.load_model(FOLDER / f"trigram.{end}") for end in ("quantised", "arpa"))
    assert binary.score(SENTENCES) == pytest.approx(arpa.score(SENTENCES), abs=0.01)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: (FOLDER / "wordless.probing").read_bytes(), "does not hold its words"),
        (gzip.compress, "compressed. Unpack it"),
        (lambda data: data.replace("é".encode(), b"\xe9e"), "not UTF-8"),
        (lambda data: data.replace(b"version 5", b"version 9"), "KenLM cannot load it"),
        (lambda data: data[:150] + data[300:], "KenLM cannot load it"),
        *[(lambda data, end=end: data[:end], "cut off") for end in (40, 110, 300, -1, -4, -5)],
    ],
)
def test_an_unusable_file_is_refused_in_one_line(cli, write, spoil, message):
    write("model.bin", spoil((FOLDER / "trigram.probing").read_bytes()))
    status, out, err = cli("predict", "--lm", "model.bin")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: model.bin: ")
    assert message in err

"""Features read the tokens of a network that writes case and punctuation."""

import numpy as np
import pytest

import asrlm
from asrlm.core.hypotheses.emissions import Labels
from asrlm.core.sentences.hot_words import PhraseList
from asrlm.search.fusion.fuser import Alphabets, Fuser
from asrlm.search.fusion.phrases import phrase_automaton
from asrlm.search.fusion.prefixes import Prefixes
from asrlm.search.fusion.readers import Automaton

BYTES = [bytes([byte]) for byte in range(256)]
SENTENCES = ["he said don't", "the fox's den", "well known", "well-to-do at&t 'em", "ældre été"]


@pytest.fixture(scope="module")
def model():
    return asrlm.train_ngram(SENTENCES, order=2, smoothing="witten-bell")


def added(automaton, tokens, spellings):
    """What the feature adds to the total of these tokens, at weight 1."""
    fuser = Fuser(Alphabets(spellings), {})
    fuser.add_automaton("term", automaton, 1.0)
    prefixes = Prefixes(fuser.fused("u"), spellings, 1, np.inf)
    prefix = prefixes.root
    for token in tokens:
        certain = np.where(np.arange(len(spellings)) == token, 0, -np.inf)
        [(_, _, prefix, _)], _ = prefixes.moves([prefix], [0.0], certain[None])
    return prefixes.finished([prefix])[0]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ('He said, "Don\'t!"', "he said don't"),
        ("He said\u2014\u201cdon\u2019t.\u201d", "he said don't"),
        ("'The fox' ... 'em", "the fox 'em"),
        ("Well-known, well-to-do AT&T.", "well known well-to-do at&t"),
        ("\u00c6LDRE, E\u0301t\u00c9?", "ældre été"),
    ],
)
def test_a_model_of_plain_words_reads_past_case_and_punctuation(model, written, plain):
    """Each byte is a token, so letters span tokens."""
    score = added(Automaton.of(model), written.encode(), BYTES)
    assert score == pytest.approx(model.score([plain])[0], abs=1e-4)


def test_a_model_of_raw_text_reads_the_punctuation_that_it_knows():
    raw = asrlm.train_ngram(['He said, "Stop."', "He said stop"], order=2, smoothing="witten-bell")
    for text in ('He said, "Stop."', "He said stop"):
        score = added(Automaton.of(raw), text.encode(), BYTES)
        assert score == pytest.approx(raw.score([text])[0], abs=1e-4)


def test_a_hot_word_matches_tokens_that_share_a_character():
    transformers = pytest.importorskip("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained("openai/whisper-tiny")
    names = tuple(tokenizer.convert_ids_to_tokens(range(1000)))
    spellings, tokens = Labels(names=names, blank=-1).spellings, [690, 99, 348, 265]
    assert b"".join(spellings[token] for token in tokens).decode() == " ældre"
    assert added(phrase_automaton(PhraseList({"Ældre": 2.0})), tokens, spellings) == 2

import math

import numpy as np
import pytest

import asrlm
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.core.models.interfaces import start_states
from asrlm.core.sentences.contexts import STRING_WORDS, Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.perplexity import score_tokens


class Listener:
    """A scorer that keeps all that it is shown."""

    def __init__(self):
        self.calls = []

    def score(self, sentences, contexts=None):
        self.calls.append(list(zip(sentences, contexts, strict=True)))
        return [-9 - len(sentence) for sentence in sentences]


class WordCounter:
    """Its state is the number of words so far, and every token scores minus that number."""

    vocabulary = asrlm.Vocabulary(["a"])

    def score(self, sentences, contexts=None):
        raise NotImplementedError

    def start(self, context=None):
        return len((context or "").split())

    def advance(self, state, word):
        return -state, state + 1

    def finish(self, state):
        return -state

    def distribution(self, state):
        raise NotImplementedError


class ReadingWordCounter(WordCounter):
    sentences_read = 0

    def after_sentence(self, state, words):
        self.sentences_read += 1
        return state + len(words)


def contexts_of(*utterances):
    first_pass = Transcripts.of({utterance: f"said {utterance}" for utterance in utterances})
    return [c.replace("said ", "").split() for c in Contexts.earlier_utterances(first_pass)]


def test_a_context_is_the_earlier_utterances_of_the_recording_in_spoken_order():
    found = contexts_of("7-1-10", "7-2-0", "7-1-9", "7-1-2", "7-2-1")
    assert found == [["7-1-2", "7-1-9"], [], ["7-1-2"], [], ["7-2-0"]]


def test_ids_may_end_in_a_start_and_an_end_time():
    found = contexts_of("sw1-A_0300-0450", "sw1-A_0098-0290", "sw2-A_0500-0600")
    assert found == [["sw1-A_0098-0290"], [], []]


@pytest.mark.parametrize("ids", [("u1", "u2"), ("a", "a-1"), ("19-198-0001", "19-227-0004")])
def test_ids_that_show_no_shared_recording_give_no_context(ids):
    assert contexts_of(*ids) == [[], []]


def test_plain_strings_become_contexts_and_read_back():
    given = ["a b\nc", "", "a b\nc", "d"]
    assert list(Contexts.of(given, 4)) == given
    assert list(Contexts.of(None, 2)) == ["", ""]
    for wrong in (given, "ab"):
        with pytest.raises(asrlm.AsrlmError, match="do not pair up"):
            Contexts.of(wrong, 2)


def test_a_string_holds_the_most_recent_whole_sentences():
    text = Corpus.of(f"{number} b c d" for number in range(STRING_WORDS))
    lines = Contexts.text_so_far(text)[-1].splitlines()
    assert lines == list(text)[-1 - STRING_WORDS // 4 : -1]


def test_rescoring_shows_a_model_the_first_pass_and_never_a_reference():
    texts = {"r-2": ["e", "f"], "r-0": ["a a", "b"], "r-1": ["c", "d"]}
    lists = NBestLists.of(
        Hypothesis(utterance, text, {"acoustic": -rank})
        for utterance, ranked in texts.items()
        for rank, text in enumerate(ranked)
    )
    references, model = dict.fromkeys(texts, "b secret"), Listener()
    weights = asrlm.tune(lists, references, lm=model)
    asrlm.rescore(lists, lm=model, weights=weights, ref=references)
    expected = [
        ("e", "a a\nc"),
        ("f", "a a\nc"),
        ("a a", ""),
        ("b", ""),
        ("c", "a a"),
        ("d", "a a"),
    ]
    assert model.calls == [expected, expected]


def test_in_perplexity_the_context_is_the_text_so_far():
    model = Listener()
    asrlm.perplexity(["a b", "c", "d"], model)
    assert model.calls[-1] == [("a b", ""), ("c", "a b"), ("d", "a b\nc")]


@pytest.mark.parametrize("model", [WordCounter(), ReadingWordCounter()])
def test_word_by_word_scoring_starts_from_the_context(model):
    text = Corpus.of(["a a", "a", "a a"])
    scores = score_tokens(model, text, Contexts.text_so_far(text)).log_probabilities
    assert math.isclose(scores.sum(), -((0 + 1 + 2) + (2 + 3) + (3 + 4 + 5)))


def test_a_context_reader_reads_each_sentence_once_however_long_the_text():
    model, size = ReadingWordCounter(), 2 * STRING_WORDS
    contexts = Contexts.text_so_far(Corpus.of(["a"] * size)).take(np.repeat(np.arange(size), 2))
    for indices, state in start_states(model, contexts):
        assert indices.tolist() == [2 * state, 2 * state + 1]
    assert model.sentences_read == size - 1

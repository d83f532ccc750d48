"""A user's own object has a perplexity only if it is a probability distribution."""

import gzip
import json
import math
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import asrlm
from asrlm.formats.files.structured import to_json
from tests.samples import jsonl

DEMO = Path(asrlm.__file__).parent / "demo"
WHOLE_TRAIN = gzip.decompress((DEMO / "train.txt.gz").read_bytes()).decode().splitlines()
TRAIN = WHOLE_TRAIN[:2000]
REFERENCES = (DEMO / "test-reference.txt").read_text().splitlines()
TEST = [line.split(maxsplit=1)[1] for line in REFERENCES[:60]]


class Scores:
    def __init__(self, of_sentence):
        self.of_sentence = of_sentence

    def score(self, sentences, contexts=None):
        return [self.of_sentence(sentence) for sentence in sentences]


class AddOne:
    """P(w | h) = (c(h w) + 1) / (c(h) + share V), which is right for a share of 1."""

    def __init__(self, text, share=1.0):
        self.vocabulary = asrlm.Vocabulary(" ".join(text).split())
        self.pairs = Counter(p for line in text for p in pairwise(["<s>", *line.split(), "</s>"]))
        self.histories = Counter(history for history, _ in self.pairs.elements())
        self.added = share * (len(self.vocabulary) - 1)

    def log(self, history, word):
        total = max(self.histories[history] + self.added, 1)
        return math.log((self.pairs[history, word] + 1) / total)

    def start(self, context=None):
        return "<s>"

    def advance(self, state, word):
        word = word if word in self.vocabulary else "<unk>"
        return self.log(state, word), word

    def finish(self, state):
        return self.log(state, "</s>")

    def distribution(self, state):
        return np.array([-np.inf if w == "<s>" else self.log(state, w) for w in self.vocabulary])

    def of_sentence(self, sentence):
        words = [w if w in self.vocabulary else "<unk>" for w in sentence.split()]
        return sum(self.log(*pair) for pair in pairwise(["<s>", *words, "</s>"]))

    def score(self, sentences, contexts=None):
        return [self.of_sentence(sentence) for sentence in sentences]


def refusal(text, model):
    with pytest.raises(asrlm.AsrlmError, match="has no perplexity") as error:
        asrlm.perplexity(text, model)
    return error.value.cause


def test_a_right_bigram_has_the_perplexity_of_its_formula():
    model = AddOne(["red fox"])  # each of the three tokens has (1 + 1) / (1 + 4)
    for lm in (model, Scores(model.of_sentence)):
        assert asrlm.perplexity(["red fox"], lm).perplexity == pytest.approx(2.5)


@pytest.mark.parametrize(("share", "total"), [(0, "5"), (2, "0.5556")])
def test_a_sum_that_is_too_high_or_too_low_is_named_with_its_history(share, total):
    cause = refusal(["red fox"], AddOne(["red fox"], share))  # (1 + 4) / (1 + 4 share)
    assert cause.startswith(f"after '<s>', the probabilities of all next words sum to {total},")


@pytest.mark.parametrize(
    ("method", "wrong", "named"),
    [
        ("advance", lambda state, word: (-0.1, word), "-0.1 from `advance`"),
        ("advance", lambda state, word: (math.nan, word), "nan from `advance`"),
        ("finish", lambda state: 0.0, "after '<s> red fox', ln P(</s>) is 0 from `finish`"),
        ("score", lambda sentences, contexts: [-1.0], "'red fox' is -1 from `score`"),
        ("distribution", lambda state: np.log([0.5, 0.5]), "2 values for 5 words"),
    ],
)
def test_methods_that_disagree(method, wrong, named):
    model = AddOne(["red fox"])
    setattr(model, method, wrong)
    assert named in refusal(["red fox"], model)


def test_a_cache_that_adds_probability_and_takes_none_away():
    class Cached(AddOne):
        def start(self, context=None):
            self.recent = (context or "").split()
            return "<s>"

        def log(self, history, word):
            return super().log(history, word) + (word in self.recent)

    assert "sum to" in refusal(["red fox", "red fox"], Cached(["red fox"]))


@pytest.mark.parametrize(
    "of_sentence",
    [
        lambda sentence: 5.0,
        lambda sentence: 0.0,
        lambda sentence: -1.0,
        lambda sentence: -len(sentence.split()),
        AddOne(TRAIN, share=0).of_sentence,
        lambda sentence, right=AddOne(TRAIN): right.of_sentence(sentence) / math.log(10),  # noqa: B008
        lambda sentence, right=AddOne(TRAIN): right.of_sentence(sentence) / (len(sentence) + 1),  # noqa: B008
    ],
    ids=["positive", "zero", "constant", "no end", "no V", "log10", "a mean"],
)
def test_a_scorer_of_whole_sentences_that_is_no_distribution(of_sentence):
    refusal(TEST, Scores(of_sentence))


def test_a_missing_v_shows_even_where_most_counts_are_far_above_it():
    assert "random" in refusal(TEST, Scores(AddOne(WHOLE_TRAIN, share=0).of_sentence))


@pytest.mark.parametrize("smoothing", ["katz", "modified-kneser-ney", "additive"])
@pytest.mark.parametrize("lines", [3, 2000])
def test_unknown_words_other_cases_and_dropped_marks_are_no_extra_sentences(smoothing, lines):
    model = asrlm.train_ngram(TRAIN[:lines], smoothing=smoothing)
    wrapped = Scores(lambda sentence: model.score([sentence.replace(",", "")])[0])
    text = [*TEST, *map(str.upper, TEST), ", , yes ,"]
    expected = model.score([line.replace(",", "") for line in text]).sum()
    assert asrlm.perplexity(text, wrapped).log_probability == pytest.approx(expected)


def test_a_table_of_stored_scores_need_not_know_other_sentences():
    stored = Scores({"red fox": math.log(1 / 8)}.__getitem__)
    assert asrlm.perplexity(["red fox"], stored).perplexity == pytest.approx(2)


def test_a_model_that_lacks_a_distribution_is_tried_by_sentence():
    class Lazy(AddOne):
        def distribution(self, state):
            raise NotImplementedError

    assert asrlm.perplexity(["red fox"], Lazy(["red fox"])).perplexity == pytest.approx(2.5)
    assert "above 0" in refusal(["red fox"], Lazy(["red fox"], share=0))


def test_predict_refuses_it_too():
    with pytest.raises(asrlm.AsrlmError, match="sum to 5"):
        asrlm.predict("red", AddOne(["red fox"], share=0))


def test_without_a_vocabulary_there_are_no_oov_figures():
    result = asrlm.perplexity(["red owl"], Scores(AddOne(["red fox"]).of_sentence))
    shown = json.loads(to_json(result))
    assert shown["oov"] is shown["oov_rate"] is shown["perplexity_without_oov"] is None
    assert "OOV" not in str(result)


def test_a_scorer_of_whole_sentences_with_a_vocabulary_counts_its_oovs():
    model = AddOne(["red fox"])
    scorer = Scores(model.of_sentence)
    scorer.vocabulary = model.vocabulary
    result = asrlm.perplexity(["red owl"], scorer)
    assert (result.oov, result.oov_rate) == (1, 0.5)
    assert math.isnan(result.perplexity_without_oov)
    assert asrlm.perplexity(["red fox"], scorer).perplexity_without_oov == pytest.approx(2.5)


def test_a_table_gives_the_wer_and_says_why_there_is_no_perplexity(write):
    def lists(utterance):
        return write(utterance, jsonl((utterance, "fox red", -1), (utterance, "red fox", -1.1)))

    models = [AddOne(["red fox"], share=0), write("g.cfg", "S -> 'red' 'fox'")]
    table = asrlm.compare(
        dev=lists("u1"),
        dev_ref={"u1": "red fox"},
        test=lists("u2"),
        test_ref={"u2": "red fox"},
        lm=models,
    )
    for row in table.rows:
        assert math.isnan(row.perplexity)
        assert (row.wer, row.oov_rate) == (0, 0)
    assert "has no perplexity: after '<s>'" in " ".join(str(table).split())
    assert table.rows[1].why_no_perplexity == "the scores are no probabilities"


def test_a_plain_grammar_tells_what_may_follow_and_gives_no_figures(write):
    grammar = write("g.cfg", "S -> 'red' X\nX -> 'fox' | 'owl' | 'hen'")
    assert "no probabilities" in refusal(["red fox"], grammar)
    result = asrlm.predict("red", grammar)
    assert sorted(guess.word for guess in result.next_words) == ["fox", "hen", "owl"]
    for guess in (*result.words, *result.next_words):
        assert guess.probability is guess.surprisal is None

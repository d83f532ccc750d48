"""Each fault is planted in real lists, or in a model of real text, and must come first."""

import gzip
import math
import re
from dataclasses import replace

import numpy as np
import pytest

import asrlm
from asrlm.core.compute.arrays import owners
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.nbest import jsonl
from asrlm.metrics.settings import ScoringSettings
from asrlm.models.ngram.model import NgramModel
from asrlm.search.lists.scored import hypothesis_errors

NUMBERS = {"ONE": "1", "TWO": "2", "THREE": "3", "FOUR": "4", "FIVE": "5", "TEN": "10"}
RESPELLINGS = {
    "punctuation": lambda text: re.sub(r" (AND|BUT)\b", r", \1", text) + ".",
    "digits": lambda text: " ".join(NUMBERS.get(word, word) for word in text.split()),
    "subwords": lambda text: re.sub(r"(\w{3})(ING|ED|LY)\b", r"\1@@ \2", text),
}


@pytest.fixture(scope="module")
def text_file(shared):
    return shared / "librispeech/text/train-clean-100.txt.gz"


@pytest.fixture(scope="module")
def text(text_file):
    return gzip.decompress(text_file.read_bytes()).decode().splitlines()


@pytest.fixture(scope="module")
def model(text_file):
    return asrlm.train_ngram(text_file, order=3)


@pytest.fixture(scope="module")
def lists(shared):
    whole = asrlm.read_hypotheses(shared / "librispeech/nbest/dev_clean").lists
    rows = np.flatnonzero(owners(whole.offsets) % 6 == 0)
    return rebuilt(whole, rows)


@pytest.fixture(scope="module")
def references(shared, lists):
    whole = asrlm.read_transcripts(shared / "librispeech/nbest/dev_clean/reference.txt")
    return {utterance: whole[utterance] for utterance in lists.utterances}


def rebuilt(lists, rows):
    owner, scores = owners(lists.offsets), lists.columns["acoustic"]
    return NBestLists.of(
        Hypothesis(lists.utterances[owner[row]], lists.texts[row], {"acoustic": scores[row]})
        for row in rows
    )


def respelt(lists, spelling):
    return replace(lists, texts=Corpus.of(map(spelling, lists.texts)))


def checks(*arguments, **options):
    return [finding.check for finding in asrlm.explain(*arguments, **options).findings]


@pytest.mark.parametrize("kind", ["clean", "other"])
def test_healthy_lists_raise_no_alarm(kind, shared, model, text_file):
    dev, test = (shared / f"librispeech/nbest/{part}_{kind}" for part in ("dev", "test"))
    weights = asrlm.tune(dev, dev / "reference.txt", lm=model)
    diagnosis = asrlm.explain(
        test, lm=model, ref=test / "reference.txt", weights=weights, train=text_file
    )
    assert diagnosis.findings == diagnosis.not_checked == []
    assert str(diagnosis).startswith("No fault found.")


def test_healthy_kaldi_lists_raise_no_alarm(shared, model):
    folder = shared / "formats/kaldi/librispeech"
    weights = asrlm.Weights(lm_weights=(5,), column_weights={"old_lm": 5})
    options = {"lm": model, "ref": folder / "reference.txt", "weights": weights}
    assert checks(folder / "nbest", **options) == []


def test_a_small_vocabulary(lists, text):
    small = asrlm.train_ngram(text[:300], order=2)
    known = set(" ".join(text[:300]).split())
    words = " ".join(lists.first_pass().values()).split()
    unknown = [word for word in words if word not in known]
    diagnosis = asrlm.explain(lists, lm=small)
    assert [finding.check for finding in diagnosis.findings] == ["oov"]
    measured = diagnosis.facts[0].value
    assert measured["rate"] == pytest.approx(len(unknown) / len(words))
    assert unknown.count(measured["commonest"][0]) == max(map(unknown.count, set(unknown)))


def test_unknown_words_that_nobody_said_are_no_fault(lists, model, references):
    misheard = respelt(lists, lambda text: text.replace(" THE ", " THUH ").replace(" A ", " UH "))
    assert checks(misheard, lm=model) == ["oov"]
    assert checks(misheard, lm=model, ref=references) == []


def test_a_model_with_both_letter_cases(lists, text):
    cased = asrlm.train_ngram([line.capitalize() for line in text[:8000]], order=2)
    assert checks(lists, lm=cased)[:2] == ["case", "oov"]


def test_another_case_is_no_fault_for_a_model_with_one(lists, model, references):
    assert checks(respelt(lists, str.lower), lm=model, ref=references) == []


@pytest.mark.parametrize("check", RESPELLINGS)
def test_hypotheses_spelt_otherwise(check, lists, model, references):
    """A model reads past punctuation and spells numbers out, but they count as errors."""
    other = respelt(lists, RESPELLINGS[check])
    assert checks(other, lm=model)[:1] == (["subwords"] if check == "subwords" else [])
    assert checks(other, lm=model, ref=references)[0] == check


@pytest.mark.parametrize("check", RESPELLINGS)
def test_training_text_spelt_otherwise(check, lists, text):
    other = asrlm.train_ngram(list(map(RESPELLINGS[check], text[:8000])), order=2)
    assert checks(lists, lm=other)[0] == check


@pytest.mark.parametrize("check", RESPELLINGS)
def test_references_spelt_otherwise(check, lists, model, references):
    other = {utterance: RESPELLINGS[check](text) for utterance, text in references.items()}
    [finding] = asrlm.explain(lists, lm=model, ref=other).findings
    assert finding.check == check
    assert "of the references" in finding.cause


@pytest.mark.parametrize("factor", [math.log(10), 1 / math.log(10)])
def test_a_model_in_the_wrong_log_base(factor, lists, model):
    trie, log_probabilities, backoffs = model.tables
    tables = type(model.tables)(trie, log_probabilities * factor, backoffs * factor)
    assert checks(lists, lm=NgramModel(model.data._replace(tables=tables))) == ["normalisation"]


def test_a_model_that_rules_sentences_out(lists, text):
    assert checks(lists, lm=asrlm.train_ngram(text, order=2, smoothing="mle")) == ["zeros"]


def test_costs_for_scores(lists, model, references):
    costs = replace(lists, columns={"acoustic": -lists.columns["acoustic"]})
    assert checks(costs, lm=model) == ["costs"]
    sorted_as_scores = rebuilt(costs, np.argsort(-costs.columns["acoustic"]))
    assert checks(sorted_as_scores, lm=model, ref=references)[0] == "costs"


def test_costs_in_both_columns_of_kaldi_lists(shared):
    lists = asrlm.read_hypotheses(shared / "formats/kaldi/librispeech/nbest").lists
    costs = replace(lists, columns={name: -scores for name, scores in lists.columns.items()})
    assert checks(costs) == ["costs"]
    assert "give --lm" in asrlm.explain(lists).not_checked[0]


def test_lists_of_one_text(lists, model, references):
    alike = replace(lists, texts=lists.texts.take(lists.offsets[owners(lists.offsets)]))
    assert checks(alike, lm=model, ref=references) == ["variety", "room"]


def test_lists_whose_first_pass_cannot_be_beaten(lists, model, references):
    errors = hypothesis_errors(lists, Transcripts.of(references), ScoringSettings())
    no_better = np.flatnonzero(errors >= errors[lists.offsets[owners(lists.offsets)]])
    assert checks(rebuilt(lists, no_better), lm=model, ref=references) == ["room"]


@pytest.mark.parametrize(("weight", "effect"), [(10, "drowns"), (1e-4, "small"), (-0.2, "negat")])
def test_an_lm_weight_out_of_scale(weight, effect, lists, model):
    weights = asrlm.Weights(lm_weights=(weight,))
    [finding] = asrlm.explain(lists, lm=model, weights=weights).findings
    assert finding.check == "lm_weight"
    assert effect in finding.cause


@pytest.mark.parametrize("weight", [0.2, 10])
def test_hopeless_hypotheses_do_not_move_the_scale(weight, lists, model):
    given = [
        {"utterance": utterance, "text": text, "scores": {"acoustic": score}}
        for utterance, text, score in zip(
            lists.utterance_of_each(), lists.texts, lists.columns["acoustic"], strict=True
        )
    ]
    hopeless = [
        {"utterance": u, "text": "A", "scores": {"acoustic": -1e4}} for u in lists.utterances
    ]
    weights = asrlm.Weights(lm_weights=(weight,))
    before, after = (asrlm.explain(h, lm=model, weights=weights) for h in (given, given + hopeless))
    assert before.findings == after.findings
    assert len(before.findings) == (weight > 1)


def test_a_harmful_word_bonus(lists, model, references):
    weights = asrlm.Weights(lm_weights=(0.15,), word_bonus=20)
    assert checks(lists, lm=model, ref=references, weights=weights) == ["weights"]


def test_references_in_the_training_text(lists, model, references, text):
    leaked = [utterance for utterance in references if len(references[utterance].split()) > 9][:30]
    words = " ".join(references[utterance] for utterance in leaked).lower().split()
    recut = [" ".join(words[at : at + 11]) for at in range(0, len(words), 11)]
    diagnosis = asrlm.explain(lists, lm=model, ref=references, train=text[:500] + recut)
    assert [finding.check for finding in diagnosis.findings] == ["leak"]
    assert diagnosis.facts[-1].value == leaked


def test_the_commands_point_the_way(cli, write, lists, references, model):
    jsonl.write("lists.jsonl", lists)
    model.save("m.asrlm")
    write("ref.txt", "".join(f"{u} {words}\n" for u, words in references.items()))
    given = ["lists.jsonl", "--lm", "m.asrlm", "--ref", "ref.txt", "--lm-weight"]
    assert "asrlm explain" in cli("rescore", *given, 10).err
    assert "asrlm explain" not in cli("rescore", *given, 0).err
    assert cli("explain", *given, 10).out.startswith("1. The LM weight is out of scale")
    assert cli("explain", *given, 10, "--json").json["findings"][0]["check"] == "lm_weight"

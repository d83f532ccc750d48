"""The baseline, the bonus alone, the view by count, and repeats."""

import csv
import json
import math
import statistics
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import asrlm
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.experiment.by_count import token_errors
from asrlm.metrics.settings import ScoringSettings
from asrlm.models.ngram.training import TrainingData
from tests.samples import jsonl

SETS = {"dev": "dev.jsonl", "dev_ref": "dev.txt", "test": "test.jsonl", "test_ref": "test.txt"}
pytestmark = pytest.mark.usefixtures("study")


def test_rows_are_tested_against_the_baseline_as_wer_would_test_them():
    comparison = asrlm.compare(
        train="train.txt",
        smoothing="katz",
        order=[1, 2, 3],
        baseline="katz 2-gram",
        out="o",
        **SETS,
    )
    files = [f"o/transcripts/katz-{order}-gram.txt" for order in (2, 1, 3)]
    _, *expected = asrlm.wer("test.txt", files).systems
    unigram, base, trigram = comparison.rows
    for row, system in zip((unigram, trigram), expected, strict=True):
        for key in ("change", "change_interval", "p_value"):
            assert getattr(row, key) == getattr(system, key)
    assert (base.change, base.p_value) == (0, 1)
    assert comparison.first_pass.change == pytest.approx(comparison.first_pass_wer - base.wer)
    assert base.gap_closed == pytest.approx(1 - base.wer / comparison.first_pass_wer)
    assert "against katz 2-gram" in " ".join(str(comparison).split())
    with pytest.raises(asrlm.AsrlmError, match="Did you mean 'katz 3-gram'"):
        asrlm.compare(train="train.txt", smoothing="katz", baseline="katz 3gram", **SETS)


def test_a_word_bonus_alone_mends_a_recogniser_that_drops_words(write):
    for name in ("dev", "test"):
        lists = [
            (f"{name}{n}", text, s) for n in range(100) for text, s in (("a", -1), ("a b", -2))
        ]
        write(f"{name}.jsonl", jsonl(*lists))
        write(f"{name}.txt", "".join(f"{name}{n} a b\n" for n in range(100)))
    asrlm.compare(train="train.txt", smoothing="katz", out="o", **SETS)
    results = json.loads(Path("o/results.json").read_text())
    assert (results["first_pass"]["wer"], results["bonus_only"]["wer"]) == (0.5, 0)
    assert results["bonus_only"]["weights"]["word_bonus"] > 1
    assert [row["p_value"] for row in results["rows"]] == [1 / 10_001]  # the least, times one row
    lines = csv.DictReader(Path("o/results.csv").read_text().splitlines())
    assert [line["bonus_only_wer"] for line in lines] == ["0.0"] * 3
    for name in ("results.md", "results.tex", "report.html"):
        assert "bonus only" in Path("o", name).read_text()


def test_bits_and_errors_are_split_by_the_counts_of_the_text():
    def trigrams(text):
        words = ["<s>", *text.split(), "</s>"]
        return [tuple(words[max(end - 3, 0) : end]) for end in range(2, len(words) + 1)]

    lines = Path("train.txt").read_text().splitlines()
    counts = Counter(trigram for line in lines for trigram in trigrams(line))
    texts = asrlm.read_transcripts("test.txt").values()
    classes = Counter(min(counts[trigram], 3) for text in texts for trigram in trigrams(text))
    given = asrlm.train_ngram("train.txt", order=2)
    comparison = asrlm.compare(train="train.txt", smoothing="katz", lm=given, **SETS)
    for row in comparison.rows:
        assert row.counted_in == "3-grams of the training text"
        assert [each.tokens for each in row.by_count] == [classes[n] for n in range(4)]
        known = [classes[0] - row.oov, classes[1], classes[2], classes[3]]
        bits = np.average(np.nan_to_num([each.bits for each in row.by_count]), weights=known)
        assert 2**bits == pytest.approx(row.perplexity_without_oov, rel=1e-4)
        saved = sum(each.mended - each.made for each in row.by_count)
        assert saved == comparison.first_pass.errors - row.errors


@pytest.mark.parametrize(
    ("options", "reference", "output", "errors"),
    [
        ({}, ["a b c", "", "d"], ["x a c", "y", "d z z"], [1, 1, 0, 0, 1, 0, 2]),
        ({"error_unit": "char"}, ["ab cde f"], ["ab xdy f"], [0, 2, 0, 0]),
        ({"ignore": ["uh"]}, ["uh a b"], ["x b"], [0, 1, 0, 0]),
    ],
)
def test_an_error_counts_for_the_word_that_was_written(options, reference, output, errors):
    scoring = ScoringSettings(**options)
    said, heard = (Transcripts.of(dict(zip("uvw", t, strict=False))) for t in (reference, output))
    assert token_errors(scoring.aligned(said, heard), said.texts, scoring).tolist() == errors


def test_a_sample_is_whole_sentences_drawn_evenly():
    text = TrainingData(train=[f"w{n} w{n}" for n in range(10)]).read()
    drawn = Counter()
    for number in range(300):
        words = [text.vocabulary[i] for i in text.part(5, (0, number)).stream]
        assert words[::4] == ["<s>"] * 3 and words[1::4] == words[2::4]
        drawn.update(set(words[1::4]))
    assert drawn.total() == 900 and all(60 < drawn[f"w{n}"] < 120 for n in range(10))


def test_repeats_give_each_row_a_mean_and_a_deviation(study):
    plain = study.read_text().replace("order = 2", "order = 2\nwords = [60, 200]\nrepeats = 3")
    study.write_text(plain.replace('"katz"', '"additive", "additive:k=1"'))
    comparison = asrlm.run_recipe(study, out="o").conditions["small"]
    assert len(comparison.rows) == 6 and "\u00b1" in str(comparison)
    assert comparison.rows[0].repeats == comparison.rows[1].repeats  # the same samples
    for row in comparison.rows:
        for name in ("wer", "perplexity"):
            spread = getattr(row.repeats, name)
            assert len(spread.values) == 3 and spread.values[0] == getattr(row, name)
            assert spread.mean == pytest.approx(statistics.mean(spread.values))
            assert spread.standard_deviation == pytest.approx(statistics.stdev(spread.values))
        assert len(set(row.repeats.perplexity.values)) == 3
    line = list(csv.DictReader(Path("o/results.csv").read_text().splitlines()))[1]
    assert math.isclose(float(line["wer_sd"]), comparison.rows[0].repeats.wer.standard_deviation)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("repeats = 3", "needs `words`"),
        ("words = 50\nrepeats = 0", "repeats is 0"),
        ("words = 5000\nrepeats = 2", "would be all of it"),
    ],
)
def test_repeats_that_cannot_differ_are_refused(study, keys, cause):
    study.write_text(study.read_text().replace("order = 2", f"order = 2\n{keys}"))
    with pytest.raises(asrlm.AsrlmError, match=cause):
        asrlm.run_recipe(study)

import math
import random
import re
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.confidence import Confidence
from asrlm.metrics.settings import ScoringSettings


def ctm(words, recording="u1"):
    """From `red:0.9 fox:0.4`."""
    fields = (word.rpartition(":") for word in words.split())
    return "".join(f"{recording} A {n}.0 0.5 {w} {p}\n" for n, (w, _, p) in enumerate(fields))


def judged(confidence):
    return dict(zip(confidence.chances.tolist(), confidence.right.tolist(), strict=True))


def test_the_three_figures_follow_their_formulas(cli, write):
    said = write("ref.txt", "u1 the red fox ran off\n")
    heard = write("hyp.ctm", ctm("the:0.95 bed:0.6 fox:0.6 ran:0.91"))
    blind = 3 * math.log(3 / 4) + math.log(1 / 4)
    assert cli("wer", said, heard, "--json").json["confidence"] == pytest.approx(
        {
            "nce": 1 - math.log(0.95 * 0.4 * 0.6 * 0.91) / blind,
            "ece": (abs(0.95 + 0.91 - 2) + abs(0.6 + 0.6 - 1)) / 4,
            "auc": 2.5 / 3,
            "words": 4,
        }
    )
    assert "calibration error 0.085, AUC 0.833" in cli("wer", said, heard).out
    assert cli("wer", said, heard, heard).out.count("AUC 0.833") == 2


def test_certainty_is_clipped():
    confidence = Confidence.of(np.array([1.0, 1.0]), np.array([True, False]))
    assert confidence.nce == pytest.approx(1 - math.log(0.9999 * 0.0001) / math.log(0.25))
    assert confidence.ece == 0.5


def test_with_no_wrong_word_only_the_calibration_error_is_defined(write):
    confidence = asrlm.wer({"u1": "red"}, write("hyp.ctm", ctm("red:0.75"))).confidence
    assert (confidence.nce, confidence.ece, confidence.auc) == (None, 0.25, None)


@given(st.lists(st.tuples(st.sampled_from([0, 0.3, 0.5, 1]), st.booleans()), max_size=12))
def test_auc_counts_the_pairs_that_are_in_order(words):
    chances, right = map(np.array, zip(*words, (0.3, True), (0.5, False), strict=True))
    pairs = [(a > b) + (a == b) / 2 for a, b in product(chances[right], chances[~right])]
    assert Confidence.of(chances, right).auc == pytest.approx(np.mean(pairs))


def test_errors_are_found_from_the_least_sure_up_and_evenly_among_ties():
    confidence = Confidence.of(np.array([0.9, 0.1, 0.9, 0.9]), np.array([True, False, False, True]))
    assert confidence.errors_found(np.array([0.25, 0.5, 1])) == pytest.approx([1 / 2, 2 / 3, 1])


def test_nce_equals_that_of_sclite(write):
    if not shutil.which("sctk"):
        pytest.skip("needs sclite (apt install sctk)")
    rng, stm, lines = random.Random(0), "", ""
    for number in range(40):
        said = rng.choices("abcdefgh", k=20)
        heard = [(word, rng.uniform(0.3, 0.999)) for word in said if rng.random() < 0.9]
        words = (f"{w if rng.random() < p else rng.choice('axy')}:{p:.3f}" for w, p in heard)
        stm += f"r{number:02} A ann 0.0 30.0 {' '.join(said)}\n"
        lines += ctm(" ".join(words), f"r{number:02}")
    reference, output = write("ref.stm", stm), write("hyp.ctm", lines)
    command = ["sctk", "sclite", "-r", reference, "stm", "-h", output, "ctm", "-o", "sum", "stdout"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    theirs = float(re.search(r"Sum/Avg.*\| *(\S+) *\|", report)[1])
    ours = asrlm.wer(reference, output, align="sclite").confidence.nce
    assert theirs > 0.1
    assert ours == pytest.approx(theirs, abs=0.0005)


def test_a_posterior_that_is_rounded_above_one_is_one(write):
    sides = write("ref.txt", "u1 red box\n"), write("hyp.ctm", ctm("red:1.0002 fox:0.2"))
    assert asrlm.wer(*sides).confidence.ece == pytest.approx(0.1)


@pytest.mark.parametrize("words", ["red: fox:", "red:NA fox:NA", "red:-3.5 fox:0", "red:95 fox:1"])
def test_what_is_no_probability_is_not_measured(cli, write, words):
    run = cli("wer", write("ref.txt", "u1 red box\n"), write("hyp.ctm", ctm(words)), "--json")
    assert run.json["errors"] == 1
    assert "confidence" not in run.json
    assert ("from 0 to 1" in run.err) == words[-1].isdigit()


@pytest.mark.parametrize(
    ("said", "heard", "options", "expected"),
    [
        ("red fox", "<s>:.1 red:.2 box:.3 </s>:.4", {}, {0.2: True, 0.3: False}),
        ("red fox", "red:NA box:.3", {}, {0.3: False}),
        ("red fox", "uh:.1 red:.2 um:.3 box:.4", {"ignore": "uh,um"}, {0.2: True, 0.4: False}),
        ("whitepaper", "white:.1 paper:.2", {"merge_compounds": True}, {0.1: True, 0.2: True}),
        ("今天天气", "今天:.1 天汽:.2", {}, {0.1: True, 0.2: False}),
        (
            "$25 we were",
            "twenty:.1 five:.2 dollars:.3 we're:.4",
            {"normalise": "whisper"},
            {0.1: True, 0.2: True, 0.3: True, 0.4: False},
        ),
        (
            "a fox ran",
            "a:.1 <ALT_BEGIN>: box:.2 <ALT>: fox:.3 <ALT_END>: run:.4",
            {},
            {0.1: True, 0.3: True, 0.4: False},
        ),
    ],
)
def test_a_written_word_is_right_if_all_that_it_becomes_is(write, said, heard, options, expected):
    output = write("hyp.ctm", ctm(heard))
    assert judged(asrlm.wer({"u1": said}, output, **options).confidence) == expected


def test_confidences_follow_their_words_through_folders_segments_and_joins(write):
    lines = "".join(reversed(ctm("red:.1 box:.2 ran:.3", "Talk").splitlines(keepends=True)))
    stm = write("ref.stm", "talk A ann 0.0 1.9 red fox\ntalk A ann 1.9 3.0 ran\n")
    output, expected = write("out/talk.ctm", lines), {0.1: True, 0.2: False, 0.3: True}
    assert judged(asrlm.wer(stm, output).confidence) == expected
    assert judged(asrlm.wer(stm, output, join="all").confidence) == expected
    assert judged(asrlm.wer({"talk": "red fox ran"}, output).confidence) == expected
    assert judged(asrlm.wer({"talk": "red fox ran"}, output.parent).confidence) == expected


WRITTEN = ["twenty", "five", "hundred", "one", "uh,", "we're", "fox.", "percent", "[noise]", "-"]


@given(st.lists(st.lists(st.sampled_from(WRITTEN), max_size=6), min_size=1, max_size=3))
def test_the_spans_of_a_text_cover_its_units_in_order(sentences):
    texts, settings = Corpus.of(sentences), ScoringSettings(normalise="whisper")
    units = settings.units(texts)
    spans = list(zip(*settings.spans(texts, units), strict=True))
    for row in range(len(texts)):
        own = dict.fromkeys(spans[texts.offsets[row] : texts.offsets[row + 1]])
        covered = [unit for span in own for unit in range(*span)]
        assert covered == list(range(*units.offsets[row : row + 2]))

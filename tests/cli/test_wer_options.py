import subprocess
import sys

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import asrlm

REF = "ann-1 the red fox\nann-2 the owl\nbob-1 a red hen ran\n"
HYP = "ann-1 a red fox\nann-2 A owl oh\nbob-1 a hen ran\n"
sentence = st.lists(st.text("abéж", min_size=1, max_size=3), min_size=1, max_size=4).map(" ".join)


@pytest.fixture
def files(write):
    return write("ref.txt", REF), write("hyp.txt", HYP)


@given(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=4))
def test_the_character_error_rate_is_jiwers(pairs):
    said, heard = map(list, zip(*pairs, strict=True))
    assert asrlm.cer(said, heard).cer == pytest.approx(jiwer.cer(said, heard))


def test_characters_of_empty_and_upper_case_sides(write, cli):
    run = cli("wer", write("r", "u1 ab c\nu2\n"), write("h", "u1 AB\nu2 d\n"), "--cer", "--json")
    assert (run.json["character_errors"], run.json["reference_characters"]) == (3, 4)


def test_counts_by_speaker_and_utterance(files, cli, write):
    result = cli("wer", *files, "--by", "speaker,utterance", "--json").json
    assert {name: e["wer"] for name, e in result["by_speaker"].items()} == {"ann": 0.6, "bob": 0.25}
    assert [errors["errors"] for errors in result["by_utterance"].values()] == [1, 2, 1]
    speakers = write("utt2spk", "ann-1 x\nann-2 y\nbob-1 x\n")
    named = cli("wer", *files, "--by", "speaker", "--speakers", speakers, "--json").json
    assert {name: e["errors"] for name, e in named["by_speaker"].items()} == {"x": 2, "y": 2}
    assert "--speakers" in cli("wer", *[write("r", "u1 a")] * 2, "--by", "speaker").err


def test_the_commonest_errors(files, cli):
    assert cli("wer", *files, "--confusions", 1, "--json").json["confusions"] == {
        "substitutions": [{"reference": "the", "hypothesis": "a", "count": 2}],
        "deletions": [{"reference": "red", "hypothesis": None, "count": 1}],
        "insertions": [{"reference": None, "hypothesis": "oh", "count": 1}],
    }
    assert "2  the -> a" in cli("wer", *files, "--confusions", 1).out


def one_word_each(words):
    return "".join(f"u{number} {word}\n" for number, word in enumerate(words))


def test_the_interval_is_that_of_a_binomial(write, cli):
    ref, hyp = write("r", one_word_each("a" * 400)), write("h", one_word_each("aaab" * 100))
    interval = cli("wer", ref, hyp, "--interval", "--json").json["wer_interval"]
    assert interval == pytest.approx(list(stats.binomtest(100, 400).proportion_ci()), abs=0.004)


def test_several_systems_are_tested_against_the_first(write, cli):
    ref, first = write("r", one_word_each("a" * 400)), write("h", one_word_each("aaab" * 100))
    shuffled = write("shuffled", one_word_each("baaa" * 100))
    base, same, better = cli("wer", ref, first, shuffled, ref, "--json").json["systems"]
    assert "p_value" not in base
    assert (same["change"], same["p_value"]) == (0, 1)
    assert (better["change"], better["p_value"]) == pytest.approx((-0.25, 2 / 10_001))
    assert "-25.00" in cli("wer", ref, first, ref).out


@pytest.mark.parametrize(
    ("step", "said", "heard"),
    [
        ("punctuation", "Red, fox !", "red fox"),
        ("contractions", "I CAN\N{RIGHT SINGLE QUOTATION MARK}T", "i can not"),
        ("hyphens", "age-old", "age old"),
        ("tags", "red [door slams] fox", "red <unk> fox"),
    ],
)
def test_normalisation_is_opt_in(step, said, heard):
    assert asrlm.wer(said, heard).errors > 0
    assert asrlm.wer(said, heard, normalise=step).errors == 0
    assert asrlm.wer(said, heard, normalise="all").errors == 0


def test_normalisation_reaches_into_alternations(write):
    ref, hyp = write("r.trn", "{ a / [noise] / b, } c. (u1)"), write("h.trn", "b c (u1)")
    assert asrlm.wer(ref, hyp, normalise="all").errors == 0


def test_signs_of_comparison_are_no_tag():
    assert asrlm.wer("a < b and c > d", "a d", normalise="all").deletions == 5


def test_the_signature_changes_with_each_setting_and_with_the_references(files, cli, write):
    def signature(*arguments):
        return cli("wer", *arguments, "--json").json["signature"]

    settings = ["", "--align sclite", "--normalise tags", "--fragments", "--optional-words"]
    settings += ["--normalise whisper", "--merge-compounds", "--keep-case", "--error-unit char"]
    settings += ["--ignore uh", "--language tr", "--join all", "--join recording"]
    settings += ["--missing deleted", "--interval", "--interval --seed 1"]
    signatures = {signature(*files, *options.split()) for options in settings}
    assert len({*signatures, signature(*reversed(files))}) == len(settings) + 1
    as_trn = write("r.trn", "THE RED FOX (ann-1)\nthe owl (ann-2)\na red hen ran (bob-1)\n")
    assert signature(as_trn, files[1]) == signature(*files)
    assert cli("wer", *files).out.endswith(f"signature: {signature(*files)}\n")


def test_each_side_may_have_its_own_format(write, cli):
    ref, hyp = write("r", "1984 was cold\n"), write("h", "1984 was old (1)\n")
    assert cli("wer", ref, hyp, "--format", "plain,trn", "--json").json["errors"] == 1


def test_a_plain_run_imports_nothing_that_only_options_need(files):
    command = [sys.executable, "-X", "importtime", "-m", "asrlm", "wer", *files]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "asrlm.metrics.wer" in loaded
    assert not loaded & {
        "jiwer",
        "whisper_normalizer",
        "regex",
        "matplotlib",
        "scipy.optimize",
        "asrlm.search",
    }

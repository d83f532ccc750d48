"""No row reads its answers, and every row is measured in the same way."""

import json
import re
from pathlib import Path

import pytest

import asrlm

SETS = {"dev": "dev.jsonl", "dev_ref": "dev.txt", "test": "test.jsonl", "test_ref": "test.txt"}
ONE_SET = SETS | {"dev": "test.jsonl", "dev_ref": "test.txt"}
BIGRAM = {"train": "train.txt", "smoothing": "witten-bell", "order": 2}
pytestmark = pytest.mark.usefixtures("study")


def rename(new_id):
    """Gives the test utterance numbered n the id `new_id(n)`."""
    for file in map(Path, ("test.jsonl", "test.txt")):
        file.write_text(re.sub(r"test(\d+)", lambda old: new_id(int(old[1])), file.read_text()))


def lists_of(ids):
    lines = Path("test.jsonl").read_text().splitlines(keepends=True)
    return "".join(line for line in lines if json.loads(line)["utterance"] in ids)


def references_of(ids):
    return {id: text for id, text in asrlm.read_transcripts("test.txt").items() if id in ids}


def in_one_line(comparison):
    return " ".join(str(comparison).split())


@pytest.mark.parametrize("role", ["train", "held_out"])
def test_text_that_holds_the_references_gives_the_model_of_text_that_does_not(write, role):
    long = [text for text in asrlm.read_transcripts("test.txt").texts if len(text.split()) >= 5]
    write("leaky.txt", Path("train.txt").read_text() + "\n".join(long))
    settings = BIGRAM | SETS | {"smoothing": "jelinek-mercer", "held_out": "train.txt"}
    clean, leaky = (asrlm.compare(**settings | {role: text}) for text in ("train.txt", "leaky.txt"))
    assert leaky.rows == clean.rows
    assert (clean.sentences_left_out, leaky.sentences_left_out) == (0, len(long))
    assert f"left out of training: {len(long)}." in in_one_line(leaky)
    assert "left out" not in in_one_line(clean)


def test_text_that_is_nothing_but_references_is_refused():
    long = [text for text in asrlm.read_transcripts("test.txt").texts if len(text.split()) >= 5]
    with pytest.raises(asrlm.AsrlmError, match="is one of the references"):
        asrlm.compare(**BIGRAM | SETS | {"train": long})


def test_one_set_scores_each_speaker_with_the_weights_of_the_others(write):
    rename(lambda n: f"s{n % 3}-{n}")
    comparison = asrlm.compare(**BIGRAM | ONE_SET)
    assert "cross-validated by speaker" in in_one_line(comparison)
    model = asrlm.train_ngram("train.txt", smoothing="witten-bell", order=2)
    ids, expected = set(asrlm.read_transcripts("test.txt")), {}
    for speaker in ("s0-", "s1-", "s2-"):
        own = {id for id in ids if id.startswith(speaker)}
        others = write("others.jsonl", lists_of(ids - own))
        weights = asrlm.tune(others, references_of(ids - own), lm=model)
        alone = write("own.jsonl", lists_of(own))
        expected |= asrlm.rescore(alone, lm=model, weights=weights).transcripts
    aligned = comparison.rows[0].aligned
    assert dict(zip(aligned.utterances, aligned.hypotheses, strict=True)) == expected


def test_one_speaker_is_folded_by_utterance_even_under_other_ids(write):
    write("dev.jsonl", Path("test.jsonl").read_text())
    write("dev.txt", Path("test.txt").read_text())
    same = asrlm.compare(**BIGRAM | SETS)
    rename(lambda n: f"ann-{500 - n}")
    renamed = asrlm.compare(**BIGRAM | SETS)
    assert same.tuning == renamed.tuning == "cross-validated by utterance"
    assert same.rows[0].wer == renamed.rows[0].wer < same.first_pass_wer


def test_a_single_utterance_is_tuned_on_itself(write):
    lists, references = write("one.jsonl", lists_of({"test0"})), references_of({"test0"})
    sets = {"dev": lists, "dev_ref": references, "test": lists, "test_ref": references}
    assert "tuned on itself" in in_one_line(asrlm.compare(**BIGRAM | sets))


def test_sets_that_share_only_their_ids_are_two_sets():
    rename(lambda n: f"dev{n}")
    assert asrlm.compare(**BIGRAM | SETS).tuning == "tuned on dev"


def test_speakers_from_ids_a_file_and_a_recipe_give_the_interval_of_wer(cli, write, study):
    speakers = {f"test{n}": f"{'mf'[n % 2]}_{n % 8}" for n in range(120)}
    write("utt2spk", "".join(f"{id} {name}\n" for id, name in speakers.items()))
    study.write_text(study.read_text() + 'speakers = "utt2spk"\n')
    row = asrlm.run_recipe(study, out="out").conditions["small"].rows[0]
    systems = ("out/transcripts/first-pass.txt", "out/transcripts/katz-2-gram.txt")
    by_wer = cli("wer", "test.txt", *systems, "--speakers", "utt2spk", "--json").json
    assert tuple(by_wer["systems"][1]["change_interval"]) == row.change_interval

    def interval(**more):
        comparison = asrlm.compare(**BIGRAM | SETS | {"smoothing": "katz"} | more)
        return comparison.rows[0].change_interval

    assert interval(speakers="utt2spk") == interval(speakers=speakers) == row.change_interval
    assert interval() != row.change_interval
    rename(lambda n: f"test_s{n % 8}-{n}")
    assert interval() == row.change_interval


def test_two_speakers_give_no_interval():
    rename(lambda n: f"{'ab'[n % 2]}_{n}")
    comparison = asrlm.compare(**BIGRAM | SETS)
    assert (comparison.rows[0].change_interval, comparison.rows[0].p_value) == (None, 0.5)
    assert "p cannot reach 0.05" in in_one_line(comparison)


def test_the_verdict_says_how_many_comparisons_it_corrects_for():
    comparison = asrlm.compare(**BIGRAM | SETS | {"order": [1, 2, 3]})
    assert re.search(r"Dev picks [^;]*;[^.]* 2 comparisons", in_one_line(comparison))


def test_an_stm_names_the_speakers_for_compare_and_wer(cli, write):
    references = asrlm.read_transcripts("test.txt")
    lines = (
        f"{id} 1 {'mf'[n % 2]}_{n % 8} 0 2 {text}\n"
        for n, (id, text) in enumerate(references.items())
    )
    write("test.stm", "".join(lines))
    ids = asrlm.read_transcripts("test.stm").utterances
    speakers = {id: f"s{n % 8}" for n, id in enumerate(references)}
    expected = asrlm.compare(**BIGRAM | SETS, speakers=speakers).rows[0]
    rename(ids.__getitem__)
    row = asrlm.compare(**BIGRAM | SETS | {"test_ref": "test.stm"}, out="out").rows[0]
    systems = ("out/transcripts/first-pass.txt", "out/transcripts/witten-bell-2-gram.txt")
    by_wer = cli("wer", "test.stm", *systems, "--json").json["systems"][1]
    assert tuple(by_wer["change_interval"]) == row.change_interval == expected.change_interval
    assert by_wer["p_value"] == row.p_value == expected.p_value


def test_the_old_lm_gets_no_credit_for_the_weight_of_the_baseline(shared):
    """Kaldi has 103 errors in 302 words at its weight of 10. At 1 there are 155."""
    kaldi = shared / "formats/kaldi/librispeech"
    lattices, references = kaldi / "lat.1.gz", kaldi / "reference.txt"
    sets = {"dev": lattices, "dev_ref": references, "test": lattices, "test_ref": references}
    comparison = asrlm.compare(lm=kaldi / "old.arpa.gz", words=kaldi / "words.txt", **sets)
    assert comparison.first_pass.name == "first pass (old LM tuned on dev)"
    assert comparison.first_pass_wer == pytest.approx(103 / 302, abs=0.04)
    assert comparison.rows[0].wer == pytest.approx(103 / 302, abs=0.04)

"""`asrlm decode` on emissions. Sound is in tests/recognisers/test_sound.py."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.search.ctc.tiny import LETTERS, frames

DOUBTFUL = frames("red", {"_": 0.6, " ": 0.4}, "fox")
SET = ["e.npz", "--labels", "vocab.json"]


@pytest.fixture(autouse=True)
def files(tmp_path, write, model_m):
    np.savez(tmp_path / "e.npz", u1=DOUBTFUL, u2=frames("_fox_"))
    write("vocab.json", json.dumps({label: column for column, label in enumerate(LETTERS)}))
    write("ref.txt", "u1 red fox\nu2 fox\n")
    np.savez(tmp_path / "dev.npz", **dict.fromkeys("abc", DOUBTFUL))
    write("dev.txt", "a red fox\nb red fox\nc red fox\n")


def test_transcripts_are_printed_written_or_scored(cli):
    assert cli("decode", *SET).out == "u1 redfox\nu2 fox\n"
    assert cli("decode", *SET, "--lm", "m.arpa", "--lm-weight", 1, "-o", "out.txt").out == ""
    assert Path("out.txt").read_text() == "u1 red fox\nu2 fox\n"
    result = cli("decode", *SET, "--ref", "ref.txt", "--json").json
    assert (result["errors"], result["reference_words"]) == (2, 3)
    assert result["best"]["u1"] == {"text": "redfox", "score": pytest.approx(np.log(0.6))}


def test_a_model_whose_words_the_labels_cannot_spell_is_questioned(cli, write):
    cli("train", write("raw.txt", "Red fox, red owl.\n"), "--order", 2, "-o", "raw.arpa")
    raw, clean = (cli("decode", *SET, "--lm", m, "--lm-weight", 1) for m in ("raw.arpa", "m.arpa"))
    assert "cannot spell 75% of the model's words" in raw.err
    assert "cannot spell" not in clean.err


def test_emissions_are_not_taken_for_the_work_of_a_named_network(cli):
    run = cli("decode", *SET, "--acoustic-model", "hf:a/b")
    assert (run.status, "--acoustic-model is for sound" in run.err) == (2, True)


def test_a_dev_set_tunes_the_weights(cli):
    run = cli("decode", *SET, "--lm", "m.arpa", "--dev", "e.npz", "--dev-ref", "ref.txt")
    assert run.out == "u1 red fox\nu2 fox\n"
    assert "tuned to --lm-weight" in run.err


def test_with_no_model_the_word_bonus_is_tuned(cli):
    """A bonus above ln(0.6 / 0.4) parts `redfox`, which mends both errors."""
    run = cli("decode", *SET, "--dev", "dev.npz", "--dev-ref", "dev.txt")
    assert run.out == "u1 red fox\nu2 fox\n"


def test_tune_finds_weights_for_decode(cli):
    assert cli("tune", *SET, "--ref", "ref.txt", "--lm", "m.arpa", "-o", "w.json").status == 0
    assert (
        cli("decode", *SET, "--lm", "m.arpa", "--weights", "w.json").out == "u1 red fox\nu2 fox\n"
    )


def test_rescore_searches_emissions_as_decode_does(cli):
    assert cli("rescore", *SET, "--lm", "m.arpa", "--lm-weight", 1).out == "u1 red fox\nu2 fox\n"


def test_the_cache_says_what_it_lacks(cli):
    cache = ["--column-weight", "cache=1"]
    assert "unknown score column 'cache'" in cli("decode", *SET, *cache).err
    assert "no two ids" in cli("decode", *SET, *cache, "--lm", "m.arpa", "--lm-weight", 1).err


def test_lists_rescore_to_the_same_totals(cli):
    fused = ["--lm", "m.arpa", "--lm-weight", 1]
    decoded = cli("decode", *SET, *fused, "--nbest", 5, "-o", "lists.jsonl", "--json").json
    assert decoded["best"]["u1"]["score"] == pytest.approx(-2.9886, abs=1e-4)
    for again in (fused, ["--column-weight", "old_lm=1"]):
        assert cli("rescore", "lists.jsonl", *again, "--json").json["best"] == decoded["best"]
    assert cli("rescore", "lists.jsonl").out == "u1 red fox\nu2 fox\n"  # the first pass
    assert cli("decode", *SET, *fused, "--nbest", 5).out == Path("lists.jsonl").read_text()


@pytest.mark.parametrize("option", ["--ctm", "-o"])
def test_ctm(cli, option):
    assert cli("decode", *SET, option, "out.ctm", "--frame-shift", 0.04).status == 0
    doubtful, sure = (line.rpartition(" ") for line in Path("out.ctm").read_text().splitlines())
    assert (doubtful[0], sure[0]) == ("u1 1 0.00 0.28 redfox", "u2 1 0.04 0.12 fox")
    assert float(doubtful[2]) < 0.9 < float(sure[2])
    assert cli("wer", "ref.txt", "out.ctm", "--json").json["errors"] == 2


def test_compare_takes_the_labels_and_the_blank(cli, write):
    write("odd.json", json.dumps(["#", *LETTERS[1:]]))
    sets = ["--dev", "dev.npz", "--dev-ref", "dev.txt", "--test", "e.npz", "--test-ref", "ref.txt"]
    run = cli("compare", *sets, "--lm", "m.arpa", "--labels", "odd.json", "--blank", "#", "--json")
    assert run.json["first_pass_wer"] == pytest.approx(2 / 3)
    assert run.json["rows"][0]["errors"] == 0


def test_emissions_that_are_both_dev_and_test_are_cross_validated(cli):
    """Only u1 shows that the model helps, and u1 is tuned on u2."""
    sets = ["--dev", "e.npz", "--dev-ref", "ref.txt", "--test", "e.npz", "--test-ref", "ref.txt"]
    result = cli("compare", *sets, *SET[1:], "--lm", "m.arpa", "--json").json
    assert result["tuning"] == "cross-validated by utterance"
    assert (result["rows"][0]["dev_wer"], result["rows"][0]["errors"]) == (0, 2)


def test_a_recipe_searches_or_only_rescores(cli, write):
    """Lists of one leave nothing to choose from; the search finds the space all the same."""
    sets = 'dev="dev.npz"\ndev_ref="dev.txt"\ntest="e.npz"\ntest_ref="ref.txt"\n'
    sets += 'labels="vocab.json"\n'
    conditions = f"[conditions.search]\n{sets}[conditions.lists]\n{sets}list_size=1\n"
    write("r.toml", f'[[models]]\nlm="m.arpa"\n{conditions}')
    results = cli("run", "r.toml", "--data", ".", "--json").json["conditions"]
    assert [results[name]["rows"][0]["errors"] for name in ("search", "lists")] == [0, 2]
    assert results["search"]["first_pass_wer"] == pytest.approx(2 / 3)


def test_recombining_is_refused_for_emissions(cli, write):
    sets = 'dev="dev.npz"\ndev_ref="dev.txt"\ntest="e.npz"\ntest_ref="ref.txt"\n'
    sets += 'labels="vocab.json"\n'
    models = '[[models]]\nname="m"\nlm="m.arpa"\n[[models]]\ncombine=["m"]\nrecombine=true\n'
    write("r.toml", f"{models}[conditions.search]\n{sets}")
    assert (
        "condition 'search': recombining is for n-best lists"
        in cli("run", "r.toml", "--data", ".").err
    )
    assert "is for n-best lists" in cli("rescore", *SET, "--recombine").err


def test_a_damaged_array_is_named_and_the_others_are_kept(cli, write):
    write("set/a.npy", b"")
    np.save("set/b.npy", DOUBTFUL)
    run = cli("decode", "set", "--labels", "vocab.json", "-o", "out.txt")
    assert (run.status, Path("out.txt").read_text()) == (2, "b redfox\n")
    assert "a.npy" in run.err


def test_emissions_need_no_torch(tmp_path):
    code = (
        "import sys, asrlm; asrlm.decode(sys.argv[1], labels=sys.argv[2]); "
        "assert not {'torch', 'transformers', 'soundfile'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", code, tmp_path / "e.npz", tmp_path / "vocab.json"]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])


def test_sound_without_the_extra_says_what_to_install(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    run = cli("decode", write("a.wav", b"RIFF"))
    assert run.status == 2
    assert "the extra `audio`" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["e.npz"], "--labels"),
        (["f.npz", "--labels", "vocab.json"], "no such file"),
        ([*SET, "--lm", "m.arpa"], "--dev"),
        ([*SET, "--dev", "e.npz"], "--dev-ref"),
        ([*SET, "--dev-ref", "ref.txt"], "no dev set"),
        ([*SET, "--dev", "e.npz", "--word-bonus", 1], "both given and to be tuned"),
        ([*SET, "--greedy", "--lm", "m.arpa", "--lm-weight", 1], "Drop --greedy"),
        ([*SET, "--greedy", "--column-weight", "departures=-2"], "Drop --greedy"),
        ([*SET, "-o", "same.txt", "--ctm", "./same.txt"], "the same file"),
        ([*SET, "--beam", 0], "beam is 0"),
        ([*SET, "--nbest", 0], "nbest is 0"),
        ([*SET, "--frame-shift", 20], "0.02"),
        ([*SET, "--blank", 10], "no column 10"),
        ([*SET, "--save-emissions", "more"], "emissions already"),
        ([*SET, "-o", "vocab.json"], "would replace an input"),
        (["m.arpa", *SET[1:], "--dev", "e.npz", "--save-emissions", "e.npz"], "replace an input"),
        ([*SET, "ref.txt"], "apart"),
        ([*SET, "e.npz"], "also in"),
        ([*SET, "--ref", "m.arpa"], "m.arpa"),
        (["ref.txt", "--acoustic-model", "wav2vec2"], "hf:NAME"),
    ],
)
def test_a_bad_request_is_refused(cli, arguments, message):
    run = cli("decode", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_pickle_is_never_loaded(cli, write):
    class Trap:
        def __reduce__(self):
            return Path("sprung").touch, ()

    np.save(stream := io.BytesIO(), np.array([Trap()], object))
    run = cli("decode", write("trap.npy", stream.getvalue()), "--labels", "vocab.json")
    assert (run.status, Path("sprung").exists()) == (2, False)
    assert "not plain numbers" in run.err


@pytest.mark.parametrize(
    ("source", "out"),
    [("tree", "tree/1/a.trans.txt"), ("kaldi", "kaldi/segments"), ("kaldi/wav.scp", "sound")],
)
def test_no_file_that_an_input_leads_to_is_replaced(cli, write, source, out):
    files = {"tree/1/a.wav": "a", "tree/1/a.trans.txt": "a RED", "sound": "a"}
    files |= {"kaldi/wav.scp": "r sound", "kaldi/segments": "u r 0 1"}
    for name, text in files.items():
        write(name, text)
    run = cli("decode", source, "-o", out)
    assert (run.status, "would replace an input" in run.err) == (2, True)

import os
import subprocess
import sys
from pathlib import Path

import pytest

from asrlm import AsrlmError
from asrlm.formats import files
from tests.formats.lattices.samples import SLF
from tests.samples import jsonl

GRAMMAR = "S -> 'a' | 'b'\n"


def shell(script, folder):
    command = script.replace("asrlm", f"'{sys.executable}' -m asrlm")
    return subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}", "link"])
def test_an_open_file_is_appended_to(write, tmp_path, name):
    with (log := write("log", "old\n")).open("ab") as stream:
        (tmp_path / "link").symlink_to(f"/dev/fd/{stream.fileno()}")
        path = tmp_path / name.format(stream.fileno())
        files.check_output(path, inputs=[])
        files.write_text(path, "new\n")
    assert log.read_text() == "old\nnew\n"


@pytest.mark.parametrize("name", ["/dev/stdout", "-"])
def test_standard_output_gets_the_file_and_no_summary(write, tmp_path, name):
    log, _ = write("log", "old\n"), write("raw", "Red fox.\n")
    assert shell(f"asrlm prepare raw -o {name} >> log", tmp_path).returncode == 0
    assert log.read_text() == "old\nred fox\n"


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode(write, tmp_path, mode):
    (path := write("out", "old")).chmod(mode)
    with files.create(path) as stream:
        stream.write(b"new")
        (partial,) = tmp_path.glob(".partial-*")
        assert partial.stat().st_mode & 0o077 == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_write_protected_file_is_refused(write):
    (path := write("out", "old")).chmod(0o444)
    with pytest.raises(AsrlmError, match="write-protected"):
        files.check_output(path, inputs=[])
    with pytest.raises(AsrlmError, match="write-protected"):
        files.write_text(path, "new")
    assert path.read_text() == "old"


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_is_the_file_itself(write, tmp_path, link):
    link(source := write("in", "a"), tmp_path / "out")
    with pytest.raises(AsrlmError, match="would replace an input"):
        files.check_output(tmp_path / "out", inputs=[source])
    with pytest.raises(AsrlmError, match="two outputs name the same file"):
        files.check_output(tmp_path / "out", inputs=[], outputs=[source])


def test_a_file_on_standard_input_is_an_input(write, tmp_path):
    write("raw", "Red fox.\n")
    assert "would replace an input" in shell("asrlm prepare - -o raw < raw", tmp_path).stderr


def test_the_symbol_table_replaces_no_input(cli, write):
    write("g.txt.syms", GRAMMAR)
    assert "would replace an input" in cli("grammar", "compile", "g.txt.syms", "-o", "g.txt").err


@pytest.mark.parametrize(
    "command",
    [
        "train text -o x.bin",
        "train text -o x.JSON.gz",
        "train text --hmm 2 -o x.asrlm",
        "train-neural text -o x.pt",
        "prune m.arpa --size 5 -o x.klm",
        "prepare text -o x.csv",
        "grammar compile g.cfg -o x.svg",
        "grammar generate g.cfg -o x.jsonl",
        "grammar train g.cfg text -o x.arpa",
        "grammar check g.cfg --cnf x.gram",
        "rescore n.jsonl -o x.jsonl",
        "rescore n.jsonl -o x.csv.gz",
        "tune n.jsonl --ref text -o x.toml",
        "decode e.npy --labels text -o x.csv",
        "decode e.npy --labels text --ctm x.trn",
        "decode e.npy --labels text --nbest 2 -o x.ctm",
    ],
)
def test_a_name_that_promises_another_format_is_refused(cli, write, model_m, tmp_path, command):
    write("text", "a b\n"), write("g.cfg", GRAMMAR), write("n.jsonl", jsonl(("a", "b", -1)))
    write("e.npy", b"")
    run = cli(*command.split())
    assert run.status == 2 and "which is not what is written here" in run.err
    assert not list(tmp_path.glob("x.*"))


@pytest.mark.parametrize("name", ["x.lm", "x.txt", "x.3gram", "x"])
def test_a_name_that_promises_nothing_is_taken(cli, write, tmp_path, name):
    assert cli("train", write("text", "a b\n"), "-o", name).status == 0
    assert "\\data\\" in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    "command",
    [
        "rescore kaldi -o kaldi/text",
        "rescore lattices -o lattices/u1.slf",
        "rescore kaldi --ref tree -o tree/1/1-2.trans.txt",
        "tune kaldi --ref tree -o kaldi/ac_cost",
        "convert lattices -o lattices/u1.slf",
        "convert lattices --lm x.ark.words.txt --lm-weight 1 -o x.ark",
        "convert lattices --weights weights.jsonl -o weights.jsonl",
        "train tree -o tree/1/1-2.trans.txt",
        "train kaldi/text --held-out tree -o tree/1/1-2.trans.txt",
        "train-neural tree -o tree/1/1-2.trans.txt",
        "prune m.arpa --train tree --size 5 -o tree/1/1-2.trans.txt",
    ],
)
def test_no_file_that_an_input_leads_to_is_replaced(cli, write, model_m, command):
    write("kaldi/text", "u1-1 red fox\n"), write("tree/1/1-2.trans.txt", "u1 red fox\n")
    write("kaldi/ac_cost", "u1-1 1\n"), write("kaldi/lm_cost", "u1-1 1\n")
    write("lattices/u1.slf", SLF), write("x.ark.words.txt", model_m.read_text())
    write("weights.jsonl", '{"format_version": 1, "word_bonus": 1}')
    run = cli(*command.split())
    assert run.status == 2 and "would replace an input" in run.err


def test_a_mixture_and_weights_hold_no_absolute_path(cli, write, model_m, tmp_path):
    stored = Path(__file__).parents[2] / "stored/bigram.asrlm"
    lists, ref = write("n.jsonl", jsonl(("u1", "red fox", -1))), write("ref", "u1 red fox\n")
    assert cli("mix", stored, model_m, "-o", "mix.toml").status == 0
    assert cli("tune", lists, "--ref", ref, "--lm", stored, "-o", "w.json").status == 0
    assert cli("perplexity", ref, "--lm", "mix.toml").status == 0
    for name in ("mix.toml", "w.json"):
        assert '"/' not in (tmp_path / name).read_text()


@pytest.mark.parametrize("name", ["x.slf", "x.ark", "x.dot"])
def test_a_column_that_the_output_has_no_place_for_is_refused(cli, write, tmp_path, name):
    write("n.jsonl", '{"utterance": "u1", "text": "a", "scores": {"acoustic": -1, "gpt2": -2}}')
    assert cli("convert", "n.jsonl", "-o", name).status == 2
    assert cli("convert", "n.jsonl", "-o", "x.jsonl").status == 0
    assert '"gpt2": -2' in (tmp_path / "x.jsonl").read_text()


@pytest.mark.parametrize("weight", ["lmscale=12", "wdpenalty=-3", "acscale=0.1"])
def test_a_lattice_keeps_its_weights_or_is_refused(cli, write, tmp_path, weight):
    write("u1.slf", f"VERSION=1.0\n{weight}\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=a a=-1 l=-2\n")
    assert "no place" in cli("convert", "u1.slf", "-o", "x.ark").err
    assert not list(tmp_path.glob("x.*"))
    assert cli("convert", "u1.slf", "-o", "x.slf").status == 0
    assert weight in (tmp_path / "x.slf").read_text().split()

import json
import math
import random
import re

import pytest

from tests.formats.lattices.samples import KALDI_COMPACT, OPENFST, SLF, WORDS
from tests.samples import LN_10, MODEL_M, MODEL_WITHOUT_UNKNOWN, jsonl

RED_FOX, FOX_RED = -12 - 0.9 * LN_10, -10 - 2.4 * LN_10  # under M at weight 1
WITH_M = ["--lm", "m.arpa", "--lm-weight", 1]


@pytest.fixture(autouse=True)
def files(write):
    write("m.arpa", MODEL_M)
    write("u1.slf", SLF)
    write("words.txt", WORDS)
    write("ref.txt", "u1 red fox\n")


def totals(cli, *arguments):
    shown = cli("rescore", *arguments, "--show", "u1", "--json").json["hypotheses"]
    return {hypothesis["text"]: hypothesis["score"] for hypothesis in shown}


@pytest.mark.parametrize("text", [SLF, re.sub(r" l=\S+", "", SLF), KALDI_COMPACT, OPENFST])
def test_n8_the_model_replaces_the_old_lm(cli, write, text):
    source = [write("u1.lat", text), "--words", "words.txt", *WITH_M]
    best = cli("rescore", *source, "--json").json["best"]
    assert best == {"u1": {"text": "red fox", "score": pytest.approx(-14.0723, abs=1e-4)}}
    assert totals(cli, *source) == pytest.approx({"red fox": RED_FOX, "fox red": FOX_RED})


def test_the_old_lm_can_be_reweighed(cli):
    found = totals(cli, "u1.slf", *WITH_M, "--column-weight", "old_lm=0.5")
    assert found == pytest.approx({"red fox": RED_FOX - 4.5, "fox red": FOX_RED - 0.5})


def test_what_is_left_of_the_graph_cost_takes_the_first_lm_weight(cli, write):
    """With M as both the old and the new model, the whole graph cost is back."""
    source = [write("lat.1", KALDI_COMPACT), "--words", "words.txt", "--old-lm", "m.arpa"]
    source += ["--lm", "m.arpa", "--lm-weight", 2]
    assert totals(cli, *source) == pytest.approx({"red fox": -12 - 18, "fox red": -10 - 2})
    without = totals(cli, *source, "--column-weight", "graph=0")
    assert without["red fox"] == pytest.approx(-12 - 2 * 0.9 * LN_10)


def test_an_old_lm_that_cannot_have_made_the_lattice(cli, write):
    write("closed.arpa", MODEL_WITHOUT_UNKNOWN)
    run = cli("rescore", write("owl.slf", SLF.replace("W=fox", "W=owl")), "--old-lm", "closed.arpa")
    assert run.status == 2 and "which lacks 'owl'" in run.err


def test_the_first_pass(cli, write):
    def line(text, *options):
        return cli("rescore", write("x.slf", text), "--ref", "ref.txt", *options).out

    assert "first pass 100.00%, oracle 0.00%" in line(SLF)
    assert "first pass 0.00%" in line("lmscale=-1\n" + SLF)
    assert "first pass (acoustic only) 100.00%" in line(re.sub(r" l=\S+", "", SLF))
    assert "first pass 50.00%" in line(SLF, "--first-pass", write("own.txt", "u1 red owl\n"))


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (["rescore", "u1.slf", "--column-weight", "old_lm=0"], None),
        (["rescore", "u1.slf", *WITH_M], None),
        (["rescore", "lat.1", *WITH_M], "--old-lm keeps"),
        (["rescore", "lat.1", *WITH_M, "--old-lm", "m.arpa"], None),
        (["convert", "lat.1", "-o", "out.slf", "--column-weight", "old_lm=10"], None),
        (["convert", "u1.slf", "-o", "out.ark"], None),
    ],
)
def test_only_graph_costs_that_are_dropped_get_a_note(cli, write, arguments, note):
    write("lat.1", KALDI_COMPACT)
    run = cli(*arguments, "--words", "words.txt")
    assert run.status == 0 and (note in run.err if note else "note:" not in run.err)


def test_a_kaldi_archive_holds_a_models_unscaled_costs(cli):
    cli("convert", "u1.slf", "-o", "out.ark", "--words", "words.txt", *WITH_M)
    found = totals(cli, "out.ark", "--words", "words.txt", "--column-weight", "old_lm=1")
    assert found == pytest.approx({"red fox": RED_FOX, "fox red": FOX_RED})


def test_several_files_make_a_folder_and_nothing_is_written_over(cli, write, tmp_path):
    sources = ["u1.slf", write("u2.slf", SLF.replace("u1", "u2"))]
    assert cli("convert", *sources, "-o", "out.slf").status == 0
    assert sorted(file.name for file in (tmp_path / "out.slf").iterdir()) == ["u1.slf", "u2.slf"]
    assert "already there" in cli("convert", *sources, "-o", "out.slf").err
    into_itself = cli("convert", "out.slf", "-o", "out.slf/u1.slf", "--utterance", "u1")
    assert "would replace an input" in into_itself.err


@pytest.mark.parametrize("name", ["out.slf", "out.slf.gz", "out.ark"])
def test_a_list_turned_into_lattices_rescores_as_the_list_does(cli, write, tmp_path, name):
    rng = random.Random(0)
    words = ["red", "fox", "'em", 'a="b"', "c\\d", "café"]
    hypotheses = [
        (f"a/{u}", " ".join(rng.choices(words, k=rng.randint(0, 4))), scores)
        for u in range(12)
        for scores in [{"acoustic": rng.uniform(-9, 9), "old_lm": -rng.random()} for _ in range(6)]
    ]
    assert cli("convert", write("lists.jsonl", jsonl(*hypotheses)), "-o", name).status == 0
    options = [*WITH_M, "--word-bonus", 2, "--oov-penalty", -0.3, "--column-weight", "old_lm=3"]
    table = ["--words", "out.ark.words.txt"] if name == "out.ark" else []
    expected = cli("rescore", "lists.jsonl", *options, "--json").json["best"]
    found = cli("rescore", name, *table, *options, "--json").json["best"]
    assert found == {u: pytest.approx(best, abs=1e-4) for u, best in expected.items()}


def test_a_rescored_lattice_is_written_with_its_weights_and_posteriors(cli, tmp_path):
    cli("convert", "u1.slf", "-o", "out.slf", "--lm", "m.arpa", "--lm-weight", 2, "--word-bonus", 1)
    text = (tmp_path / "out.slf").read_text()
    assert "lmscale=2" in text and "wdpenalty=1" in text
    found = totals(cli, "out.slf", "--column-weight", "old_lm=1")
    assert found == pytest.approx({"red fox": RED_FOX, "fox red": FOX_RED})
    posterior = 1 / (1 + math.exp((2 - 2 * 1.5 * LN_10) / 2))  # totals are divided by the LM weight
    assert float(re.search(r"W=!NULL.* p=(\S+)", text)[1]) == pytest.approx(posterior, abs=1e-5)


def test_n_best_and_pruning(cli, tmp_path):
    def texts(*options):
        cli("convert", "u1.slf", "-o", "out.jsonl", *options)
        return [json.loads(line)["text"] for line in (tmp_path / "out.jsonl").open()]

    assert texts("--nbest", 5) == ["fox red", "red fox"]
    assert texts("--nbest", 1, *WITH_M) == ["red fox"]
    assert texts("--prune", 1.4, *WITH_M) == ["red fox"]
    assert texts("--prune", 1.5, *WITH_M) == ["red fox", "fox red"]


def test_consensus_can_beat_every_path(cli, write, tmp_path):
    """Each word of `a b c` is in the likelier share of the paths, but no path has all three."""
    paths = {"x b c": 0.4, "a y c": 0.35, "a b z": 0.25}
    lists = jsonl(*(("u1", text, math.log(p)) for text, p in paths.items()))
    cli("convert", write("lists.jsonl", lists), "-o", "three.slf")
    best = cli("rescore", "three.slf", "--mbr", "--json").json["best"]["u1"]
    assert best == {"text": "a b c", "score": pytest.approx(math.log(0.4))}
    cli("convert", "three.slf", "-o", "out.mesh")
    assert (tmp_path / "out.mesh").read_text().splitlines() == [
        *("name u1", "numaligns 3", "posterior 1"),
        *("align 0 a 0.6 x 0.4", "align 1 b 0.65 y 0.35", "align 2 c 0.75 z 0.25"),
    ]


@pytest.mark.parametrize("mbr", [[], ["--mbr"]])
def test_ctm_has_times_and_confidences(cli, write, tmp_path, mbr):
    write("two.slf", SLF.replace("W=fox a=-4", "W=owl a=-4").replace("W=red a=-6", "W=ran a=-6"))
    cli("convert", "two.slf", "-o", "out.ctm", "--column-weight", "old_lm=-0.5", *mbr)
    confidence = f"{1 / (1 + math.exp(-2)):.4f}"
    assert (tmp_path / "out.ctm").read_text().splitlines() == [
        f"u1 1 0.00 0.40 red {confidence}",
        f"u1 1 0.50 0.40 fox {confidence}",
    ]


def test_words_stay_text_in_a_drawing(cli, write, tmp_path):
    cli("convert", write("odd.fst", '0 1 a"];\\N&lt;\n1\n'), "-o", "out.dot")
    assert r'0 -> 1 [label="a\"];\\N&amp;lt; / 1.00"' in (tmp_path / "out.dot").read_text()


def test_stats_of_lattices_and_lists(cli, write):
    figures = cli("stats", "u1.slf", "--ref", "ref.txt", "--json").json
    expected = {"nodes": 5, "links": 5, "density": 2, "first_pass_wer": 1, "oracle_wer": 0}
    assert {key: figures[key] for key in expected} == expected
    lists = write("lists.jsonl", jsonl(("u1", "red", -1), ("u1", "a b c", -2)))
    assert cli("stats", lists, "--json").json["hypotheses"] == 2
    assert "oracle: WER 50.00%" in cli("stats", lists, "--ref", "ref.txt").out


@pytest.mark.parametrize("old_lm", [[], ["--old-lm", "m.arpa"]])
def test_tuning_finds_weights_that_mend_the_error(cli, write, old_lm):
    write("x.slf", SLF.replace("l=-4", "l=-1").replace("l=-5", "l=0").replace("-0.75", "-3.5"))
    tuned = cli("tune", "x.slf", "--ref", "ref.txt", "--lm", "m.arpa", *old_lm, "-o", "w.json")
    assert "WER 0.00%" in tuned.out
    without = cli("rescore", "x.slf", "--lm", "m.arpa", "--weights", "w.json")
    assert (without.status, "--old-lm" in without.err) == ((2, True) if old_lm else (0, False))
    assert (
        cli("rescore", "x.slf", "--lm", "m.arpa", *old_lm, "--weights", "w.json").out
        == "u1 red fox\n"
    )


def test_compare_takes_lattices_and_its_cache_knows_the_word_table(cli, write):
    write("lat.1", KALDI_COMPACT)
    sets = ["--dev", "lat.1", "--dev-ref", "ref.txt", "--test", "lat.1", "--test-ref", "ref.txt"]
    command = ["compare", *sets, "--lm", "m.arpa", "--words", "words.txt", "-o", "out", "--json"]
    assert cli(*command).json["rows"][0]["wer"] == 0
    assert "from the cache" in cli(*command).err
    write("words.txt", WORDS.replace("fox", "owl"))
    assert cli(*command).json["rows"][0]["wer"] == 0.5


def test_a_recipe_cuts_lattices_to_lists(cli, write):
    write("data/u1.slf", re.sub(r" l=\S+", "", SLF))
    write("data/ref.txt", "u1 red fox\n")
    write("data/own.txt", "u1 red\n")
    write("data/m.arpa", MODEL_M)
    sets = 'dev = "u1.slf"\ndev_ref = "ref.txt"\ntest = "u1.slf"\ntest_ref = "ref.txt"'
    conditions = {
        "whole": 'first_pass = "own.txt"',
        "one": "list_size = 1",
        "two": "list_size = 2",
        "guided": 'list_size = 1\nlist_model = "m.arpa"',
    }
    tables = (f"[conditions.{name}]\n{sets}\n{keys}\n" for name, keys in conditions.items())
    write("recipe.toml", '[[models]]\nlm = "m.arpa"\n' + "".join(tables))
    results = cli("run", "recipe.toml", "--data", "data", "--json").json["conditions"]
    found = {name: (r["first_pass_wer"], r["rows"][0]["wer"]) for name, r in results.items()}
    assert found == {"whole": (0.5, 0), "one": (1, 1), "two": (1, 0), "guided": (0, 0)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rescore", "lists.jsonl", "--old-lm", "m.arpa"], "the lists have no graph cost"),
        (["rescore", "u1.slf", "lists.jsonl"], "only lattices can be given as several files"),
        (["rescore", "u1.slf", "--beam", 0], "beam is 0"),
        (["rescore", "u1.slf", "--recombine"], "recombining is for n-best lists"),
        (["rescore", "u1.slf", "--lm-weight", 10], "--column-weight old_lm="),
        (["convert", "u1.slf", "-o", "out.ctm", "--frame-shift", "inf"], "cannot last inf"),
        (["rescore", "u1.slf", "--first-pass", "words.txt"], "no first pass for 'u1'"),
        (["convert", "lists.jsonl", "-o", "out.ctm"], "has no times"),
        (["convert", "u1.slf", "-o", "out.slf", "--lm", "m.arpa"], "asrlm tune"),
        (["convert", "u1.slf", "-o", "out.jsonl", "--mbr"], "--mbr is for .ctm"),
        (["convert", "m.arpa", "m.arpa", "-o", "out.arpa"], "Give only one IN"),
        (["convert", "u1.slf", "-o", "out.dot", "--utterance", "u2"], "no utterance 'u2'"),
    ],
)
def test_refusals(cli, write, tmp_path, arguments, message):
    write("lists.jsonl", jsonl(("u1", "red", -1)))
    run = cli(*arguments)
    assert run.status == 2 and message in run.err
    assert not list(tmp_path.glob("out*"))

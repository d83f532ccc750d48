import math
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import LN_10, MODEL_WITH_ZERO, jsonl
from tests.stored.formulas import STORED

WER_KEYS = {
    "wer",
    "errors",
    "substitutions",
    "deletions",
    "insertions",
    "reference_words",
    "utterances",
}
PERPLEXITY_KEYS = {
    "perplexity",
    "perplexity_without_oov",
    "log_probability",
    "tokens",
    "oov",
    "zeros",
}
SETS = ["--dev", "h.jsonl", "--dev-ref", "ref.txt", "--test", "h.jsonl", "--test-ref", "ref.txt"]


@pytest.fixture(autouse=True)
def files(write, model_m):
    write("h.jsonl", jsonl(("u1", "fox red", -10), ("u1", "red fox", -12), ("u2", "", 0)))
    write("ref.txt", "u1 red fox\nu2\n")
    write("text.txt", "red fox\n")


def test_from_prose_to_perplexity(cli, write):
    write("raw.txt", "Red, fox!")
    assert cli("prepare", "raw.txt", "-o", "clean.txt").status == 0
    training = cli("train", "clean.txt", "--order", 2, "-o", "t.asrlm", "--json")
    assert training.json["ngrams"] == [5, 3]
    assert "note: modified Kneser-Ney" in training.err
    assert cli("convert", "t.asrlm", "-o", "t.arpa.gz").status == 0
    result = cli("perplexity", "text.txt", "--lm", "t.arpa.gz", "--json").json
    assert result.keys() >= PERPLEXITY_KEYS
    assert result["log_probability"] == pytest.approx(-0.5696 * LN_10, abs=1e-3)


def test_each_word_with_the_order_that_matched(cli, write):
    write("text.txt", "red owl\n")
    lines = cli("perplexity", "text.txt", "--lm", "m.arpa", "--per-word").out.splitlines()
    assert lines[2].split() == ["red", f"{10**-0.2:.4g}", f"{-0.2 * LN_10:.4f}", "2"]
    assert lines[3].split() == ["owl", f"{10**-1.2:.4g}", f"{-1.2 * LN_10:.4f}", "1", "OOV"]


def test_infinity_is_null(cli, write):
    result = cli("perplexity", "text.txt", "--lm", write("z.arpa", MODEL_WITH_ZERO), "--json").json
    assert (result["perplexity"], result["log_probability"], result["zeros"]) == (None, None, 1)


def test_tune_then_rescore_then_score(cli):
    assert cli("tune", "h.jsonl", "--ref", "ref.txt", "--lm", "m.arpa", "-o", "w.json").status == 0
    rescoring = ["rescore", "h.jsonl", "--lm", "m.arpa", "--weights", "w.json"]
    result = cli(*rescoring, "--ref", "ref.txt", "-o", "best.txt", "--json").json
    assert result.keys() >= WER_KEYS
    assert (result["first_pass_wer"], result["wer"], result["oracle_wer"]) == (1, 0, 0)
    assert Path("best.txt").read_text() == cli(*rescoring).out == "u1 red fox\nu2\n"
    assert cli("wer", "ref.txt", "best.txt", "--json").json["errors"] == 0


def test_show_gives_each_term(cli):
    shown = cli(
        "rescore", "h.jsonl", "--lm", "m.arpa", "--lm-weight", 1, "--word-bonus", -1, "--show", "u1"
    )
    posterior = 1 / (1 + math.exp(14.0723 - 15.5262))
    expected = f"* 2 -12.0000 -2.0723 -2.0000 (2) 0.0000 (0) -16.0723 {posterior:.4f} red fox"
    assert shown.out.splitlines()[2].split() == expected.split()


def test_recombine_joins_two_mends(cli, write):
    write("two.jsonl", jsonl(("u1", "a b", -10), ("u1", "x a b", -11), ("u1", "a b y", -12)))
    command = ["rescore", "two.jsonl", "--word-bonus", 3, "--recombine"]
    assert cli(*command).out == "u1 x a b y\n"
    assert cli(*command, "--json").json["best"]["u1"] == {"text": "x a b y", "score": -1}


def test_compare_has_the_promised_keys(cli):
    result = cli(
        "compare", "--train", "text.txt", "--order", "1,2", "--lm", "m.arpa", *SETS, "--json"
    ).json
    assert (result["first_pass_wer"], result["oracle_wer"], len(result["rows"])) == (
        1,
        0,
        9 * 2 + 1,
    )
    promised = {"name", "smoothing", "order", "weights", "dev_wer", "p_value"}
    assert all(row.keys() >= promised | WER_KEYS | PERPLEXITY_KEYS for row in result["rows"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nothing.txt", "-o", "new"], "nothing.txt: no such file"),
        (["train", "text.txt", "--order", 0, "-o", "new"], "the order is 0"),
        (["train", "text.txt", "-o", "text.txt"], "would replace an input"),
        (["train", "text.txt", "-o", "text.txt/new"], "not a folder"),
        (["train", "text.txt", "-o", "new.asrlm.gz"], "cannot be compressed"),
        (["train", "text.txt", "--encoding", "klingon", "-o", "new"], "unknown encoding"),
        (["rescore", "h.jsonl", "--lm", "m.arpa", "-o", "new"], "asrlm tune"),
        (
            ["rescore", "h.jsonl", "--column-weight", "old=1", "-o", "new"],
            "unknown score column 'old'",
        ),
        (["rescore", "h.jsonl", "--word-bonus", "nan"], "NaN"),
        (["rescore", "h.jsonl", "--weights", "h.jsonl"], "h.jsonl, line 2: not valid JSON"),
        (["rescore", "h.jsonl", "--show", "u3", "-o", "new"], "no utterance 'u3'"),
        (
            ["rescore", "h.jsonl", "--ref", "text.txt", "-o", "new"],
            "text.txt: 1 lines for 2 utterances",
        ),
        (["compare", *SETS, "--out", "new"], "no model to compare"),
        (["compare", "--train", "text.txt", "--order", "2-4", *SETS], "not a whole number"),
        (["stats", "text.txt", "--ref", "ref.txt", "--plot", "new.svg"], "--ref is for hypotheses"),
        (["convert", "m.arpa", "-o", "new"], "which format"),
        (["train", "text.txt", "-o", "3"], "give --order 3"),
        (["train", "text.txt", "-o", "new", "--prune", "0", "0", "1"], "by commas"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_no_output(cli, arguments, message):
    before = sorted(Path().iterdir())
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(Path().iterdir()) == before


def test_sound_is_sent_to_decode(cli, write):
    write("clips/u1.flac", b"fLaC\xff\xfe")
    for path in ("clips", "clips/u1.flac"):
        assert "Run `asrlm decode`" in cli("tune", path, "--ref", "ref.txt", "--lm", "m.arpa").err


def test_a_copied_demo_recipe_says_where_its_data_is(cli):
    folder = cli("recipes", "demo/smoothing").err.partition("--data ")[2].strip()
    assert (Path(folder) / "train.txt.gz").exists()


@pytest.mark.parametrize("command", ["tune h.jsonl --ref ref.txt", "rescore h.jsonl --lm-weight 1"])
def test_an_output_may_not_replace_a_part_of_a_mixture(cli, write, command):
    write("mix.toml", "models = [{lm = 'm.arpa', weight = 1}]")
    assert "would replace an input" in cli(*command.split(), "--lm", "mix.toml", "-o", "m.arpa").err


def test_stats_reads_references_as_rescore_does(cli, write):
    write("plain.txt", "red fox\nowl\n")
    result = cli("stats", "h.jsonl", "--ref", "plain.txt", "--format", "jsonl,plain", "--json").json
    assert (result["first_pass_errors"], result["oracle_errors"]) == (3, 1)


def test_tune_and_rescore_take_emissions(cli, write):
    write("ref.txt", "a/1 red fox\n")
    assert cli("rescore", STORED / "emissions").out == "a/1 red fox\n"
    labels = write("labels.txt", "▁red\n▁fox\n*\n")
    tuning = ["tune", STORED / "emissions", "--ref", "ref.txt", "--labels", labels]
    assert "--blank" in cli(*tuning).err
    assert cli(*tuning, "--blank", "*", "--json").json["errors"] == 0


@pytest.mark.parametrize(("modules", "frozen"), [("", True), ("triton=sys", False)])
def test_the_exit_is_quick_unless_triton_would_report_leaks(modules, frozen):
    code = (
        f"import atexit, gc, sys; from asrlm.cli.main import main; sys.modules.update({modules});"
        "before = gc.get_freeze_count();"
        "atexit.register(lambda: print(gc.get_freeze_count() > before)); main(['--version'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2])
    assert printed.split()[-1].decode() == str(frozen)


def test_starting_imports_nothing_heavy():
    code = "import sys, asrlm.cli.main; print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", code], text=True, cwd=Path(__file__).parents[2]
    )
    assert not {"numpy", "numba", "scipy", "matplotlib"} & set(modules.split())

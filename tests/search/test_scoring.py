"""Tuning, oracles and minimum Bayes risk count errors as the report does."""

import math
import random
from itertools import product

import pytest

import asrlm
from tests.samples import jsonl, slf
from tests.search.ctc.tiny import LETTERS, frames

LN = math.log
WRITTEN = jsonl(("u1", "Red box.", -1), ("u1", "Red fox!", -2))


@pytest.mark.parametrize("command", ["tune", "rescore", "stats"])
def test_a_command_counts_by_the_options_and_signs_its_result(cli, write, command):
    given = [command, write("h.jsonl", WRITTEN), "--ref", write("r.txt", "u1 red fox\n")]
    assert cli(*given, "--json").json["oracle_wer"] == 0.5
    result = cli(*given, "--normalise", "punctuation", "--json")
    assert (result.json["first_pass_wer"], result.json["oracle_wer"]) == (0.5, 0)
    assert "|normalise:punctuation|" in result.json["signature"]
    assert "spelling differs" not in result.err
    assert "signature: asrlm:" in cli(*given, "--keep-case").out
    assert "signature" not in cli(*given).out


def test_decode_and_explain_count_by_them_too(write):
    result = asrlm.decode(frames("red fox"), labels=LETTERS, ref=["red fo"], error_unit="char")
    assert result.evaluation.wer == 1 / 5
    assert "|unit:char|" in result.evaluation.signature
    facts = asrlm.explain(write("h.jsonl", WRITTEN), ref={"u1": "red fox"}, normalise="all").facts
    assert {fact.name: fact.value for fact in facts}["first_pass_wer"] == 0.5


def test_a_recipe_takes_them_as_keys_and_its_cache_knows(cli, write, model_m):
    write("dev.jsonl", jsonl(("d", "Fox, red", -1), ("d", "Red fox uh", -1.5)))
    write("test.jsonl", jsonl(("t", "Fox, fox.", -1), ("t", "Red fox, uh.", -1.5)))
    write("dev.txt", "d red fox\n"), write("test.txt", "t uh red fox\n")
    recipe = f'[[models]]\nlm = "{model_m.name}"\n[conditions.c]\n'
    recipe += "".join(f'{s} = "{s}.jsonl"\n{s}_ref = "{s}.txt"\n' for s in ("dev", "test"))
    assert cli("run", write("r.toml", recipe), "--data", ".", "--json").json["rows"][0]["wer"] > 0
    write("r.toml", recipe + 'normalise = "punctuation"\nignore = ["uh"]\n')
    result = cli("run", "r.toml", "--data", ".", "--json").json
    [row] = result["rows"]
    assert (row["wer"], row["dev_wer"], row["reference_words"]) == (0, 0, 2)
    assert "|ignore:uh|" in result["signature"]


def test_tuning_minimises_the_errors_that_will_be_reported(write, model_m):
    """The model's choice has fewer word errors, and more character errors."""
    lists = write("h.jsonl", jsonl(("u1", "re dfo", -1), ("u1", "red fox", -2)))
    for unit, winner in (("word", "red fox"), ("char", "re dfo")):
        given = {"lm": model_m, "ref": {"u1": "red fo"}, "error_unit": unit}
        weights = asrlm.tune(lists, **given)
        assert asrlm.rescore(lists, weights=weights, **given).best["u1"].text == winner
    lists = write("h.jsonl", jsonl(("u1", "redfox owl", -1), ("u1", "red red", -2)))
    given = {"lm": model_m, "ref": {"u1": "red fox owl"}}
    weights = asrlm.tune(lists, merge_compounds=True, **given)
    assert asrlm.rescore(lists, weights=weights, **given).best["u1"].text == "redfox owl"


@pytest.mark.parametrize("mbr", [False, True])
def test_variants_of_one_candidate_add_up_and_exact_repeats_count_once(write, mbr):
    def winner(*texts, **options):
        scores = map(LN, (0.4, 0.29, 0.31))
        lists = jsonl(*(("u1", *pair) for pair in zip(texts, scores, strict=True)))
        return asrlm.rescore(write("h.jsonl", lists), mbr=mbr, **options).best["u1"].text

    assert winner("box", "fox", "fox.", normalise="punctuation") == "fox."
    assert winner("box", "fox", "fox.") == "box"
    assert winner("box", "fox", "Fox") == "Fox"
    assert winner("box", "fox", "Fox", keep_case=True) == "box"
    assert winner("box", "fox.", "fox.", normalise="punctuation") == "box"


def test_on_a_lattice_variants_vote_as_one_and_keep_their_writing(write):
    last = {"box": LN(0.4), "fox": LN(0.29), "fox.": LN(0.31)}
    lattice = write("u1.slf", slf({"The": 0}, {"Fox": 0}, {"the": 0}, last))
    assert asrlm.rescore(lattice, mbr=True).best["u1"].text == "The Fox the box"
    best = asrlm.rescore(lattice, mbr=True, normalise="punctuation").best["u1"]
    assert (best.text, best.score) == ("The Fox the fox.", pytest.approx(LN(0.31)))


@pytest.mark.parametrize("options", [{"error_unit": "char"}, {"normalise": "hyphens,punctuation"}])
def test_a_lattices_oracle_equals_trying_every_path(write, options):
    rng, words = random.Random(0), ["a", "ab", "b-a", "a-b-b", "ba,", ",", "b"]
    for _ in range(15):
        slots = [dict.fromkeys(rng.sample(words, 3), 0) for _ in range(3)]
        said = " ".join(["a", *rng.choices(words, k=2)])
        least = min(asrlm.wer([said], [" ".join(p)], **options).wer for p in product(*slots))
        found = asrlm.rescore(write("u1.slf", slf(*slots)), ref={"u1": said}, **options)
        assert found.evaluation.oracle_wer == least


def test_fillers_are_no_words_of_a_lattice_or_for_a_model(write, model_m):
    weights = asrlm.Weights(lm_weights=(1,), word_bonus=1, oov_penalty=-5)
    given = {"lm": model_m, "weights": weights, "ignore": "[noise]"}
    total = pytest.approx(-0.9 * LN(10) + 2, abs=1e-5)
    lattice = write("u1.slf", slf({"red": 0}, {"[NOISE]": 0}, {"fox": 0}))
    assert asrlm.rescore(lattice, **given).best["u1"] == asrlm.Choice("red fox", total)
    lists = write("h.jsonl", jsonl(("u1", "red [NOISE] fox", 0)))
    assert asrlm.rescore(lists, **given).best["u1"] == asrlm.Choice("red [NOISE] fox", total)

"""Weights follow their models."""

import json
import math

import numpy as np
import pytest

import asrlm
from asrlm import Weights
from asrlm.models.names import in_order_of, model_names
from tests.formats.lattices.samples import SLF
from tests.samples import LN_10, MODEL_M, jsonl

OTHER = MODEL_M.replace("red", "@").replace("fox", "red").replace("@", "fox")


@pytest.mark.parametrize(
    ("tuned", "given", "expected"),
    [
        ("a b", "b a", "a b"),
        ("a b", "d c", "d c"),
        ("", "b a", "b a"),
        ("a b c", "c e d", "e d c"),
        ("x/lm y/lm", "y/lm x/lm", "x/lm y/lm"),
        ("x/lm y/lm", "y/lm new", "new y/lm"),
        ("a.arpa b.arpa", "z/b.lm z/a.lm", "z/a.lm z/b.lm"),
        ("x/m.arpa y/m.arpa", "y/m.lm x/m.lm", "x/m.lm y/m.lm"),
    ],
)
def test_names_pair_first_and_the_rest_by_position(write, tuned, given, expected):
    models = {name: asrlm.load_model(write(name, MODEL_M)) for name in given.split()}
    weights = Weights(lm_weights=(1,) * len(models), lm_names=tuple(tuned.split()))
    assert in_order_of(weights, list(models.values())) == [models[n] for n in expected.split()]


def test_names_have_folders_only_where_needed(write):
    models = [asrlm.load_model(write(name, MODEL_M)) for name in ("p/x/lm", "p/y/lm", "p/x/a")]
    assert model_names(models) == ("x/lm", "y/lm", "a")


@pytest.mark.parametrize("change", [{"order": 1}, {"order": 2, "smoothing": "witten-bell"}])
def test_models_that_were_never_saved_are_told_apart(change):
    small, large = (asrlm.train_ngram(["red fox", "red owl"], **o) for o in (change, {"order": 2}))
    weights = asrlm.tune(
        [{"utterance": "u1", "text": "red", "scores": {"acoustic": 0}}],
        {"u1": "red"},
        lm=[small, large],
    )
    assert in_order_of(weights, [large, small]) == [small, large]


@pytest.fixture
def swapped(write):
    write("a.arpa", MODEL_M)
    write("b.arpa", OTHER)
    write("w.json", json.dumps({"lm_weights": [2, 0], "lm_names": ["a.arpa", "b.arpa"]}))
    write("h.jsonl", jsonl(("u1", "fox red", -10), ("u1", "red fox", -12)))
    write("u1.slf", SLF)
    write("ref.txt", "u1 red fox\n")
    return ["--lm", "b.arpa", "--lm", "a.arpa", "--weights", "w.json"]


@pytest.mark.parametrize("source", ["h.jsonl", "u1.slf"])
def test_every_command_finds_the_models(cli, swapped, source):
    red_fox = {"text": "red fox", "score": pytest.approx(-12 - 2 * 0.9 * LN_10)}
    assert cli("rescore", source, *swapped).out == "u1 red fox\n"
    assert cli("rescore", source, *swapped, "--json").json["best"]["u1"] == red_fox
    assert "weights give WER 0.00%" in cli("explain", source, *swapped, "--ref", "ref.txt").out
    cli("convert", source, *swapped, "-o", "out.slf")
    assert cli("rescore", "out.slf", "--json").json["best"]["u1"] == red_fox
    tuned = cli("tune", source, *swapped[:4], "--ref", "ref.txt", "--json").json
    assert tuned["weights"]["lm_names"] == ["b.arpa", "a.arpa"]


def test_decode_finds_them(cli, swapped):
    with np.errstate(divide="ignore"):
        frames = np.log([[0, 0.4, 0.6], [1, 0, 0], [0, 0.6, 0.4]])
    result = asrlm.decode(
        frames, labels=["<blank>", "▁red", "▁fox"], lm=["b.arpa", "a.arpa"], weights="w.json"
    )
    total = math.log(0.4 * 0.4) - 2 * 0.9 * LN_10
    assert result.best["1"] == asrlm.Choice("red fox", pytest.approx(total, abs=1e-4))

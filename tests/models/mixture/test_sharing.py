"""Mixtures that reach one model by very many routes."""

import math
import pickle

import pytest

import asrlm
from asrlm.models.loading import model_files
from asrlm.models.ngram.model import NgramModel
from tests.samples import LN_10, MODEL_WITH_ZERO, MODEL_WITHOUT_UNKNOWN


def mixture(*names):
    return "".join(f"[[models]]\nlm = '{name}'\nweight = {1 / len(names)}\n" for name in names)


def ladder(write, first, second, steps):
    """Each mixture names the two files before it."""
    names = [first, second]
    for step in range(steps):
        names.append(write(f"{step}.toml", mixture(names[-1].name, f"./{names[-2].name}")))
    return names[-1]


def test_each_part_is_listed_once(write, model_m):
    top = ladder(write, model_m, model_m, 40)
    assert len(model_files([top])) == 41


def test_a_ladder_of_mixtures_has_the_weights_of_its_recurrence(write, model_m):
    # x[n] = (x[n - 1] + x[n - 2]) / 2 tends to x[0] / 3 + 2 x[1] / 3, and Z has no `red fox`.
    model = asrlm.load_model(ladder(write, write("z.arpa", MODEL_WITH_ZERO), model_m, 60))
    expected = pytest.approx(-0.9 * LN_10 + math.log(2 / 3))
    assert asrlm.perplexity(["red fox"], model).log_probability == expected
    assert pickle.loads(pickle.dumps(model)).score(["red fox"])[0] == expected
    assert asrlm.predict("red fox", model).words[1].probability == pytest.approx(10**-0.3 * 2 / 3)
    assert len({model.advance(model.start(), word)[1] for word in ("red", "RED", "fox")}) == 2


def test_a_model_is_scored_once(write, model_m, monkeypatch):
    calls, score_tokens = [], NgramModel.score_tokens
    monkeypatch.setattr(NgramModel, "score_tokens", lambda *a: calls.append(a) or score_tokens(*a))
    asrlm.load_model(ladder(write, model_m, model_m, 25)).score(["red fox"])
    assert len(calls) == 1


def test_a_closed_vocabulary_is_opened_once(write):
    closed = write("closed.arpa", MODEL_WITHOUT_UNKNOWN)
    model = asrlm.load_model(ladder(write, closed, closed, 40)).opened()
    assert model.score(["red owl"]) == pytest.approx([-1.7 * LN_10])


def test_mixtures_past_the_limit_of_depth_are_refused(write, model_m):
    with pytest.raises(asrlm.AsrlmError, match="more than 64 deep"):
        asrlm.load_model(ladder(write, model_m, model_m, 65))

import math
import random
from pathlib import Path

import numpy as np
import pytest

import asrlm
from tests.samples import jsonl, slf
from tests.search.ctc.tiny import LETTERS, frames

AS_IT_IS = {"bias": 0.0, "posterior": 1.0}


def logit(chance, floor=1e-3):
    return math.log((chance + floor) / (1 - chance + floor))


def logistic(logit):
    return 1 / (1 + math.exp(-logit))


def chances(result):
    return [word.posterior for word in result.words["u1"]]


def as_they_are(*posteriors):
    return pytest.approx([logistic(logit(posterior)) for posterior in posteriors], abs=1e-6)


@pytest.fixture(params=["lists", "lattice", "emissions"])
def red_fox(request, write):
    """`red` is certain, and `fox` has 0.7 against `fod`."""
    fox, fod = math.log(0.7), math.log(0.3)
    if request.param == "lists":
        return asrlm.read_hypotheses(
            write("l.jsonl", jsonl(("u1", "red fox", fox), ("u1", "red fod", fod)))
        )
    if request.param == "lattice":
        return asrlm.read_hypotheses(write("l.slf", slf({"red": 0}, {"fox": fox, "fod": fod})))
    emissions = {"u1": frames("red fo", {"x": 0.7, "d": 0.3})}
    return asrlm.read_hypotheses(emissions, labels=LETTERS, frame_shift=0.02)


@pytest.mark.parametrize("mbr", [False, True])
def test_every_search_gives_a_words_posterior_under_the_models(red_fox, mbr):
    class Doubter:
        def score(self, sentences, contexts=None):
            return [math.log(0.1 if "fox" in sentence else 0.9) for sentence in sentences]

    weights = asrlm.Weights(lm_weights=(1.0,), calibration=AS_IT_IS)
    result = asrlm.rescore(red_fox, lm=Doubter(), weights=weights, times=True, mbr=mbr)
    assert [word.word for word in result.words["u1"]] == ["red", "fod"]
    assert chances(result) == as_they_are(1, 0.27 / (0.27 + 0.07))


def test_every_search_has_confidences_with_no_dev_set_and_with_hot_words(red_fox):
    for options in ({}, {"hot_words": ["owl"]}):
        red, fox = chances(asrlm.rescore(red_fox, times=True, **options))
        assert 0.3 < fox < 0.7 < 0.95 < red < 1


def test_tuning_calibrates_every_search(red_fox):
    """The same words are right against one reference and wrong against the other."""
    right, wrong = (asrlm.tune(red_fox, {"u1": text}) for text in ("red fox", "an owl"))
    sure, unsure = (chances(asrlm.rescore(red_fox, weights=w, times=True)) for w in (right, wrong))
    assert sure[0] > 0.95 > 0.5 > unsure[0]


def test_a_network_adds_its_own_probability_and_greedy_has_only_that():
    emissions = {"u1": frames("fo", {"x": 0.7, "d": 0.3})}
    given = {"labels": LETTERS, "frame_shift": 0.02, "times": True}
    weights = asrlm.Weights(calibration={"bias": 1.0, "posterior": 0.5, "network": 0.25})
    expected = logistic(1 + 0.5 * logit(0.7) + 0.25 * logit(0.7, 1e-4))
    assert chances(asrlm.decode(emissions, weights=weights, **given)) == pytest.approx([expected])
    greedy = logistic(0.9 + 0.55 * logit(0.7, 1e-4))
    assert chances(asrlm.decode(emissions, beam=1, **given)) == pytest.approx([greedy])


def test_calibration_finds_how_often_each_posterior_is_right(cli, write):
    """The scores always claim 0.9 for the second word. It is right 6 times in 10, and the first,
    which has no rival, 19 times in 20."""
    rng, hypotheses, said = random.Random(0), [], ""
    for number in range(2000):
        hypotheses += [(f"u{number}", "a b", math.log(0.9)), (f"u{number}", "a c", math.log(0.1))]
        said += f"u{number} {'ax'[number % 20 == 0]} {'bbbbbbcyyy'[rng.randrange(10)]}\n"
    lists, ref = write("l.jsonl", jsonl(*hypotheses)), write("ref.txt", said)
    cli("tune", lists, "--ref", ref, "-o", "w.json")
    assert "no word times" in cli("rescore", lists, "--weights", "w.json", "-o", "out.ctm").err
    found = [float(line.split()[-1]) for line in Path("out.ctm").read_text().splitlines()[:2]]
    assert found == pytest.approx([0.95, said.count("b") / 2000], abs=0.01)
    measured = cli("wer", ref, "out.ctm", "--json").json["confidence"]
    assert measured["ece"] < 0.01 < 0.1 < measured["nce"]


def test_rivals_that_differ_in_what_is_not_counted_agree(write):
    lists = [("u1", text, math.log(p)) for text, p in [("Fox.", 0.5), ("fox", 0.3), ("box", 0.2)]]
    given = {"weights": asrlm.Weights(calibration=AS_IT_IS), "times": True}
    path = write("l.jsonl", jsonl(*lists))
    assert chances(asrlm.rescore(path, **given)) == as_they_are(0.5)
    assert chances(asrlm.rescore(path, normalise="all", **given)) == as_they_are(0.8)


def test_convert_and_rescore_write_the_same_calibrated_ctm(cli, write):
    lattice = write("l.slf", slf({"red": 0}, {"fox": math.log(0.7), "box": math.log(0.3)}))
    asrlm.write_weights("w.json", asrlm.Weights(calibration={"bias": 1.0, "posterior": 0.5}))
    for command in ("convert", "rescore"):
        cli(command, lattice, "--weights", "w.json", "-o", f"{command}.ctm")
        last = Path(f"{command}.ctm").read_text().splitlines()[-1]
        assert last == f"u1 1 1.00 1.00 fox {logistic(1 + 0.5 * logit(0.7)):.4f}"


def test_a_respelled_word_keeps_its_time(write):
    lattice = write("l.slf", slf({"call": 0}, {"katherina": 0}))
    [_, name] = asrlm.rescore(lattice, hot_words=["katherine"], times=True).words["u1"]
    assert (name.word, name.start, name.end) == ("katherine", 1, 2)
    assert 0.1 < name.posterior < 0.9


def test_another_searchs_calibration_is_not_used(write, caplog):
    lists = write("l.jsonl", jsonl(("u1", "fox", 0), ("u1", "box", -1)))
    weights = asrlm.Weights(calibration={"bias": 9.0, "network": 1.0})
    found = chances(asrlm.rescore(lists, weights=weights, times=True))
    assert found == chances(asrlm.rescore(lists, times=True))
    assert "that of another search" in caplog.text


def test_an_impossible_or_empty_choice_has_words_all_the_same(write):
    class Veto:
        def score(self, sentences, contexts=None):
            return np.full(len(sentences), -np.inf)

    weights = asrlm.Weights(lm_weights=(1.0,))
    result = asrlm.rescore(write("l.slf", slf({"red": 0})), lm=Veto(), weights=weights, times=True)
    assert [word.word for word in result.words["u1"]] == ["red"]
    assert asrlm.rescore(write("l.jsonl", jsonl(("u1", "", 0))), times=True).words == {"u1": []}

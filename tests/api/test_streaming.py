import random

import pytest

import asrlm
from asrlm.search.lists.space import ListSpace
from tests.samples import jsonl

RESCORE = ["rescore", "h.jsonl", "--lm", "m.arpa", "--lm-weight", 1, "-o", "best.txt"]


@pytest.fixture
def hypotheses(model_m, monkeypatch):
    monkeypatch.setattr("asrlm.formats.nbest.batches.HYPOTHESES_PER_BATCH", 10)
    rng = random.Random(0)

    def text():
        return " ".join(rng.choices(["red", "fox", "owl"], k=rng.randint(0, 4)))

    return [(f"u{number // 4}", text(), rng.gauss(0, 2)) for number in range(160)]


@pytest.mark.parametrize(("scattered", "largest"), [(False, 12), (True, 160)])
def test_batches_give_what_the_whole_gives(cli, write, hypotheses, scattered, largest, monkeypatch):
    write("h.jsonl", jsonl(*(hypotheses[::2] + hypotheses[1::2] if scattered else hypotheses)))
    whole = asrlm.rescore("h.jsonl", lm="m.arpa", weights=asrlm.Weights(lm_weights=(1,)))
    sizes, with_models = [], ListSpace.with_models
    monkeypatch.setattr(
        ListSpace,
        "with_models",
        lambda space, models: sizes.append(len(space.lists.texts)) or with_models(space, models),
    )
    assert cli(*RESCORE).status == 0
    assert asrlm.read_transcripts("best.txt") == whole.transcripts
    assert max(sizes) == largest


def test_a_fault_in_the_last_batch_leaves_no_output(cli, write, hypotheses):
    write("h.jsonl", jsonl(*hypotheses[:-4], ("u39", "red", {"acoustic": 0, "other": 0})))
    status, out, err = cli(*RESCORE[:-2])
    assert (status, out) == (2, "")
    assert "line 157: the scores are" in err

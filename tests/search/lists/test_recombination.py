import math
import random
from itertools import product

import pytest

import asrlm

# Under a bonus of 3 a word, each of ranks 2 and 3 gains on rank 1: by 2 and by 1.
TWO_MENDS = [("u1", "a b", -10), ("u1", "x a b", -11), ("u1", "a b y", -12)]
BONUS = asrlm.Weights(word_bonus=3)


def records(hypotheses):
    return [{"utterance": u, "text": t, "scores": {"acoustic": s}} for u, t, s in hypotheses]


def test_two_mends_are_joined_and_shown_at_the_last_rank():
    result = asrlm.rescore(records(TWO_MENDS), weights=BONUS, recombine=True)
    assert result.best["u1"] == asrlm.Choice("x a b y", -10 - 1 - 2 + 4 * 3)
    first = result.ranking("u1")[0]
    assert (first.rank, first.chosen) == (4, True)
    assert first.terms == {"acoustic": -13, "words": 4, "oovs": 0}
    assert asrlm.rescore(records(TWO_MENDS), weights=BONUS).best["u1"].text == "x a b"


@pytest.mark.parametrize("seed", range(5))
def test_additive_scores_give_the_best_of_all_combinations(seed):
    rng = random.Random(seed)
    hypotheses, expected = [], {}
    for utterance in map("u{}".format, range(20)):
        slots = [
            [(f"w{slot}{variant} " * rng.randrange(3), rng.gauss(0, 1)) for variant in "abc"]
            for slot in range(rng.randint(1, 4))
        ]
        slots = [list(dict(slot).items()) for slot in slots]
        everything = [
            (
                " ".join("and so on ".join(text for text, _ in choice).split()),
                sum(score for _, score in choice),
                sum(variant != slot[0] for variant, slot in zip(choice, slots, strict=True)),
            )
            for choice in product(*slots)
        ]
        hypotheses += [(utterance, text, score) for text, score, mends in everything if mends < 2]
        expected[utterance] = max((s + 0.5 * len(text.split()), text) for text, s, _ in everything)
    weights = asrlm.Weights(word_bonus=0.5)
    best = asrlm.rescore(records(hypotheses), weights=weights, recombine=True).best
    for utterance, (total, text) in expected.items():
        assert (best[utterance].text, best[utterance].score) == (text, pytest.approx(total))


def test_a_repeated_text_counts_at_its_first_rank():
    lists = records([*TWO_MENDS, ("u1", "x a b", -20)])
    best = asrlm.rescore(lists, weights=BONUS, recombine=True).best["u1"]
    assert best == asrlm.Choice("x a b y", -10 - 1 - 2 + 4 * 3)


def test_a_listed_text_keeps_its_own_score():
    """The fit credits both mends, but the list knows that together they are worse."""
    lists = records([*TWO_MENDS, ("u1", "x a b y", -14.5)])
    result = asrlm.rescore(lists, weights=BONUS, recombine=True)
    assert result.best["u1"] == asrlm.Choice("x a b", -11 + 3 * 3)
    assert len(result.ranking("u1")) == 4


@pytest.mark.parametrize(
    ("hypotheses", "winner"),
    [
        ([("u1", "", -1)], ""),
        ([("u1", "", -1), ("u1", "a", -2)], "a"),
        ([("u1", "a b", -1), ("u1", "x a b", -4), ("u1", "a b y", -4)], "a b"),
        ([*TWO_MENDS, ("u1", "z a b", -math.inf)], "x a b"),
        ([("u1", "x a", -math.inf), ("u1", "y a", -1)], "y a"),
    ],
    ids=["empty", "no shared word", "tie", "impossible", "impossible rank 1"],
)
def test_lists_with_nothing_to_join_keep_their_winner(hypotheses, winner):
    result = asrlm.rescore(records(hypotheses), weights=BONUS, recombine=True)
    assert result.best["u1"].text == winner
    assert len(result.ranking("u1")) == len(hypotheses)


def test_a_models_score_of_the_new_text_is_estimated_from_the_others(model_m):
    texts = ["fox red red fox red", "red red red fox red", "fox red red fox fox"]
    weights = asrlm.Weights(lm_weights=(1,))
    lists = records(("u1", text, 0) for text in texts)
    best = asrlm.rescore(lists, lm=model_m, weights=weights, recombine=True).best["u1"]
    # The two mends share no n-gram, so the estimate is exact.
    assert best.text == "red red red fox fox"
    assert best.score == pytest.approx(asrlm.load_model(model_m).score([best.text])[0])


def test_the_far_end_of_a_long_list_gives_no_parts():
    """There, texts share no word with the top, and would leave one slot with nothing to join."""
    near = [("u1", f"a b near{rank}", -50) for rank in range(97)]
    far = [("u1", f"far{rank}", -60) for rank in range(20_000)]
    result = asrlm.rescore(records(TWO_MENDS + near + far), weights=BONUS, recombine=True)
    assert result.best["u1"].text == "x a b y"

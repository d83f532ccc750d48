import math
import re
import signal
import threading
from contextlib import nullcontext
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

import asrlm
from asrlm.core.progress import showing_progress
from asrlm.formats.emissions import open_emissions
from asrlm.search.ctc.hypotheses import HYPOTHESIS, prune
from asrlm.search.ctc.space import EmissionSpace
from asrlm.search.features.spelling import letter_model
from tests.samples import LN_10, MODEL_WITH_ZERO, MODEL_WITHOUT_UNKNOWN
from tests.search.ctc.tiny import (
    LETTERS,
    UNBOUNDED,
    Plain,
    all_texts,
    best,
    frames,
    paths_by_text,
    random_frames,
    spell,
    summed_scores,
    weights,
)

ALPHABETS = {
    "letters": (["<pad>", "|", "a", "b"], ["", " ", "a", "b"]),
    "blank in the middle": (["a", " ", "<blank>", "b"], ["a", " ", "", "b"]),
    "pieces": (["\u2581a", "b", "\u2581ab", "<blk>"], [" a", "b", " ab", ""]),
    "word pieces": (["[PAD]", "a", "##b", "ab"], ["", " a", "b", " ab"]),
    "a tag": (["<pad>", "</s>", "|", "A"], ["", "", " ", "A"]),
}
seeds, lengths = st.integers(0, 10**6), st.integers(1, 5)


@pytest.fixture(scope="module")
def trigram():
    return asrlm.train_ngram(["a b ab", "b a a", "ab ba b", "aab a", "b"], smoothing="witten-bell")


@given(seeds, lengths, st.sampled_from(list(ALPHABETS)))
def test_an_unbounded_beam_sums_over_all_alignments(seed, length, alphabet):
    labels, spellings = ALPHABETS[alphabet]
    scores = random_frames(seed, length, 4, spread=6)
    assert all_texts(scores, labels) == pytest.approx(summed_scores(scores, spellings), abs=1e-4)


@pytest.mark.parametrize("labels", [["<pad>", "a", "b"], ["a", "|", "<pad>"]])
def test_scores_equal_the_ctc_loss_of_torch(labels):
    """With a separator, `a`, `a|` and `|a` are one text, so their probabilities add."""
    torch = pytest.importorskip("torch")
    scores, blank, expected = random_frames(1, 7, 3), labels.index("<pad>"), {}
    for size in range(8):
        for target in product(set(range(3)) - {blank}, repeat=size):
            loss = torch.nn.functional.ctc_loss(
                torch.tensor(scores), torch.tensor(target, dtype=int), [7], [size], blank, "sum"
            )
            text = " ".join("".join(labels[label] for label in target).replace("|", " ").split())
            if loss < math.inf:
                expected.setdefault(text, []).append(-float(loss))
    expected = {text: logsumexp(parts) for text, parts in expected.items()}
    assert all_texts(scores, labels) == pytest.approx(expected, abs=1e-4)


@given(seeds, lengths, st.sampled_from(["letters", "pieces"]), st.booleans(), st.floats(-1, 3))
def test_the_winner_has_the_highest_total_of_all_texts(
    trigram, seed, length, alphabet, is_plain, weight
):
    labels, spellings = ALPHABETS[alphabet]
    scores = random_frames(seed, length, 4)
    acoustic = summed_scores(scores, spellings)
    totals = {
        text: acoustic[text]
        + weight * language
        + sum(0.7 - 2 * (word not in trigram.vocabulary) for word in text.split())
        for text, language in zip(acoustic, trigram.score(list(acoustic)), strict=True)
    }
    chosen = weights(weight, word_bonus=0.7, oov_penalty=-2)
    lm = Plain(trigram) if is_plain else trigram
    winner = best(scores, labels, lm=lm, weights=chosen, beam=UNBOUNDED)
    assert winner.score == pytest.approx(max(totals.values()), abs=1e-4)
    assert winner.score == pytest.approx(totals[winner.text], abs=1e-4)


@given(seeds, st.integers(1, 30))
def test_weight_zero_is_no_model_even_in_a_narrow_beam(trigram, seed, beam):
    labels, scores = ALPHABETS["letters"][0], random_frames(seed, 40, 4)
    with_model = best(scores, labels, lm=trigram, weights=weights(0), beam=beam)
    assert with_model == best(scores, labels, beam=beam)


@given(seeds)
def test_a_beam_of_one_is_greedy(seed):
    (labels, spellings), scores = ALPHABETS["letters"], random_frames(seed, 30, 4)
    winner = best(scores, labels, beam=1)
    assert winner.text == spell(scores.argmax(axis=1), spellings)
    assert winner.score == pytest.approx(scores.max(axis=1).sum(), abs=1e-4)


def test_c3_the_beam_sums_paths_and_greedy_does_not():
    scores = np.log([[0.6, 0.4]] * 2)
    assert best(scores, ["_", "a"], beam=1).text == ""
    winner = best(scores, ["_", "a"])
    assert (winner.text, winner.score) == ("a", pytest.approx(math.log(0.64)))


@pytest.mark.parametrize("spoken", ["RED FOX", "RED FOX ", " RED _ FOX"])
def test_c4_case_folds_and_the_last_word_counts_once(model_m, spoken):
    labels = [label.upper() for label in LETTERS]
    result = asrlm.decode(
        frames(spoken, labels=labels), labels=labels, lm=model_m, weights=weights(1)
    )
    assert result.best["1"].text == "RED FOX"
    assert result.best["1"].score == pytest.approx(-2.0723, abs=1e-4)
    assert result.lists.columns["old_lm"] == pytest.approx([-2.0723], abs=1e-4)


def test_c5_the_model_parts_two_words(model_m):
    scores = frames("red", {"_": 0.6, " ": 0.4}, "fox")
    lists = asrlm.decode(scores, labels=LETTERS, lm=model_m, weights=weights(1), nbest=5).lists
    assert list(lists.texts) == ["red fox", "redfox"]
    assert sum(lists.columns.values()) == pytest.approx([-2.9886, -4.8857], abs=1e-4)
    assert best(scores, lm=model_m, weights=weights(0)).text == best(scores).text == "redfox"


def test_c6_columns_and_labels_must_agree():
    with pytest.raises(asrlm.AsrlmError, match="5 columns, but there are 4 labels"):
        best(random_frames(0, 3, 5), ["_", " ", "a", "b"])


def test_the_look_ahead_keeps_a_half_spelled_word_in_a_beam_of_one(model_m):
    """`w` sounds likelier than `f`, but begins no word."""
    scores = frames("red ", {"w": 0.6, "f": 0.4}, "ox")
    assert best(scores, lm=model_m, weights=weights(1), beam=1).text == "red fox"


def test_the_search_reads_words_as_the_vocabulary_does():
    lm = asrlm.train_ngram(["caf\u00e9 stra\u00dfe"] * 3, order=2)
    labels = ["_", " ", *"CAFESTR", "\u0301", "\u00df"]
    scores = frames(
        "CAFE", {"_": 0.6, "\u0301": 0.4}, " STRA", {"T": 0.6, "\u00df": 0.4}, "E", labels=labels
    )
    assert best(scores, labels, lm=lm, weights=weights(1)).text == "CAFE\u0301 STRA\u00dfE"


def test_byte_pieces_join_into_a_letter():
    labels = ["<blank>", "\u2581caf", "<0xC3>", "<0xA9>"]
    assert best(np.eye(4)[1:] * 30, labels).text == "caf\u00e9"


def test_a_model_with_no_unknown_word_still_allows_one(write):
    lm = write("closed.arpa", MODEL_WITHOUT_UNKNOWN)
    winner = best(frames("red owl"), lm=lm, weights=weights(1))
    assert (winner.text, winner.score) == ("red owl", pytest.approx(-1.7 * LN_10))


def test_when_every_text_is_impossible_the_greedy_one_stands(write):
    winner = best(frames("red fox"), lm=write("z.arpa", MODEL_WITH_ZERO), weights=weights(1))
    assert (winner.text, winner.score) == ("red fox", -math.inf)


def test_a_grammar_overrules_what_was_heard_far_more_clearly(write):
    grammar = write("g.cfg", "S -> 'red' 'fox' | 'owl' 'red'\n")
    scores = frames("red ", *({a: 1, b: 1e-7} for a, b in zip("owl", "fox", strict=True)))
    assert best(scores).text == "red owl"
    assert best(scores, lm=grammar, weights=weights(1)).text == "red fox"


def test_a_model_of_whole_sentences_rescores_what_the_search_finds(model_m):
    class Fussy:
        def score(self, sentences, contexts=None):
            return [-5.0 * len(sentence.split()) for sentence in sentences]

    scores = frames("red", {"_": 0.4, " ": 0.6}, "fox")
    both = asrlm.Weights(lm_weights=(1, 1))
    result = asrlm.decode(
        scores, labels=LETTERS, lm=[model_m, Fussy()], weights=both, times=True, frame_shift=0.02
    )
    assert [word.word for word in result.words["1"]] == ["redfox"]
    assert result.best["1"].score == pytest.approx(math.log(0.4) - 1.9 * LN_10 - 5)
    assert list(result.lists.columns) == ["acoustic", "old_lm", "old_lm2"]
    assert best(scores, lm=Fussy(), weights=weights(1)).text == "redfox"


def test_an_error_in_a_users_model_reaches_the_user(trigram):
    model = Plain(trigram)
    model.finish = lambda state: 1 / 0
    with pytest.raises(ZeroDivisionError):
        best(frames("red"), lm=model, weights=weights(1))


@given(seeds, lengths)
def test_word_times_are_those_of_the_winners_likeliest_path(seed, length):
    (labels, spellings), scores = ALPHABETS["letters"], random_frames(seed, length, 4)
    result = asrlm.decode(scores, labels=labels, beam=UNBOUNDED, times=True, frame_shift=0.5)
    paths = paths_by_text(scores, spellings)[result.best["1"].text]
    letters = "".join("_ ab"[label] for label in max(paths, key=paths.get))
    spans = [
        (word.start() / 2, word.end() / 2) for word in re.finditer("[ab]([ab_]*[ab])?", letters)
    ]
    assert [(word.start, word.end) for word in result.words["1"]] == spans


def test_a_words_probability_is_the_product_of_each_labels_peak():
    scores = frames({"r": 0.8, "_": 0.2}, {"r": 0.9, "_": 0.1}, {"e": 0.7, "o": 0.3}, "d fox")
    given = {"times": True, "weights": asrlm.Weights(calibration={"network": 1.0})}
    words = asrlm.decode(scores, labels=LETTERS, frame_shift=0.02, **given).words["1"]
    assert [word.posterior for word in words] == pytest.approx([0.63, 1], abs=2e-4)


@pytest.mark.parametrize("scores", [frames("____"), np.empty((0, len(LETTERS)))])
def test_blanks_or_no_frames_give_an_empty_text(model_m, scores):
    result = asrlm.decode(
        scores, labels=LETTERS, lm=model_m, weights=weights(1), times=True, frame_shift=0.02
    )
    assert (result.best["1"].text, result.words) == ("", {"1": []})
    assert result.best["1"].score == pytest.approx(-0.9 * LN_10)


@given(st.lists(st.integers(-9, 0), min_size=1, max_size=40), st.integers(1, 40))
def test_pruning_keeps_the_best_even_among_ties(totals, size):
    beam = np.zeros(len(totals), HYPOTHESIS)
    beam["acoustic"], beam["future"] = totals, range(len(totals))
    kept = beam[: prune(beam, size, 5.5)]["acoustic"]
    assert sorted(kept) == [t for t in sorted(totals)[-size:] if t > max(totals) - 5.5]


def test_old_doubts_do_not_crowd_out_new_ones(model_m):
    """Twelve near ties make 4,096 texts, each ahead of the `f` that the model will prefer."""
    doubts = [part for _ in range(12) for part in ("o", {"w": 0.5, "l": 0.5}, " red ")]
    scores = frames(*doubts, {"f": 0.4, "r": 0.6}, {"o": 0.5, "e": 0.5}, {"x": 0.5, "d": 0.5})
    assert best(scores, lm=model_m, weights=weights(1), beam=8).text.endswith("red fox")


@given(seeds, st.integers(1, 4), st.booleans())
def test_the_spelling_of_unknown_words_counts_inside_the_search(trigram, seed, length, is_plain):
    (labels, spellings), scores = ALPHABETS["letters"], random_frames(seed, length, 4)
    letters, acoustic = letter_model(trigram.vocabulary), summed_scores(scores, spellings)

    def total(text):
        unknown = [word for word in text.split() if word not in trigram.vocabulary]
        spelling = sum(letters.score([" ".join(map(str, word.encode())) for word in unknown]))
        return acoustic[text] + 0.5 * trigram.score([text])[0] + 3 * len(unknown) + 0.8 * spelling

    chosen = weights(0.5, oov_penalty=3, column_weights={"spelling": 0.8})
    lm = Plain(trigram) if is_plain else trigram
    winner = best(scores, labels, lm=lm, weights=chosen, beam=UNBOUNDED)
    assert winner.score == pytest.approx(max(map(total, acoustic)), abs=1e-4)


@given(seeds, lengths, st.booleans())
def test_a_second_model_is_subtracted_inside_the_search(trigram, seed, length, is_plain):
    """Only the winner is kept, so no rescoring could find it afterwards."""
    (labels, spellings), scores = ALPHABETS["letters"], random_frames(seed, length, 4)
    unigram, acoustic = asrlm.train_ngram(["a a ba bb"], order=1), summed_scores(scores, spellings)
    texts = list(acoustic)
    totals = [*acoustic.values()] + 1.5 * trigram.score(texts) - 0.7 * unigram.score(texts)
    space = EmissionSpace(open_emissions(scores, labels), beam=UNBOUNDED)
    search = space.with_models([trigram, Plain(unigram) if is_plain else unigram])
    found = search.candidates(both := asrlm.Weights(lm_weights=(1.5, -0.7)), 1)
    assert found.totals(both) == pytest.approx([totals.max()], abs=1e-4)


def test_a_long_search_resumes_where_it_paused_and_shows_its_progress():
    labels, scores, shown = ["_", " ", *"abcdefghijklmnopqrstuvwxyz"], random_frames(0, 900, 28), []
    with showing_progress(lambda task, total: nullcontext(shown.append)):
        winner = best(scores, labels, beam=400)
    assert len(shown) > 1
    assert sum(shown) == pytest.approx(1)
    assert winner.score > scores.max(axis=1).sum()

    certain = np.random.default_rng(0).integers(0, 28, 200_000)
    spellings = ["", *labels[1:]]
    assert best(np.eye(28)[certain] * 30, labels).text == spell(certain, spellings)


@pytest.mark.parametrize("recordings", [1, 3])
def test_ctrl_c_stops_the_search_within_a_recording(recordings, monkeypatch, request):
    monkeypatch.setenv("ASRLM_JOBS", "2")
    scores, stretches = random_frames(0, 100_000, len(LETTERS), spread=0.5), []
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def interrupt_soon(share):
        stretches.append(share)
        if sum(stretches) > 0.1:
            raise TimeoutError
        if len(stretches) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def display(task, total):
        return nullcontext(interrupt_soon if task == "Searching" else lambda amount: None)

    with showing_progress(display), pytest.raises(KeyboardInterrupt):
        asrlm.decode({f"u{n}": scores for n in range(recordings)}, labels=LETTERS, beam=1000)
    assert sum(stretches) < 0.1


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_word_with_no_unigram_probability_is_found_where_its_history_allows_it(order):
    model = asrlm.train_ngram(["a b", "a b", "b"], order=order, smoothing="mle")
    frames = np.array([[0, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0.4, 0.6]])
    labels, weights = ["<blank>", "|", "a", "b", "c"], asrlm.Weights(lm_weights=(0.1,))
    [choice] = asrlm.decode(frames, labels=labels, lm=model, weights=weights).best.values()
    assert choice.text == "a b"

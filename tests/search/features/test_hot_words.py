"""Hot words in every search, against counting by hand."""

import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.search.features.base import Feature
from asrlm.search.features.hot_words import ContextualBiasing
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.space import LatticeSpace
from tests.samples import jsonl
from tests.search.ctc.tiny import LETTERS, UNBOUNDED, best, frames, random_frames, summed_scores
from tests.search.lattices.brute_force import all_paths, random_lattice, total

LABELS, SPELLINGS = ["<pad>", "|", "a", "b"], ["", " ", "a", "b"]
texts = st.lists(st.sampled_from(["a", "b", "ab", "c", "A"]), max_size=8).map(" ".join)
lists_of_phrases = st.dictionaries(
    st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=4).map(" ".join),
    st.sampled_from([1, 0.3, 2.5, -1]),
    min_size=1,
    max_size=5,
)


class PhraseReader:
    """The plain way: a state is the beginnings of phrases that the text ends in."""

    start, comparable = (b"",), staticmethod(str.lower)

    def __init__(self, factors):
        self._factors = {f"{' '.join(words)} ".encode(): f for words, f in factors.items()}

    def advance(self, state, byte):
        grown = [beginning + bytes([byte]) for beginning in state]
        alive = tuple(b for b in grown if any(phrase.startswith(b) for phrase in self._factors))
        return sum(self._factors.get(end, 0.0) for end in grown), alive + (b"",) * (byte == 32)

    def finish(self, state):
        return 0.0

    def look_ahead(self, state):
        return 0.0


# A feature may also offer only a reader, or only whole texts.
COMPILED = {"fuse": ContextualBiasing.fuse}
WHOLE_TEXTS = {"fuse": Feature.fuse, "automaton": Feature.automaton}
PLAIN = WHOLE_TEXTS | {"reader": lambda self, u: PhraseReader(self._hot_words.of(u).factors)}


def count(factors, text):
    words = text.lower().split()
    return sum(
        factor
        for phrase, factor in factors.items()
        for start in range(len(words))
        if words[start : start + len(phrase.split())] == phrase.split()
    )


def hot(factors, bonus, **others):
    columns = {"hot_words": bonus, **others.pop("columns", {})}
    return {"hot_words": factors, "weights": asrlm.Weights(column_weights=columns, **others)}


def records(*rows):
    return [{"utterance": u, "text": text, "scores": {"acoustic": s}} for u, text, s in rows]


@given(lists_of_phrases, texts)
def test_a_list_counts_every_completed_phrase(factors, text):
    result = asrlm.rescore(records(("u", text, -1)), **hot(factors, 2))
    assert result.best["u"].score == pytest.approx(2 * count(factors, text) - 1)


@given(lists_of_phrases, st.integers(0, 999), st.sampled_from([COMPILED, PLAIN]), st.floats(-2, 4))
def test_the_ctc_search_finds_the_highest_total(factors, seed, form, bonus):
    scores = random_frames(seed, 5, 4)
    totals = [a + bonus * count(factors, t) for t, a in summed_scores(scores, SPELLINGS).items()]
    with patch.multiple(ContextualBiasing, **form):
        winner = best(scores, LABELS, **hot(factors, bonus), beam=UNBOUNDED)
    assert winner.score == pytest.approx(max(totals), abs=1e-3)


@given(
    lists_of_phrases,
    st.integers(0, 999),
    st.sampled_from([COMPILED, PLAIN, WHOLE_TEXTS]),
    st.floats(-2, 4),
)
def test_the_lattice_search_finds_the_highest_total(factors, seed, form, bonus):
    lattice = random_lattice(seed)
    highest = max(
        total(path, lattice.columns["acoustic"]) + bonus * count(factors, path.text)
        for path in all_paths(lattice)
    )
    space = LatticeSpace(LatticeSet([lattice], None, again=None), SourceOptions())
    with patch.multiple(ContextualBiasing, **form):
        result = asrlm.rescore(space, **hot(factors, bonus))
    assert next(iter(result.best.values())).score == pytest.approx(highest, abs=1e-3)


def test_a_long_phrase_that_fails_does_not_hide_a_short_one():
    lists = records(("u", "a x c d f", -1), ("u", "a b c d f", -2))
    result = asrlm.rescore(lists, **hot(["b c", "a b c d e"], 2))
    assert (result.best["u"].text, result.best["u"].score) == ("a b c d f", 0)


@pytest.mark.parametrize("bonus", [5, 50])
def test_the_promise_of_a_phrase_that_does_not_come_is_paid_back(bonus):
    labels = ["_", " ", *"carts"]
    scores = frames("ca", {"t": 0.6, "r": 0.4}, labels=labels)
    assert best(scores, labels, **hot(["carts"], bonus), beam=2).text == "cat"
    lists = asrlm.decode(scores, labels=labels, **hot(["carts"], bonus), nbest=2).lists
    assert list(lists.texts) == ["cat", "car"]
    totals = lists.columns["acoustic"] + bonus * lists.columns["hot_words"]
    assert totals == pytest.approx(np.log([0.6, 0.4]))


@pytest.mark.parametrize("beam", [1, 2, 100])
@pytest.mark.parametrize(
    ("labels", "phrase"),
    [(["_", " ", "x", "q"], "q"), (["<blank>", "▁the", "▁x", "▁quiz"], "the quiz")],
)
def test_pruning_comes_after_the_bonus(labels, phrase, beam):
    scores = frames({labels[1]: 1}, {labels[2]: 0.9999, labels[3]: 0.0001}, labels=labels)
    winner = best(scores, labels, **hot([phrase], 10), beam=beam)
    assert (winner.text, winner.score) == (phrase, pytest.approx(10 + math.log(0.0001)))


def test_the_promise_keeps_a_phrase_in_a_beam_of_one_beside_a_model(model_m):
    scores = frames({"r": 0.9, "o": 0.1}, {"e": 0.9, "w": 0.1}, {"d": 0.9, "l": 0.1}, " fox")
    winner = best(scores, lm=model_m, **hot(["OWL fox"], 30, lm_weights=(0.5,)), beam=1)
    assert winner.text == "owl fox"


PENALTIES = {"lm_weights": (0.1,), "oov_penalty": -40}


@pytest.mark.parametrize("beam", [1, 100])
def test_a_beam_does_not_punish_a_listed_word_for_being_unknown(model_m, beam):
    scores = frames("r", {"o": 0.9, "e": 0.1}, {"l": 0.9, "d": 0.1}, {"e": 0.9, " ": 0.1}, "x")
    options = hot(["Rolex"], 1, **PENALTIES, columns={"spelling": 5})
    winner = best(scores, lm=model_m, **options, beam=beam)
    expected = 3 * math.log(0.9) + 0.1 * asrlm.load_model(model_m).score(["rolex"])[0] + 1
    assert (winner.text, winner.score) == ("rolex", pytest.approx(expected, abs=1e-4))


@pytest.mark.parametrize("kind", ["lists", "lattices"])
@pytest.mark.parametrize(("bonus", "text"), [(1, "rolex"), (0, "red")])
def test_nor_do_lists_and_lattices_while_there_is_a_bonus(model_m, kind, bonus, text):
    space = asrlm.read_hypotheses(records(("u", "rolex", -1), ("u", "red", -9), ("u", "oxo", 0)))
    space = space.as_lattices(None) if kind == "lattices" else space
    winner = asrlm.rescore(space, lm=model_m, **hot(["Rolex"], bonus, **PENALTIES)).best["u"]
    [language] = asrlm.load_model(model_m).score([text])
    expected = {"rolex": -1, "red": -9}[text] + 0.1 * language + bonus
    assert (winner.text, winner.score) == (text, pytest.approx(expected, abs=1e-4))


@given(st.integers(0, 999), st.integers(1, 9))
def test_weight_zero_is_no_list_even_in_a_narrow_beam(model_m, seed, beam):
    scores, others = random_frames(seed, 30, len(LETTERS)), {"lm_weights": (1,), "oov_penalty": -2}
    without = best(scores, lm=model_m, weights=asrlm.Weights(**others), beam=beam)
    assert best(scores, lm=model_m, **hot([*"redfoxwl", "o x"], 0, **others), beam=beam) == without


def test_each_utterance_has_its_own_phrases_its_recordings_and_those_for_all():
    lists = [
        {"phrases": ["a"]},
        {"recording": "talk", "phrases": {"b": 10}},
        {"utterance": "talk-2", "phrases": {"c": 100, "A": 2}},
        {"utterance": "absent", "phrases": ["d"]},
    ]
    ids = ["talk-1", "talk-2", "talk_0010_0250", "talker-1"]
    result = asrlm.rescore(records(*((u, "a b c d", 0) for u in ids)), **hot(lists, 1))
    assert [result.best[u].score for u in ids] == [11, 112, 11, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("c++ at&t", 2), ('"C++," (AT&T).', 2), ("c cc at t att", 0), ("a.c abc", 1)],
)
def test_phrases_are_plain_text_whatever_the_punctuation_around_them(text, expected):
    result = asrlm.rescore(records(("u", text, 0)), **hot(["C++", "AT&T", "a.c"], 1))
    assert result.best["u"].score == expected


@pytest.mark.parametrize("kind", ["lists", "lattices", "emissions"])
def test_in_a_script_with_no_spaces_a_phrase_may_start_anywhere(kind):
    labels, options = ["_", *"我在北背京"], hot(["北京"], 10)
    if kind == "emissions":
        scores = frames("我在", {"背": 0.9999, "北": 0.0001}, "京", labels=labels)
        winner = best(scores, labels, **options, beam=2)
    else:
        lists = records(("1", "我在背京", 0), ("1", "我在北京", math.log(1e-4)))
        space = asrlm.read_hypotheses(lists)
        space = space.as_lattices(None) if kind == "lattices" else space
        winner = asrlm.rescore(space, **options).best["1"]
    assert (winner.text, winner.score) == ("我在北京", pytest.approx(10 + math.log(1e-4), abs=1e-4))


def test_weights_for_hot_words_ask_for_their_list():
    with pytest.raises(asrlm.AsrlmError, match="give their list with --hot-words"):
        asrlm.rescore(records(("u", "a", 0)), weights=hot([], 1)["weights"])


def test_a_phrase_that_the_labels_cannot_spell_is_named(caplog):
    assert best(frames("red"), hot_words=["Fox", "fox 12", "rød"]).text == "red"
    assert "cannot spell the hot word(s) 'fox 12', 'rød';" in caplog.text


def test_the_default_bonus_needs_no_model_and_no_weights():
    scores = frames({"r": 0.99, "f": 0.01}, "ed")
    assert (best(scores).text, best(scores, hot_words=["fed"]).text) == ("red", "fed")


def test_the_weight_is_tuned_like_any_other(write):
    ids = [f"u{number}" for number in range(30)]
    rows = [(u, *row) for u in ids for row in [("red ant", -1), ("red fox", -1 - 5 * math.pi)]]
    lists, references = write("h.jsonl", jsonl(*rows)), dict.fromkeys(ids, "red fox")
    weights = asrlm.tune(lists, references, hot_words=["fox"])
    assert weights.column_weights["hot_words"] > 5 * math.pi

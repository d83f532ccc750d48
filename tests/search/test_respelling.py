"""What hot words do outside a search: respelling, and the list's letter case."""

import random

import pytest

import asrlm
from asrlm.text.sounds import sound_of
from tests.search.ctc.tiny import best, frames

NAMES = ["Kaldi", "PocketSphinx", "New York Times", "gate 12"]


def mended(text, hot_words=NAMES, **options):
    return asrlm.rescore({"u": text}, hot_words=hot_words, **options).best["u"].text


def records(*rows):
    return [{"utterance": "u", "text": text, "scores": {"acoustic": s}} for text, s in rows]


@pytest.mark.parametrize(
    ("one", "other"),
    [("kaldi", "call dee"), ("night", "knite"), ("phoebe", "feeb"), ("zoë", "zoey")],
)
def test_spellings_of_one_sound(one, other):
    assert sound_of(one) == sound_of(other) != sound_of("sphinx")


def test_other_scripts_keep_their_letters():
    assert sound_of("москва") == "москва"


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("we use caldi and pocket sfinks", "we use kaldi and pocketsphinx"),
        ("WE USE CALDI <unk>", "WE USE KALDI <unk>"),
        ('We use "caldi," not pocket sphinx.', 'We use "Kaldi," not PocketSphinx.'),
        ("In the new york tymes, KALDI.", "In the New York Times, Kaldi."),
    ],
)
def test_a_transcript_is_respelled_with_no_model_and_no_weights(heard, expected):
    assert mended(heard) == expected


@pytest.mark.parametrize(
    "heard", ["it is cold", "at gate 13", "kaldi's recipes", "In my pocket. Sphinx next", ""]
)
def test_other_words_numbers_possessives_and_sentence_ends_stay(heard):
    assert mended(heard) == heard


def test_a_possessive_is_not_replaced_together_with_its_neighbour():
    assert mended("a pocketsphinx's log") == "a pocketsphinx's log"


def test_with_no_model_no_word_is_only_inflected():
    assert mended("an investment", ["Fidelity Investments", "Investments"]) == "an investment"


def test_one_listed_phrase_is_not_respelled_as_another():
    assert mended("kristopher", {"Christopher": 3, "Kristopher": 1}) == "kristopher"


def test_a_factor_moves_the_threshold():
    texts = [mended("coldy", {"Kaldi": factor}) for factor in (-1, 0.1, 2)]
    assert texts == ["coldy", "coldy", "kaldi"]


def test_at_weight_zero_nothing_changes():
    off = asrlm.Weights(column_weights={"hot_words": 0, "respellings": 99})
    assert mended("We use caldi and kaldi", weights=off) == "We use caldi and kaldi"


@pytest.mark.parametrize("kind", ["lists", "lattices"])
@pytest.mark.parametrize("mbr", [False, True])
def test_a_respelled_text_has_the_total_of_its_terms(model_m, kind, mbr):
    space = asrlm.read_hypotheses(records(("red kaldy fox", -1), ("red owl fox", -30)))
    space = space.as_lattices(None) if kind == "lattices" else space
    columns = {"hot_words": 5, "respellings": -2, "letter_edits": -0.5, "respelled_letters": 0.1}
    columns |= {"respelled_oovs": 0.25}
    weights = asrlm.Weights(lm_weights=(0.3,), oov_penalty=-4, column_weights=columns)
    result = asrlm.rescore(space, lm=model_m, weights=weights, hot_words=["Kaldi"], mbr=mbr)
    [language] = asrlm.load_model(model_m).score(["red kaldi fox"])
    total = pytest.approx(-1 + 0.3 * language + 5 - 2 - 0.5 + 5 * 0.1 + 0.25, abs=1e-4)
    assert (result.best["u"].text, result.best["u"].score) == ("red kaldi fox", total)
    first, second, _ = result.ranking("u")
    assert (first.text, first.score, first.chosen) == ("red kaldi fox", total, True)
    assert (second.text, second.terms["respellings"]) == ("red kaldy fox", 0)


def test_a_text_that_the_recogniser_scored_keeps_that_score():
    result = asrlm.rescore(records(("caldi", -1), ("kaldi", -50)), hot_words=["Kaldi"])
    assert (result.best["u"].text, result.best["u"].score) == ("caldi", -1)


def test_a_beam_writes_a_phrase_as_listed_if_its_labels_have_two_cases():
    labels = ["_", " ", *"Aiphone"]
    scores = frames("A iphone", labels=labels)
    options = {"labels": labels, "hot_words": ["iPhone"], "times": True, "frame_shift": 0.5}
    result = asrlm.decode(scores, **options)
    assert result.best["1"].text == "A iPhone"
    assert [(word.word, word.start) for word in result.words["1"]] == [("A", 0), ("iPhone", 1)]
    assert best(frames("fox"), hot_words=["FOX"]).text == "fox"


def test_a_long_transcript_is_mended_everywhere():
    assert mended("so we use caldi " * 3000) == ("so we use kaldi " * 3000).strip()


def test_tuning_learns_whether_to_respell():
    rng = random.Random(0)
    stems = ["".join(rng.choices("klnprst", k=4)).join("ao") for _ in range(200)]
    heard = {f"u{n}": f"we met {stem}p" for n, stem in enumerate(stems)}
    said = {f"u{n}": f"we met {stem}l" for n, stem in enumerate(stems)}
    lists = {u: [text.split()[-1]] for u, text in said.items()}
    strict = asrlm.tune(heard, heard, hot_words=lists)
    eager = asrlm.tune(heard, said, hot_words=lists)
    assert dict(asrlm.rescore(heard, hot_words=lists, weights=strict).transcripts) == heard
    assert dict(asrlm.rescore(heard, hot_words=lists, weights=eager).transcripts) == said


def test_tuning_also_tries_lists_that_lack_the_spoken_names():
    """On the right lists, no respelling can do harm. On a neighbour's, every one does."""
    names = ["katherina", "catherine"] * 60
    said = {f"u{number:03}": f"we met {name}" for number, name in enumerate(names)}
    lists = {utterance: text.split()[-1:] for utterance, text in said.items()}
    assert mended("we met katherina", ["catherine"]) == "we met catherine"
    weights = asrlm.tune(said, said, hot_words=lists)
    assert mended("we met katherina", ["catherine"], weights=weights) == "we met katherina"


def test_lattices_are_tuned_and_respelled(model_m):
    said = {f"u{number}": "red kaldi fox" for number in range(20)}
    rows = records(("red caldy fox", -10), ("red owl fox", -40))
    lists = asrlm.read_hypotheses([row | {"utterance": u} for u in said for row in rows])
    options = {"lm": model_m, "hot_words": ["Kaldi"]}
    weights = asrlm.tune(lattices := lists.as_lattices(None), said, **options)
    assert dict(asrlm.rescore(lattices, weights=weights, **options).transcripts) == said


def test_held_weights_stay():
    held = {"hot_words": 3.0, "sound_edits": -1.0}
    weights = asrlm.tune({"u": "caldi"}, {"u": "kaldi"}, hot_words=NAMES, column_weights=held)
    assert held.items() <= weights.column_weights.items()


@pytest.mark.parametrize(
    ("name", "text", "output"),
    [
        ("h.txt", "u1 we use caldi\nu2\n", "u1 we use kaldi\nu2\n"),
        ("h.txt", "caldi is good\nso is htk\n", "1 kaldi is good\n2 so is htk\n"),
        ("h.trn", "we use caldi (u1)\n", "u1 we use kaldi\n"),
    ],
)
def test_the_command_reads_transcripts(cli, write, name, text, output):
    names = write("names.txt", "Kaldi\n")
    assert cli("rescore", write(name, text), "--hot-words", names).out == output


def test_tuned_weights_pass_through_a_file(cli, write, tmp_path):
    files = [
        write("h.txt", "u1 we use caldi\nu2 no\n"),
        "--ref",
        write("r.txt", "u1 we use kaldi\nu2 no\n"),
    ]
    files += ["--hot-words", write("names.txt", "Kaldi\n")]
    cli("tune", *files, "-o", tmp_path / "w.json")
    result = cli("rescore", *files, "--weights", tmp_path / "w.json", "--json").json
    assert (result["errors"], result["first_pass_wer"]) == (0, 1 / 4)
    assert result["weights"]["column_weights"]["hot_words"] > 0


def test_tuned_weights_serve_where_nothing_is_respelled():
    lists, hot = records(("fod", -1), ("fox", -2)), {"hot_words": ["fox"]}
    weights = asrlm.tune(lists, {"u": "fox"}, **hot)
    assert "respellings" in weights.column_weights
    shortest = asrlm.read_hypotheses(lists, **hot).shortlists(1, [], weights)
    assert list(shortest.texts) == ["fox"]
    assert best(frames("fo", {"d": 0.7, "x": 0.3}), weights=weights, **hot).text == "fox"

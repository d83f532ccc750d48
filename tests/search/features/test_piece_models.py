"""N-grams of characters and subwords in every search."""

import math
import random
from itertools import product
from pathlib import Path

import pytest

import asrlm
from tests.samples import PROSE, jsonl, slf, tiny_tokenizer
from tests.search.ctc.tiny import frames, random_frames, summed_scores, weights

WB = {"smoothing": "witten-bell"}
LABELS = [*"_ redfoxb"]


@pytest.fixture(params=["char", "sentencepiece", "bytes", "wordpiece"])
def model(request, tmp_path):
    if request.param == "char":
        return asrlm.train_ngram(PROSE, unit="char", order=5, **WB)
    file, _ = tiny_tokenizer(tmp_path / "tokenizer", request.param)
    return asrlm.train_ngram(PROSE, tokenizer=file, **WB)


def test_a_lattice_is_searched_exactly(model, write):
    rng, words = random.Random(0), ["red", "fox", "foxes", "the", "owls", "!NULL"]
    for _ in range(10):
        slots = [{word: -9 * rng.random() for word in rng.sample(words, 3)} for _ in range(4)]
        totals = {}
        for path in product(*(slot.items() for slot in slots)):
            text = " ".join(word for word, _ in path if word != "!NULL")
            total = sum(score for _, score in path) + 0.5 * model.score([text])[0]
            totals[text] = max(total, totals.get(text, total))
        best = asrlm.rescore(write("u1.slf", slf(*slots)), lm=model, weights=weights(0.5)).best[
            "u1"
        ]
        assert best.score == pytest.approx(max(totals.values()), abs=1e-4)
        assert best.score == pytest.approx(totals[best.text], abs=1e-4)


def test_the_ctc_search_finds_the_best_of_all_texts(model):
    for seed in range(5):
        scores = random_frames(seed, 5, 5)
        acoustic = summed_scores(scores, ["", *" fox"])
        totals = {text: score + 0.7 * model.score([text])[0] for text, score in acoustic.items()}
        given = {"labels": [*"_ fox"], "lm": model, "weights": weights(0.7), "beam": 5000}
        best = asrlm.decode(scores, **given).best["1"]
        assert totals[best.text] == pytest.approx(max(totals.values()), abs=1e-4)


def test_it_acts_inside_the_beam(model, caplog):
    """The right text is the acoustically worst of 2^12, which no list of 100 holds."""
    words = ["the red ", {"b": 0.55, "f": 0.45}, "ox "]
    labels = [*LABELS, "t", "h"]
    given = {"labels": labels, "lm": model, "weights": weights(1), "beam": 3}
    best = asrlm.decode(frames(*words * 12, labels=labels), **given).best["1"]
    assert best.text == " ".join(["the red fox"] * 12)
    assert "cannot run inside" not in caplog.text


def test_the_search_cuts_a_seen_word_as_its_tokeniser_does(tmp_path):
    """`fox` is `f ox`, where the longest piece first gives `fo x`, which the model never saw."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    pieces = [*"\u2581abfox", "\u2581f", "\u2581b", "ox", "\u2581fo"]
    merges = [("o", "x"), ("\u2581", "f"), ("\u2581", "b"), ("\u2581f", "o")]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.save(str(tmp_path / "t.json"))
    model = asrlm.train_ngram(["fox fox fox fox box fo"] * 9, tokenizer=tmp_path / "t.json", **WB)
    scores = frames(*[{"b": 0.55, "f": 0.45}, "ox "] * 3, labels=LABELS)
    best = asrlm.decode(scores, labels=LABELS, lm=model, weights=weights(1), beam=2).best["1"]
    assert best.text == "fox fox fox"


def test_a_letter_ngram_needs_its_unit(cli, write):
    asrlm.train_ngram(["r e d | f o x", "b"], **WB).save("m.arpa")
    scores = frames("red ", {"b": 0.55, "f": 0.45}, "ox", labels=LABELS)
    given = {"labels": LABELS, "weights": weights(1)}
    assert asrlm.decode(scores, lm="m.arpa:unit=char", **given).best["1"].text == "red fox"
    with pytest.raises(asrlm.AsrlmError, match="FILE:unit=char"):
        asrlm.decode(scores, lm="m.arpa", **given)
    write("h.jsonl", jsonl(("u1", "red box", -1))), write("u1.slf", slf({"red": 0}, {"box": 0}))
    for source in ("h.jsonl", "u1.slf"):
        assert "FILE:unit=char" in cli("rescore", source, "--lm", "m.arpa", "--lm-weight", "1").err


@pytest.mark.parametrize(
    ("training", "read"),
    [
        (
            ["doctor lee paid twenty dollars", "the u.s.a is far " * 40],
            "doctor lee paid twenty dollars",
        ),
        (["Dr. Lee paid $20."], "Dr. Lee paid $20."),
    ],
)
def test_it_reads_its_own_spelling(write, training, read):
    model = asrlm.train_ngram(training, unit="char", **WB)
    lists = write("h.jsonl", jsonl(("u1", "Dr. Lee paid $20.", 0)))
    best = asrlm.rescore(lists, lm=model, weights=weights(1)).best["u1"]
    assert best == asrlm.Choice("Dr. Lee paid $20.", pytest.approx(model.score([read])[0]))


def test_mandarin_is_tuned_by_characters(cli, write):
    """Both hypotheses are wrong as words. The second has one wrong character, and the first two."""
    lists = jsonl(("u1", "今天田七很好啊", -1), ("u1", "今天天气很好呀", -1.5))
    tune = ["tune", write("h.jsonl", lists), "--ref", write("r.txt", "u1 今天 天气 很 好 啊\n")]
    text = write("t.txt", "今天 天气 很 好\n明天 天气 不 好\n")
    cli("train", text, "--unit", "char", "--smoothing", "witten-bell", "-o", "chars.asrlm")
    result = cli(*tune, "--lm", "chars.asrlm", "--json").json
    assert (result["errors"], result["reference_words"]) == (1, 7)
    assert result["weights"]["lm_weights"][0] > 0
    cli("train", text, "--smoothing", "witten-bell", "-o", "words.asrlm")
    status, _, err = cli(*tune, "--lm", "words.asrlm")
    assert status == 2
    assert "--unit char" in err


def test_a_recipe_trains_them_or_names_their_files(cli, write):
    write("t.txt", "\n".join(PROSE)), tiny_tokenizer(Path("t.json"), "bytes")
    asrlm.train_ngram(PROSE, unit="char", **WB).save("m.arpa")
    recipe = '[data]\ntrain = "t.txt"\n[[models]]\nlm = "m.arpa:unit=char"\n'
    for key in ('unit = "char"', 'tokenizer = "t.json"'):
        recipe += f'[[models]]\nsmoothing = "witten-bell"\norder = 3\n{key}\n'
    recipe += "[conditions.c]\n"
    for name, said in (("dev", "red foxes"), ("test", "lazy owl")):
        write(f"{name}.jsonl", jsonl((name, said[::-1], -1), (name, said, -2)))
        write(f"{name}.txt", f"{name} {said}\n")
        recipe += f'{name} = "{name}.jsonl"\n{name}_ref = "{name}.txt"\n'
    rows = cli("run", write("r.toml", recipe), "--data", ".", "--json").json["rows"]
    assert [(row["unit"], row["wer"]) for row in rows] == [("char", 0), ("char", 0), ("subword", 0)]
    bits = -asrlm.load_model("m.arpa:unit=char").score(["lazy owl"])[0] / math.log(2) / 9
    assert [row["bits_per_character"] for row in rows[:2]] == pytest.approx([bits] * 2, abs=1e-5)
    assert not any(row["shares_vocabulary"] for row in rows if row["unit"] != rows[1]["unit"])
    assert "3 of 3 stages come from the cache" in cli("run", "r.toml", "--data", ".").err
    tiny_tokenizer(Path("t.json"), "wordpiece")
    assert "2 of 3 stages come from the cache" in cli("run", "r.toml", "--data", ".").err

"""N-grams of characters and subwords score plain text as a model of words scores their pieces."""

import math
from pathlib import Path

import pytest

import asrlm
from asrlm.models.ngram.smoothing import SMOOTHERS
from tests.samples import LN_10, PROSE, tiny_tokenizer

TEXTS = ["the red owl jumped", "lowest dogs drew flowers", "fox"]
KINDS = ["sentencepiece", "bytes", "wordpiece"]
WB = {"smoothing": "witten-bell"}


def letters(text, separator="|"):
    return " ".join(separator if letter == " " else letter for letter in text)


@pytest.mark.parametrize("smoothing", SMOOTHERS)
@pytest.mark.parametrize("unit", ["char", "subword"])
def test_every_smoother_counts_the_pieces(smoothing, unit, tmp_path):
    options, cut = {"unit": "char"}, letters
    if unit == "subword":
        file, ids = tiny_tokenizer(tmp_path / "t.json", "bytes")
        options, cut = {"tokenizer": file}, lambda text: " ".join(f"p{n}" for n in ids(text))
    model = asrlm.train_ngram(PROSE, smoothing=smoothing, **options)
    by_hand = asrlm.train_ngram(list(map(cut, PROSE)), smoothing=smoothing, keyed=False)
    texts = TEXTS + PROSE[:2]
    assert model.score(texts) == pytest.approx(by_hand.score(list(map(cut, texts))), abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_of_nemos_token_text_scores_as_kenlm_does(cli, write, kind):
    kenlm = pytest.importorskip("kenlm")
    file, ids = tiny_tokenizer(Path("tokenizer"), kind)

    def cut(text):
        return " ".join(chr(piece + 100) for piece in ids(text))

    write("tokens.txt", "\n".join(map(cut, PROSE)))
    write("plain.txt", "\n".join(PROSE))
    for text, out in (("tokens.txt", "nemo.arpa"), ("plain.txt", "own.arpa")):
        run = cli("train", text, "--tokenizer", file, "--smoothing", "witten-bell", "-o", out)
        assert f"--lm {out}:tokenizer=NAME" in run.err
    referee = kenlm.Model("nemo.arpa")
    expected = pytest.approx([referee.score(cut(text)) * LN_10 for text in TEXTS], abs=1e-4)
    assert asrlm.load_model("nemo.arpa:tokenizer=tokenizer").score(TEXTS) == expected
    assert asrlm.load_model("own.arpa:tokenizer=tokenizer").score(TEXTS) == expected
    for name in ("nemo.arpa", "own.arpa"):
        assert "FILE:tokenizer=NAME" in cli("perplexity", "plain.txt", "--lm", name).err
        assert cli("convert", f"{name}:tokenizer=tokenizer", "-o", f"{name}.asrlm").status == 0
    file.unlink()
    assert asrlm.load_model("nemo.arpa.asrlm").score(TEXTS) == expected
    assert asrlm.load_model("own.arpa.asrlm").score(TEXTS) == expected


def test_pieces_that_look_like_spaces_are_kept_or_refused(cli, write):
    file, _ = tiny_tokenizer(Path("t.model"), "sentencepiece")
    train = ["train", write("t.txt", "e \x85 \xa0 f\n"), "--order", "1", "-o", "m.asrlm", "--json"]
    assert cli(*train, "--tokenizer", file).json["ngrams"] == [4 + 3]
    status, _, err = cli(*train)
    assert status == 2
    assert "t.txt: this is NeMo's token text" in err


@pytest.mark.parametrize("separator", ["|", "<space>"])
def test_an_arpa_file_of_letters_is_told_its_unit(cli, write, separator):
    by_hand = asrlm.train_ngram([letters(text, separator) for text in PROSE], **WB)
    by_hand.save("m.arpa")
    expected = by_hand.score([letters(text, separator) for text in TEXTS])
    model = asrlm.load_model("m.arpa:unit=char")
    assert model.score(TEXTS) == pytest.approx(expected, abs=1e-4)
    assert model.score([text.upper() for text in TEXTS]) == pytest.approx(expected, abs=1e-4)
    assert "FILE:unit=char" in cli("perplexity", write("t", TEXTS[0]), "--lm", "m.arpa").err
    assert cli("perplexity", write("t", letters("red fox")), "--lm", "m.arpa").status == 0


def test_perplexity_is_by_piece_and_bits_are_by_character_of_the_text(cli, write):
    """Of five tokens and five types, `<unk>` among them, add-one gives `a` 0.3 and others 0.2."""
    train = write("t.txt", "ab a\n")
    cli(
        "train", train, "--unit", "char", "--order", "1", "--smoothing", "additive", "-o", "m.asrlm"
    )
    result = cli("perplexity", write("u.txt", "b aa\n"), "--lm", "m.asrlm", "--json").json
    bits = -math.log2(0.2**3 * 0.3**2) / 5
    assert (result["unit"], result["tokens"]) == ("char", 5)
    assert (result["bits_per_character"], result["perplexity"]) == pytest.approx((bits, 2**bits))
    assert "perplexity 4.25 a character" in cli("perplexity", "u.txt", "--lm", "m.asrlm").out
    file, ids = tiny_tokenizer(Path("t.model"), "sentencepiece")
    model = asrlm.train_ngram(PROSE, tokenizer=file, **WB)
    result = asrlm.perplexity(TEXTS[0], model)
    assert (result.unit, result.tokens) == ("subword", len(ids(TEXTS[0])) + 1)
    bits = -model.score(TEXTS[:1])[0] / math.log(2) / (len(TEXTS[0]) + 1)
    assert result.bits_per_character == pytest.approx(bits)


def test_letters_that_a_tokeniser_lacks_are_paid_for(tmp_path):
    file, _ = tiny_tokenizer(tmp_path / "t.model", "sentencepiece")
    model = asrlm.train_ngram(PROSE, tokenizer=file, **WB)
    assert asrlm.perplexity("red " + "ж" * 50, model).bits_per_character > 8


def test_spaces_do_not_count_in_scripts_that_have_none():
    model = asrlm.train_ngram(["今天 天气 很 好", "red fox"], unit="char", **WB)
    assert len(set(model.score(["今天天气很好", "今天 天气 很好"]))) == 1


def test_a_pruned_model_remembers_its_unit(tmp_path):
    model = asrlm.train_ngram(PROSE, unit="char", **WB)
    by_hand = asrlm.train_ngram(list(map(letters, PROSE)), **WB)
    asrlm.prune(model, min_count=4, train=PROSE, out=tmp_path / "p.asrlm")
    expected = asrlm.prune(by_hand, min_count=4, train=list(map(letters, PROSE)))
    scores = asrlm.load_model(tmp_path / "p.asrlm").score(TEXTS)
    assert scores == pytest.approx(expected.score(list(map(letters, TEXTS))))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train t.txt --unit byte -o x.asrlm", "unknown unit 'byte'"),
        ("train t.txt --unit char --tokenizer t.json -o x.asrlm", "not both"),
        ("train t.txt --tokenizer t.txt -o x.asrlm", "t.txt: this is no tokeniser"),
        ("train t.txt --tokenizer gpt2 -o x.asrlm", "gpt2: no such file"),
        ("train t.txt --unit char --hmm 2 -o x.hmm", "--unit does not apply"),
        ("perplexity t.txt --lm words.arpa:unit=char", "which are no characters"),
        ("perplexity t.txt --lm words.arpa:tokenizer=t.json", "which are no pieces of t.json"),
        ("perplexity t.txt --lm chars.asrlm:unit=char", "Give the file's name alone"),
        ("convert words.arpa:unit=word -o words.arpa", "words.arpa"),
    ],
)
def test_refusals(cli, write, command, message):
    write("t.txt", "\n".join(PROSE))
    tiny_tokenizer(Path("t.json"), "sentencepiece")
    asrlm.train_ngram(PROSE, **WB).save("words.arpa")
    asrlm.train_ngram(PROSE, unit="char", **WB).save("chars.asrlm")
    status, _, err = cli(*command.split())
    assert status == 2
    assert message in err

import gzip

import pytest

import asrlm
from asrlm.formats.models.arpa import reader
from tests.samples import MODEL_M as M
from tests.samples import MODEL_WITHOUT_UNKNOWN, log10_scores

LINES = M.splitlines(keepends=True)
SAME_MODEL = {
    "CRLF": M.replace("\n", "\r\n"),
    "BOM": "\ufeff" + M,
    "spaces": M.replace("\t", " "),
    "no blank lines": M.replace("\n\n", "\n"),
    "trailing spaces": M.replace("\n", "  \n"),
    "padded counts": M.replace("ngram 1=5", "ngram  1= 5"),
    "exponent": M.replace("-0.3", "-3e-1").replace("-0.2", "-.02E+1"),
    "0 for <s>": M.replace("-99", "0"),
    "prose": "This has a \\data\\ section.\n\\begin\n" + M + "The end.",
    "empty order": M.replace("2=3\n", "2=3\nngram 3=0\n").replace("\\end", "\\3-grams:\n\\end"),
    "unused back-off": M.replace("red fox", "red fox\t-0.5"),
    "<UNK>": M.replace("<unk>", "<UNK>"),
    "gzip under any name": gzip.compress(M.encode()),
}


@pytest.mark.parametrize("block", [1, 1 << 20])
@pytest.mark.parametrize("change", SAME_MODEL)
def test_harmless_changes(write, change, block, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_CHARACTERS", block)
    model = asrlm.load_model(write("m.arpa", SAME_MODEL[change]))
    assert log10_scores(model, "red fox", "fox red", "red owl") == pytest.approx([-0.9, -2.4, -2.0])


def test_unigrams_only(write):
    text = "".join(LINES[:11] + LINES[16:]).replace("ngram 2=3\n", "")
    model = asrlm.load_model(write("m.arpa", text))
    assert (model.order, log10_scores(model, "red fox")) == (1, pytest.approx([-1.8]))


def test_a_positive_back_off_is_legal(write):
    model = asrlm.load_model(write("m.arpa", M.replace("red\t-0.2", "red\t+0.2")))
    assert log10_scores(model, "fox red") == pytest.approx([-2.0])


def test_a_model_without_unknown_is_written_without_it(write, tmp_path):
    asrlm.load_model(write("m.arpa", MODEL_WITHOUT_UNKNOWN)).save(tmp_path / "m.asrlm")
    asrlm.load_model(tmp_path / "m.asrlm").save(tmp_path / "again.arpa")
    assert "<unk>" not in (tmp_path / "again.arpa").read_text()
    assert log10_scores(asrlm.load_model(tmp_path / "again.arpa"), "fox red") == pytest.approx(
        [-2.4]
    )


@pytest.mark.parametrize("block", [1, 1 << 20])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(LINES[:14]), r"line 14: truncated: no \\end"),
        ("".join(LINES[:15]), r"line 15: truncated: no \\end"),
        (gzip.compress(M.encode())[:-20], "cut off"),
        (M.replace("2=3", "2=4"), "line 3: 4 bigrams declared, 3 found"),
        (M.replace("2=3", f"2={10**12}"), "line 3: .* the limit"),
        (
            M.replace("\\end", "".join(f"\\{n}-grams:\n" for n in range(3, 2000)) + "\\end"),
            "the order is above the limit",
        ),
        *(
            (M.replace("-0.3\tred", f"{number}\tred"), "line 14: .* not a log probability")
            for number in ("0.3", "nan", "inf", "-0,3", "-", "-.", "-1e", "-1.2.3", "-infx")
        ),
        (M.replace("red\t-0.2", "red\tfox"), "line 9: 'fox' is not a back-off"),
        (M.replace("red fox", "red"), "line 14: .* not a 2-gram row"),
        (M.replace("red fox", "red owl"), "line 14: the word 'owl' is not among the unigrams"),
        (M.replace("fox </s>", "red fox"), "line 15: 'red fox' is listed twice"),
        (M.replace("-1.0\t<unk>", "-1.0\tred"), "line 9: 'red' is listed twice"),
        (M.replace("\\2-", "\\3-"), r"line 12: expected \\2-grams"),
        (
            "".join(LINES[:7] + LINES[8:14] + LINES[15:]).replace("=5", "=4").replace("=3", "=2"),
            "no </s>",
        ),
        ("iARPA\n\n" + M, "line 1: this is IRSTLM's iARPA format"),
        (M.replace("2=3\n", "2=3\n" + "".join(f"ngram {n}=0\n" for n in range(3, 66))), "of 64"),
        ("red fox\n", "not an ARPA model"),
        ("", "not an ARPA model"),
    ],
)
def test_damage_is_refused(write, text, message, block, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_CHARACTERS", block)
    with pytest.raises(asrlm.AsrlmError, match=rf"m\.arpa.*{message}"):
        asrlm.load_model(write("m.arpa", text))


def test_word_ids_beyond_16_bits(write):
    unigrams = "".join(f"-5 w{number} -1\n" for number in range(70_000))
    bigrams = "-0.1 w69999 w3\n-0.2 w3 w69999\n-0.3 w4463 w3\n"  # 69,999 is 2^16 + 4,463
    header = "\\data\\\nngram 1=70002\nngram 2=3\n\\1-grams:\n-99 <s>\n-2 </s>\n"
    model = asrlm.load_model(write("m.arpa", f"{header}{unigrams}\\2-grams:\n{bigrams}\\end\\\n"))
    scores = log10_scores(model, "w69999 w3", "w3 w69999", "w4463 w3", "w3 w4463")
    assert scores == pytest.approx([-8.1, -8.2, -8.3, -14])

"""Silence is no word of a hypothesis, but a word that is spelled like it stays."""

import pytest

import asrlm


def as_lattice(write, text):
    words = ["!NULL", *text.split(), "!NULL"]
    nodes = [f"I={n}" for n in range(len(words) + 1)]
    links = [f"J={n} S={n} E={n + 1} W={word} a=-1" for n, word in enumerate(words)]
    return write("u1.slf", "\n".join([f"N={len(nodes)} L={len(links)}", *nodes, *links]))


def as_list(write, text):
    return write("u1.hyp", f"{text} -10\n")


def as_table(write, text):
    return write("lists.csv", f"id,text,score\nu1,{text},-1\n")


def heard(path):
    return asrlm.read_hypotheses(path).first_pass()["u1"]


@pytest.mark.parametrize("saved", [as_lattice, as_list, as_table])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        *((f"{s} boat {s}", "boat") for s in ("SIL", "sil", "sp", "!SIL", "<sil>", "-pau-")),
        ("SIL BOAT SIL", "BOAT"),
        ("sil the sp boat sil", "the boat"),
        ("<s> sil boat sil </s>", "boat"),
        ("the SIL boat", "the boat"),
        ("THE sil BOAT", "THE BOAT"),
        ("<sil>", ""),
        ("en sil er tom", "en sil er tom"),
        ("sil vous plait", "sil vous plait"),
        ("SIL en sil er tom", "en sil er tom"),
        ("sil", "sil"),
        ("Santos SP", "Santos SP"),
    ],
)
def test_silence_is_no_word(write, saved, text, words):
    assert heard(saved(write, text)) == words


@pytest.mark.parametrize(("text", "words"), [("SIL VER", "VER"), ("the sp 500", "the 500")])
def test_only_a_recogniser_with_a_lexicon_always_means_silence_by_its_usual_name(
    write, text, words
):
    assert heard(as_lattice(write, text)) == heard(as_list(write, text)) == words
    assert heard(as_table(write, text)) == text


def test_silence_keeps_its_score(write):
    assert asrlm.rescore(as_lattice(write, "SIL boat SIL")).best["u1"].score == -5

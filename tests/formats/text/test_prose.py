import pytest

import asrlm
from asrlm import AsrlmError
from asrlm.formats.text import prose as prose_format
from tests.formats.transcripts.samples import EVERY_FORMAT, TEXTS


@pytest.mark.parametrize(
    ("prose", "sentences"),
    [
        ("Mr. Fox ran. Dr. Owl didn't!", ["mr fox ran", "dr owl didn't"]),
        (
            "It wraps\nover lines.\n\nA title\n\nThe end",
            ["it wraps over lines", "a title", "the end"],
        ),
        ('"Who?" she asked. "Me." He left.', ["who she asked", "me", "he left"]),
        (
            "\u201cIt\u2019s the dogs\u2019 \u2018bone\u2019,\u201d I said.",
            ["it's the dogs bone i said"],
        ),
        ("J. R. Hartley came. So did I. Then more.", ["j r hartley came", "so did i", "then more"]),
        ("He said no. See No. 5, etc. and go.", ["he said no", "see no 5 etc and go"]),
        (
            "A well-known fact\u2014truly--is 3.14 of 1,000.",
            ["a well known fact truly is 3.14 of 1000"],
        ),
        ("one here. two here? three... and on", ["one here", "two here", "three and on"]),
        ("Cafe\u0301 _au_ lait. * * *", ["café au lait"]),
        ("नमस्ते दुनिया। ठीक है", ["नमस्ते दुनिया", "ठीक है"]),
        ("你好。再见", ["你好", "再见"]),
        (
            '"I came. I saw," he said. (It was so. Truly.)',
            ["i came", "i saw he said", "it was so", "truly"],
        ),
        ("Ask Mr.\nFox for it.", ["ask mr fox for it"]),
        ("$1,299.99 is 15% at -5°C in C++ &amp; Go.", ["$1299.99 is 15% at -5°c in c++ & go"]),
        ("See <https://example.com/a?b=1>, ann@a.org.", ["see example.com/a ann@a.org"]),
        ("Buy:\n- red hens\n* owls\n• a fox", ["buy", "red hens", "owls", "a fox"]),
        (
            "1. Mix it\n2. Bake it.\n\nHe was\n12. Then he left.",
            ["mix it", "bake it", "he was 12", "then he left"],
        ),
        (
            "# Owls\nThey [hunt](http://a.b/c) **well**.[1]\n---\n> Truly",
            ["owls", "they hunt well", "truly"],
        ),
        (
            "<style>p {a: b}\n\n</style><h1>Owls</h1><p class=x>F<b>l</b>y<!-- no --></p>",
            ["owls", "fly"],
        ),
        ("[He] left [laughter] at 3:30.", ["he left at 3:30"]),
        ("<s> The <unk> left </s>", ["the <unk> left"]),
        ("می\u200cشود soft\u00adly", ["می\u200cشود softly"]),
        ("Q3 was good.", ["q3 was good"]),
        ("№ 3 is 5 ㎞ off", ["no 3 is 5 km off"]),
        ("An exam-\nple, a well-\nknown example.", ["an example a well known example"]),
        ("A \ufb01ne \uff30\uff23, 1,00,000 of them", ["a fine pc 100000 of them"]),
        ("Do this:\na) mix\n(b) bake [01:02] it", ["do this", "mix", "bake it"]),
        ("好吗\uff1fiPhone很贵", ["好吗", "iphone很贵"]),
        ("A talk.\n[00:01] Hello.\n[00:02] Go.", ["a talk", "hello", "go"]),
        ("", []),
    ],
)
def test_sentences(write, prose, sentences):
    assert asrlm.prepare(write("raw.txt", prose)) == sentences


def test_case(write):
    path = write("raw.txt", "Red fox.")
    assert [*asrlm.prepare(path, case="upper"), *asrlm.prepare(path, case="keep")] == [
        "RED FOX",
        "Red fox",
    ]


@pytest.mark.parametrize("apostrophe", "'\u2019\u2018\u02bc\u00b4`")
def test_apostrophes_as_people_type_them(apostrophe, write):
    assert asrlm.prepare(write("raw.txt", f"Don{apostrophe}t.")) == ["don't"]


def test_lines_with_no_punctuation_are_a_sentence_each(write, cli, tmp_path):
    assert cli("prepare", write("raw.txt", "Red, fox\n" * 300), "-o", "out.txt").err == ""
    assert (tmp_path / "out.txt").read_text() == "red fox\n" * 300
    assert asrlm.prepare("a hen\n" * 9 + "is it?") == ["a hen"] * 9 + ["is it"]
    assert asrlm.prepare("A hen,\nan owl.", by_line=True) == ["a hen", "an owl"]


@pytest.mark.parametrize(
    ("language", "prose", "sentences"),
    [
        ("tr", "IŞIK İstanbul", ["\u0131ş\u0131k istanbul"]),
        ("tr", "Ali 3. kez geldi.", ["ali 3 kez geldi"]),
        ("fa", "\u06f1\u066b\u06f5\u066a", ["\u06f1\u066b\u06f5\u066a"]),
        ("en", "İstanbul", ["istanbul"]),
        (
            "de-AT",
            "Die Straße ist z. B. am 3. Oktober gesperrt.",
            ["die straße ist z b am 3 oktober gesperrt"],
        ),
        (
            "de",
            "3. Oktober ist frei. Es kostet 1,250 €.",
            ["3 oktober ist frei", "es kostet 1,250 €"],
        ),
        ("fr", "J. Verne écrit. Il part.", ["j verne écrit", "il part"]),
    ],
)
def test_languages(language, prose, sentences):
    assert asrlm.prepare(prose, language=language) == sentences


def test_a_language_that_is_not_served_is_refused_with_those_that_are(write, cli, tmp_path):
    path = write("raw.txt", "No numbers.")
    run = cli("prepare", path, "-o", "out.txt", "--language", "tr", "--numbers", "words")
    assert (run.status, "en, de, es, fr" in run.err) == (2, True)
    assert not (tmp_path / "out.txt").exists()
    with pytest.raises(AsrlmError, match="It serves: af, am"):
        asrlm.prepare(path, language="xx")


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_every_transcript_format_loses_its_ids(name, write):
    assert asrlm.prepare(write("file", EVERY_FORMAT[name])) == list(TEXTS.values())


def test_first_words_that_look_like_ids_can_be_kept(write, caplog):
    path = write("raw.txt", "Q3 was good.\nQ4 was not.\n")
    assert asrlm.prepare(path, keyed=False) == ["q3 was good", "q4 was not"]
    assert asrlm.prepare(path) == ["was good", "was not"]
    assert "--no-keyed" in caplog.text


def test_a_sentence_runs_over_cues_and_sounds_are_no_words(write):
    cues = ["[door slams]", "- The <i>boat</i>", "left. (laughs) Did it?", "(soft music)"]
    text = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{c}\n\n" for n, c in enumerate(cues))
    path = write("films/a.srt", text)
    assert asrlm.prepare(path) == asrlm.prepare(path.parent) == ["the boat left", "did it"]


def test_the_function_writes_but_never_over_its_input(write, tmp_path):
    path = write("in/raw.txt", "It is $2.")
    asrlm.prepare(path, tmp_path / "out.txt", numbers="words", case="upper")
    assert (tmp_path / "out.txt").read_text() == "IT IS TWO DOLLARS\n"
    with pytest.raises(AsrlmError, match="input"):
        asrlm.prepare(path.parent, path)


def test_a_sentence_is_whole_across_blocks(monkeypatch):
    monkeypatch.setattr(prose_format, "BATCH", 1)
    found = prose_format.paragraphs(["One.\nTwo\n", "halves.\n\nThree\n"])
    assert [text.split() for text in found if text.strip()] == [
        ["One."],
        ["Two", "halves."],
        ["Three"],
    ]


def test_special_tokens_go_and_comparisons_stay():
    raw = "<|en|>Hello.<|endoftext|>\n\n[SPEAKER_00]: If a<b and c>d."
    assert asrlm.prepare(raw) == ["hello", "if a b and c d"]

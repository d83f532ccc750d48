import pytest

from asrlm.formats.text.prose import read_prose, strip_punctuation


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
    ],
)
def test_sentences(write, prose, sentences):
    assert list(read_prose(write("raw.txt", prose))) == sentences


def test_case(write):
    path = write("raw.txt", "Red fox.")
    assert [*read_prose(path, case="upper"), *read_prose(path, case="keep")] == [
        "RED FOX",
        "Red fox",
    ]


@pytest.mark.parametrize("apostrophe", "'\u2019\u2018\u02bc\u00b4`")
def test_apostrophes_as_people_type_them(apostrophe, write):
    assert list(read_prose(write("raw.txt", f"Don{apostrophe}t."))) == ["don't"]
    assert strip_punctuation(f"Don{apostrophe}t.") == "Don't"


def test_lines_with_no_full_stops(write, cli, tmp_path):
    path = write("raw.txt", "Red, fox\n" * 300)
    assert "--by-line" in cli("prepare", path, "-o", "out.txt").err
    assert cli("prepare", path, "--by-line", "-o", "out.txt").err == ""
    assert (tmp_path / "out.txt").read_text() == "red fox\n" * 300

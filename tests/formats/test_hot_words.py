import gzip

import pytest

from asrlm import AsrlmError
from asrlm.formats.hot_words import open_hot_words

EXPECTED = {("c++",): 1, ("new", "york"): 2.5, ("gate", "12"): 1}


@pytest.mark.parametrize(
    "text",
    [
        "C++\u200e\nNew York\t2.5\ngate 12\n",
        "\ufeff C++\t\r\n\r\nNew\u00a0 York \t\t+2.5\r\ngate 12\r\nC++",
        '# names\n"C++"\t"1"\n"New York"\t"2.5"\n"gate 12"\n',
        '{"phrases": ["C++", "New York\\t2.5"]}\n{"utterance": "u-1", "phrases": ["gate 12"]}\n',
        '{\n "recording": "u",\n "phrases": {"C++": 1, "New York": 2.5, "gate 12": 1}\n}',
        '[\n "C++", "New York\\t2.5", "gate 12"]',
    ],
)
def test_each_way_to_write_a_list(tmp_path, text):
    (path := tmp_path / "names.gz").write_bytes(gzip.compress(text.encode()))
    assert open_hot_words(path).of("u-1").factors == EXPECTED


@pytest.mark.parametrize(
    "given",
    [
        ("C++", "New York\t2.5", "gate 12"),
        {"C++": 1, "New York": 2.5, "gate 12": 1},
        {7: ["C++", "New York\t2.5", "gate 12"], "other": ["x"]},
    ],
)
def test_lists_in_python(given):
    assert open_hot_words(given).of("7").factors == EXPECTED


@pytest.mark.parametrize(
    "line", ["[noise]", "#metoo", "Smith, John", "Warhammer 40,000", "9:30", "1. FC Köln"]
)
def test_a_line_is_plain_text(write, line):
    assert open_hot_words(write("names.txt", f"{line}\n")).for_all == {line: 1}


@pytest.mark.parametrize("item", ["- {}", "• {}", "1. {}", '"{}"', "'{}',", "{},,", "{};"])
def test_the_marks_of_a_list_are_no_part_of_a_phrase(write, item):
    path = write("names.txt", "\n".join(map(item.format, ["Kaldi", "Web 2.0", "O'Hara"])))
    assert list(open_hot_words(path).for_all) == ["Kaldi", "Web 2.0", "O'Hara"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there are no hot words"),
        (" \n\n", "there are no hot words"),
        ("Kaldi\nu1\tNew York\n", "line 2: the factor 'New York' is not a number"),
        ("Kaldi\t1,5\n", "line 1: the factor '1,5' is not a number"),
        ("Kaldi\tnan\n", "is not a number"),
        ("Kaldi\tinf\n", "the factor of 'Kaldi' is inf"),
        ("Kaldi\nKaldi\t2\n", "line 2: 'Kaldi' is listed twice"),
        ("Kaldi :2.0\n", "more than a phrase"),
        ("HTK\nKaldi,2\n", "line 2: 'Kaldi,2' seems to be more than a phrase"),
        ("Kaldi, HTK, ESPnet\n", "more than a phrase"),
        ("Kaldi, HTK, ESPnet\nAnn, Bob, Cy\n", "more than a phrase"),
        ("Kaldi:2\n", "more than a phrase"),
        ("Kaldi 2.0\nNew York 1.5\n", "more than a phrase"),
        ('{"id": "u1", "phrases": ["Kaldi"]}\n', "name no utterance and no recording"),
        ('{"utterance": "u1", "phrases": "Kaldi"}\n', "line 1: not a list of hot words"),
        ('// names\n{"phrases": ["Kaldi"]}\n', "line 2: JSON follows"),
        ('{"u1": ["Kaldi"]}\n', "not a list of hot words"),
        ('{"phrases": []}\n{"phrases": ["Kal', "line 2: not valid JSON"),
    ],
)
def test_bad_files_are_refused(write, text, message):
    with pytest.raises(AsrlmError, match=message):
        open_hot_words(write("names.txt", text))


@pytest.mark.parametrize("utterance", ["talk", "talk-3", "talk-seg3", "talk-2.500", "talk_0.5_2.0"])
def test_an_id_names_its_recording_as_for_joining(utterance):
    assert open_hot_words([{"recording": "talk", "phrases": ["Kaldi"]}]).of(utterance).words

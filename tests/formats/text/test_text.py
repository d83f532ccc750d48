import pytest

import asrlm
from asrlm import AsrlmError
from asrlm.formats.sources import open_text
from asrlm.formats.text.word_lists import read_word_list
from tests.formats.transcripts.samples import EVERY_FORMAT, TEXTS


def test_kaldis_table_of_words_is_a_vocabulary(write):
    assert read_word_list(write("words.txt", "<eps> 0\nred 1\n#0 2\n#1\n")) == ["red", "#1"]


@pytest.mark.parametrize("text", ["word,count\nred,7\nfox,2\n", "red;7\n", "red R EH D\n", "\n"])
def test_what_is_no_list_of_words_is_refused(text, write):
    with pytest.raises(AsrlmError, match=r"v\.txt"):
        read_word_list(write("v.txt", text))


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_transcripts_are_text_without_their_ids_and_markup(name, write):
    assert list(open_text(write("file", EVERY_FORMAT[name]))) == list(TEXTS.values())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"text": "red fox"}\n{"text": "owl", "pred_text": "oil"}\n'),
        ("a.csv", "sentence,label\nred fox,1\nowl,0\n"),
        ("a.csv", "text\nred fox\nowl\n"),
        ("a.trn", "(red) fox (ann)\nowl (bob)\n"),
        ("a.trn", "red fox\nowl\n"),
        ("a/1/2/1-2.trans.txt", "1-2-0 red fox\n1-2-1 owl\n"),
    ],
)
def test_text_needs_no_ids(name, text, write, tmp_path):
    write(name, text)
    assert list(open_text(tmp_path / name.split("/")[0])) == ["red fox", "owl"]


@pytest.mark.parametrize(
    "text",
    [
        "1984 was cold\n1985 was not",
        "1st of all\n2nd of May\n$20 is a lot\n3.5 is not",
        "3d is here\n3d is gone",
        "mp3 is old\nso is tape",
        "b12\nb6",
        "w7 w2 w9\nw1 w3",
        "Well, hello\nYes, sir",
        '"Go," she said\n"No," he said',
        "file, text, and so on\nare words\nof prose",
        "she wrote it (1984)\nhe read it (twice)",
        "[laughter] oh\n{ well }",
    ],
)
def test_prose_is_no_transcript(text, write):
    assert list(open_text(write("a.txt", text))) == list(open_text(text)) == text.split("\n")


def test_keyed_settles_whether_lines_have_ids(write):
    assert list(open_text(write("a", "b12 helps\n"), keyed=False)) == ["b12 helps"]
    assert list(open_text(write("a", "ann helps\n"), keyed=True)) == ["helps"]
    assert list(open_text("b12 helps")) == ["b12 helps"]


@pytest.mark.parametrize(("lines", "last"), [(20, "extra"), (3000, "extra"), (3000, "u7")])
def test_ids_on_all_lines_but_one_are_refused(lines, last, write):
    path = write("a", "".join(f"u{n} red\n" for n in range(lines)) + f"{last} fox\n")
    with pytest.raises(AsrlmError, match=f"line {lines + 1}: .*--keyed"):
        open_text(path)


@pytest.mark.parametrize("text", ["u1,red fox\nu2,owl\n", "u1\tann\tred fox\nu2\tbob\towl\n"])
def test_a_table_with_no_header_is_refused(text, write):
    with pytest.raises(AsrlmError, match="a table"):
        open_text(write("a", text))


def test_references_have_the_perplexity_of_their_words(write, model_m):
    result = asrlm.perplexity(write("text", "u1 red fox\nu2 red\n"), model_m)
    assert result.perplexity == pytest.approx(10 ** (1.9 / 5))


@pytest.mark.parametrize("name", ["text", "trn", "stm", "ctm", "manifest", "csv"])
def test_every_command_counts_only_the_words(name, write, cli):
    path, bare = write("file", EVERY_FORMAT[name]), write("bare", "\n".join(TEXTS.values()))
    grammar = write("g.cfg", "S -> 'red' 'fox' | 'café'\n")
    assert cli("train", path, "-o", "m.arpa").status == 0
    assert asrlm.load_model("m.arpa").vocabulary[3:] == ["red", "fox", "café"]
    for command in (
        ("stats", "TEXT", "--json"),
        ("stats", bare, "--test", "TEXT", "--json"),
        ("perplexity", "TEXT", "--lm", "m.arpa", "--json"),
        ("grammar", "parse", grammar, "TEXT"),
    ):
        runs = [
            cli(*(text if part == "TEXT" else part for part in command)) for text in (path, bare)
        ]
        assert [(run.status, run.out) for run in runs] == [(0, runs[1].out)] * 2, command

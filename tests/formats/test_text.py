import pytest

from asrlm import AsrlmError
from asrlm.formats.sources import open_text
from asrlm.formats.text import read_word_list


def test_kaldis_table_of_words_is_a_vocabulary(write):
    assert read_word_list(write("words.txt", "<eps> 0\nred 1\n#0 2\n#1\n")) == ["red", "#1"]


@pytest.mark.parametrize("text", ["word,count\nred,7\nfox,2\n", "red;7\n", "red R EH D\n", "\n"])
def test_what_is_no_list_of_words_is_refused(text, write):
    with pytest.raises(AsrlmError, match=r"v\.txt"):
        read_word_list(write("v.txt", text))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("train.json", '{"audio_filepath": "u1.wav", "text": "hi"}\n', "markup count as words"),
        ("ref.trn", "hi (u1)\n", "markup count as words"),
        ("text", "u1 a\nu2 b\nu3 c\n", "--keyed"),
    ],
)
def test_transcripts_that_are_given_as_text_get_a_note(name, text, message, write, caplog):
    open_text(write(name, text))
    assert message in caplog.text

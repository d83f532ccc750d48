import pytest

from asrlm import Vocabulary


@pytest.mark.parametrize(
    ("words", "asked", "found"),
    [
        (["red", "[NOISE]"], "RED", "red"),
        (["CAFÉ"], "cafe\u0301", "CAFÉ"),
        (["STRASSE"], "straße", "STRASSE"),
        (["red", "Paris"], "RED", "<unk>"),
        (["Cafe\u0301", "red"], "Café", "Cafe\u0301"),
        (["red"], "</s>", "<unk>"),
        (["red"], "<S>", "<unk>"),
    ],
)
def test_a_vocabulary_of_one_case_reads_any_case(words, asked, found):
    vocabulary = Vocabulary(words)
    assert vocabulary[vocabulary.id(asked)] == found

"""The smallest pairs that tell one cost, or one tie rule, from another."""

import pytest

from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.alignment import METHODS, align_texts


def operations(reference, hypothesis, method):
    aligned = align_texts(Corpus.of([reference]), Corpus.of([hypothesis]), method)
    return "".join("=SDI"[operation] for operation in aligned.operations)


def test_sclite_pays_4_for_a_substitution_and_3_for_a_gap():
    assert operations("a b c d", "d x y z", "sclite") == "SSSS"  # 16, against 18 for six gaps
    assert operations("a b c d e", "d e x y z", "sclite") == "DDD==III"  # 18, against 20


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [("a b", "c", "DS"), ("a", "b c", "IS"), ("a b", "b a", "D=I")],
)
def test_from_the_end_a_tie_goes_to_the_diagonal_and_then_to_an_insertion(
    reference, hypothesis, expected, method
):
    assert operations(reference, hypothesis, method) == expected

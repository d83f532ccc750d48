from dataclasses import replace

import pytest

from asrlm.report.comparison import verdict
from tests.report.made_up import comparison, row


@pytest.mark.parametrize(
    ("tied", "said"),
    [
        (2, "apart from m1 and m2, corrected"),
        (6, "apart from 6 of the 12 other models, corrected"),
        (10, "apart from 10 of the 12 other models, and differs from m11 and m12, corrected"),
        (12, "apart from any of the 12 other models, corrected"),
    ],
)
def test_the_verdict_names_a_few_rows_and_counts_many(tied, said):
    table = comparison([row(f"m{n}", 10, n) for n in range(13)])
    assert said in verdict(replace(table, indistinguishable=[f"m{n + 1}" for n in range(tied)]))

from collections import Counter

import pytest

from tests.models.distributions import random_text


def ngrams(text, n):
    rows = [["<s>"] * (n > 1) + [*sentence.split(), "</s>"] for sentence in text]
    return Counter(tuple(row[i : i + n]) for row in rows for i in range(len(row) - n + 1))


@pytest.mark.parametrize("last_word", ["h", "<unk>"])
def test_the_figures_are_those_of_plain_counting(cli, write, last_word):
    train = random_text([*"abcdefg", last_word], 80, 0)
    test = random_text([*"gfedcz", "<unk>"], 30, 1)
    files = write("train.txt", "\n".join(train)), write("test.txt", "\n".join(test))
    result = cli("stats", files[0], "--test", files[1], "--order", 4, "--json").json
    words = " ".join(train).split()
    assert (result["sentences"], result["tokens"], result["types"]) == (80, len(words), 8)
    assert len(result["orders"]) == 4
    for n, found in enumerate(result["orders"], 1):
        counts, tested = ngrams(train, n), ngrams(test, n)
        n_r = Counter(counts.values())
        assert (found["tokens"], found["types"]) == (counts.total(), len(counts))
        assert found["seen_once"] == n_r[1] / len(counts)
        assert found["seen_under_five"] == sum(c < 5 for c in counts.values()) / len(counts)
        assert found["test_tokens"] == tested.total()
        assert found["test_unseen"] == sum(c for ngram, c in tested.items() if ngram not in counts)
        assert [(c["count"], c["ngrams"], c["turing"]) for c in found["counts_of_counts"]] == [
            (r, n_r[r], pytest.approx((r + 1) * n_r[r + 1] / n_r[r])) for r in sorted(n_r)
        ]


def test_orders_that_no_sentence_reaches_are_left_out(cli, write):
    text = write("t.txt", "fox\n")
    assert len(cli("stats", text, "--order", 5, "--json").json["orders"]) == 3
    assert "1 different words" in cli("stats", text, "--order", 5, "--test", text).out


def test_the_plot_names_each_orders_fitted_slope(cli, write, tmp_path):
    # With </s>, N_1 = 36, N_2 = 9 and N_3 = 4: exactly 36 / r^2.
    counts = [1] * 35 + [2] * 9 + [3] * 4
    text = write("t.txt", " ".join(f"{i} " * count for i, count in enumerate(counts)))
    assert cli("stats", text, "--order", 1, "--plot", "counts.svg").status == 0
    assert "1-grams, slope -2.00" in (tmp_path / "counts.svg").read_text()
    assert "End the name in .svg" in cli("stats", text, "--plot", "counts.png").err


def test_one_count_gives_no_line(cli, write, tmp_path):
    found = cli("stats", write("t.txt", "red fox\n"), "--plot", "counts.svg", "--json").json
    assert {(n["slope"], n["intercept"]) for n in found["orders"]} == {(None, None)}
    assert "slope" not in (tmp_path / "counts.svg").read_text()

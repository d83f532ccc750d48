import math
from itertools import product

import pytest

import asrlm
from asrlm.metrics.spelling import spelling_log_probability

LN_10 = math.log(10)


def spelling_by_formula(word, words):
    text = " ".join(["", *words, ""]).encode()
    pairs = [text[at : at + 2] for at in range(len(text) - 1)]
    spelt, total = f" {word} ".encode(), 0.0
    for at in range(len(spelt) - 1):
        after = [pair[1] for pair in pairs if pair[0] == spelt[at]]
        alone = (text[1:].count(spelt[at + 1]) + 1) / (len(pairs) + 256)
        kinds = len(set(after)) or 1
        total += math.log((after.count(spelt[at + 1]) + kinds * alone) / (len(after) + kinds))
    return total


@pytest.mark.parametrize("word", ["owl", "rex", "café", "狐"])
def test_a_spelling_follows_the_formula_in_either_case(word):
    words = ["red", "fox", "reef"]
    found = spelling_log_probability([word.upper(), word], asrlm.Vocabulary(words))
    assert found == pytest.approx(2 * spelling_by_formula(word, words))


def test_spellings_share_at_most_a_probability_of_one():
    vocabulary = asrlm.Vocabulary(["a" * 50, "ab" * 40, "b", "a", "ba"])
    words = ["".join(letters) for size in range(1, 8) for letters in product("ab", repeat=size)]
    assert 0 < sum(math.exp(spelling_log_probability([word], vocabulary)) for word in words) < 1


def test_each_word_counts_with_its_space_or_line_end(model_m, cli, write):
    result = cli("perplexity", write("t.txt", "red  fox\nred\n"), "--lm", model_m, "--json").json
    assert result["bits_per_character"] == pytest.approx(1.9 * math.log2(10) / 12)


def test_an_unknown_word_is_spelt_out(model_m):
    nats = (0.9 + 2.0) * LN_10 - spelling_by_formula("owl", ["red", "fox"])
    result = asrlm.perplexity(["red fox", "red owl"], model_m)
    assert result.bits_per_character == pytest.approx(nats / math.log(2) / 16)


def test_a_texts_own_unk_is_not_spelt(model_m):
    result = asrlm.perplexity(["red <unk>"], model_m)
    assert result.bits_per_character == pytest.approx(2.0 * math.log2(10) / 10)


def test_a_small_vocabulary_wins_on_perplexity_but_not_on_bits_per_character():
    text = ["the quick brown fox jumps", "the lazy brown dog sleeps", "the quick dog jumps"]
    whole, cheat = (
        asrlm.perplexity(text, asrlm.train_ngram(text, order=1, vocabulary_size=size))
        for size in (None, 1)
    )
    assert cheat.perplexity < whole.perplexity
    assert cheat.bits_per_character > 2 * whole.bits_per_character

import math
import tracemalloc

import pytest

import asrlm
from tests.samples import LN_10, MODEL_WITH_ZERO, MODEL_WITHOUT_UNKNOWN


def test_ends_count_and_lines_pool(model_m):
    result = asrlm.perplexity("red fox\nred", model_m)
    assert (result.tokens, result.log_probability) == (5, pytest.approx(-1.9 * LN_10))
    assert result.perplexity == pytest.approx(2.3988, abs=1e-4)
    assert result.cross_entropy == pytest.approx(math.log2(2.3988), abs=1e-4)


def test_with_and_without_oovs(model_m):
    result = asrlm.perplexity("red owl", model_m)
    assert (result.oov, result.oov_rate, result.zeros) == (1, 0.5, 0)
    assert (result.perplexity, result.perplexity_without_oov) == pytest.approx(
        (4.6416, 2.5119), abs=1e-4
    )


def test_another_letter_case(model_m, caplog):
    result = asrlm.perplexity("RED Fox", model_m)
    assert (result.oov, result.log_probability) == (0, pytest.approx(-0.9 * LN_10))
    assert "one letter case" in caplog.text


def test_a_model_without_unknown(write):
    result = asrlm.perplexity("red owl", write("m.arpa", MODEL_WITHOUT_UNKNOWN))
    assert (result.log_probability, result.perplexity) == (-math.inf, math.inf)
    assert (result.oov, result.zeros) == (1, 1)
    assert result.perplexity_without_oov == pytest.approx(2.5119, abs=1e-4)


def test_a_zero(write):
    result = asrlm.perplexity("red fox", write("z.arpa", MODEL_WITH_ZERO))
    assert (result.log_probability, result.zeros, result.perplexity) == (-math.inf, 1, math.inf)


def test_a_scorer_of_whole_sentences():
    class Digits:
        def score(self, sentences, contexts=None):
            return [(len(sentence.split()) + 1) * math.log(0.1) for sentence in sentences]

    assert asrlm.perplexity(["1 2 3", "4"], Digits()).perplexity == pytest.approx(10)


def test_an_ngram_holds_one_block_of_a_long_text_at_a_time(model_m, write, monkeypatch):
    monkeypatch.setattr("asrlm.formats.files.BLOCK_CHARACTERS", 1 << 12)
    monkeypatch.setenv("ASRLM_JOBS", "1")
    model, lines, peaks = asrlm.load_model(model_m), "red fox\nowl\nred\n", []
    once = asrlm.perplexity(lines, model)
    for times in (10_000, 100_000):
        path = write("text", lines * times)
        tracemalloc.start()
        result = asrlm.perplexity(path, model)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        sums = {n: times * vars(once)[n] for n in ("log_probability", "tokens", "sentences", "oov")}
        assert vars(result) == pytest.approx(vars(once) | sums)
    assert peaks[1] < 2 * peaks[0]

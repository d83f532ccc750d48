"""What a command makes of files, its function makes of objects."""

import math

import pytest

import asrlm


def unigram(text):
    return asrlm.train_ngram(text, order=1, smoothing="mle")


def test_mix_takes_objects_and_fits_or_takes_weights():
    models = [unigram("a a a"), unigram("b")]
    mixed = asrlm.mix(models, weight=[0.2, 0.8])
    assert mixed.score(["a"]) == pytest.approx([math.log(0.2 * 0.75 * (0.2 * 0.25 + 0.8 * 0.5))])
    assert asrlm.mix(models, tune_on=["a a", "a"]).weights[0] > 0.95


def test_mix_writes_a_merged_model_or_names_files(tmp_path):
    models = [unigram("a a a"), unigram("b")]
    merged = asrlm.mix(models, out=tmp_path / "m.arpa")
    again = asrlm.mix(tmp_path / "m.arpa", out=tmp_path / "m.toml")
    for model in (merged, again, asrlm.load_model(tmp_path / "m.toml")):
        assert model.score(["b"]) == pytest.approx([math.log(0.25 * 0.375)])
    with pytest.raises(asrlm.AsrlmError, match="only name files"):
        asrlm.mix(models, out=tmp_path / "m.toml")


def test_prune_leaves_its_input_whole():
    text = ["a b", "a b", "a c"]
    model = asrlm.train_ngram(text, order=2)
    assert asrlm.prune(model, min_count=2, train=text).ngram_counts == [6, 3]
    assert asrlm.prune(model, size=7).ngram_counts == [6, 1]
    assert model.ngram_counts == [6, 5]


def test_train_grammar_learns_relative_frequencies(write, tmp_path):
    model = asrlm.train_grammar(write("g.cfg", "S -> 'a' | 'b'"), ["a", "a", "a", "b"])
    model.save(tmp_path / "g.pcfg")
    for grammar in (model, asrlm.load_model(tmp_path / "g.pcfg")):
        assert grammar.score(["a", "b"]) == pytest.approx([math.log(0.75), math.log(0.25)])


def test_train_neural_passes_its_settings_on(tmp_path):
    pytest.importorskip("torch")
    text = ["red fox"] * 40
    model = asrlm.train_neural(text, architecture="rnn", size=4, epochs=1, held_out=text[:2])
    model.save(tmp_path / "m.safetensors")
    assert "rnn" in repr(model)
    assert asrlm.load_model(tmp_path / "m.safetensors").score(text) == pytest.approx(
        model.score(text)
    )
    with pytest.raises(TypeError, match="epoch"):
        asrlm.train_neural(text, epoch=1)


def test_no_output_replaces_an_input(write, model_m):
    grammar, text = write("g.cfg", "S -> 'red'"), write("text", "red\n")
    for make in (
        lambda: asrlm.prune(model_m, size=6, out=model_m),
        lambda: asrlm.mix([model_m], out=model_m),
        lambda: asrlm.train_grammar(grammar, [text], out=text),
        lambda: asrlm.train_neural(text, out=text),
    ):
        with pytest.raises(asrlm.AsrlmError, match="replace an input"):
            make()


def test_convert_and_the_statistics_of_lists_have_functions(write, tmp_path):
    model = asrlm.train_ngram(["red fox", "red hen"])
    model.save(tmp_path / "m.arpa")
    asrlm.convert(tmp_path / "m.arpa", tmp_path / "m.asrlm")
    assert asrlm.load_model(tmp_path / "m.asrlm").ngram_counts == model.ngram_counts
    texts = enumerate(["red box", "red fox"])
    lists = [{"utterance": "u", "text": text, "scores": {"acoustic": -n}} for n, text in texts]
    found = asrlm.stats(lists, ref={"u": "red fox"})
    assert asrlm.stats(lists).sizes == found.sizes
    assert (found.first_pass.wer, found.oracle.wer, found.density) == (0.5, 0, 2)

"""Against figures that Kaldi and a plain search made of real lattices."""

import pytest

import asrlm
from asrlm import Weights

GRAPH_AT_TEN = Weights(column_weights={"old_lm": 10})


@pytest.fixture(scope="module")
def model(books_4gram):
    return asrlm.load_model(books_4gram)


@pytest.fixture(scope="module")
def halves(shared):
    folders = {half: shared / "librispeech/lattices" / half for half in ("tune", "eval")}
    return {
        half: (asrlm.read_hypotheses(folder), asrlm.read_transcripts(folder / "reference.txt"))
        for half, folder in folders.items()
    }


@pytest.fixture(scope="module")
def kaldi(shared):
    return shared / "formats/kaldi/librispeech"


def test_the_totals_are_exact(shared, halves, model):
    listed = asrlm.read_transcripts(shared / "librispeech/lattices/tune/best-scores.txt")
    best = asrlm.rescore(halves["tune"][0], lm=model, weights=Weights(lm_weights=(8,))).best
    expected = {utterance: float(score) for utterance, score in listed.items()}
    assert len(expected) == 240
    assert {u: choice.score for u, choice in best.items()} == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("half", "errors"), [("tune", 400), ("eval", 589)])
def test_oracle_errors(halves, half, errors):
    lattices, references = halves[half]
    assert asrlm.wer(references, lattices.oracle(references)).errors == errors


def test_kaldis_binary_and_text_archives_give_kaldis_best_paths(kaldi):
    binary, text = (
        asrlm.rescore(
            asrlm.read_hypotheses(kaldi / name, words=kaldi / "words.txt"),
            weights=GRAPH_AT_TEN,
            ref=kaldi / "reference.txt",
        )
        for name in ("lat.1.gz", "lat.1.txt.gz")
    )
    expected = dict(asrlm.read_transcripts(kaldi / "best-path.txt"))
    assert dict(binary.transcripts) == dict(text.transcripts) == expected
    assert binary.evaluation.errors == 103
    scores = [[choice.score for choice in result.best.values()] for result in (binary, text)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def test_swapping_the_lm_of_kaldis_lattices(kaldi, model):
    lattices = asrlm.read_hypotheses(kaldi, words=kaldi / "words.txt", old_lm=kaldi / "old.arpa.gz")
    weights = Weights(lm_weights=(10,))
    result = asrlm.rescore(lattices, lm=model, weights=weights, ref=kaldi / "reference.txt")
    assert result.evaluation.errors == 76
    assert dict(result.transcripts) == dict(asrlm.read_transcripts(kaldi / "best-path-swapped.txt"))


def test_minimum_bayes_risk_is_kaldis_up_to_a_word(kaldi):
    lattices = asrlm.read_hypotheses(kaldi / "lat.1.gz", words=kaldi / "words.txt")
    result = asrlm.rescore(lattices, weights=GRAPH_AT_TEN, mbr=True)
    assert asrlm.wer(kaldi / "mbr.txt", kaldi / "best-path.txt").errors > 5
    assert asrlm.wer(kaldi / "mbr.txt", result.transcripts).errors <= 1


def test_a_kaldi_decoding_folder(shared):
    folder = shared / "formats/kaldi/yesno"
    words = dict(line.split()[::-1] for line in (folder / "words.txt").read_text().splitlines())
    expected = {
        utterance: " ".join(words[word] for word in ids.split())
        for utterance, ids in asrlm.read_transcripts(folder / "10.tra").items()
    }
    lattices = asrlm.read_hypotheses(folder, words=folder / "words.txt")
    assert dict(asrlm.rescore(lattices, weights=GRAPH_AT_TEN).transcripts) == expected


def test_the_example_of_the_htk_book(shared):
    folder, weights = shared / "formats/slf/theanolm", Weights(column_weights={"old_lm": 1})
    for name in ("lattice.slf", "lattice.lat"):
        lattices = asrlm.read_hypotheses(folder / name, words=folder / "words.txt")
        best = asrlm.rescore(lattices, weights=weights).best["utterance_123"]
        assert (best.text, best.score) == ("it didn't elaborate", pytest.approx(-20218.25))

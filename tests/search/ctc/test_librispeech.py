"""The search on the emissions of wav2vec2-base-960h."""

import json

import numpy as np
import pytest

import asrlm
from tests.search.ctc.tiny import Plain, weights


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "librispeech/emissions"


@pytest.fixture(scope="module")
def model(books_4gram):
    return asrlm.load_model(books_4gram)


@pytest.fixture(scope="module")
def decode(folder):
    return lambda source, **options: asrlm.decode(source, labels=folder / "vocab.json", **options)


@pytest.fixture(scope="module")
def some(folder):
    with np.load(folder / "eval/emissions.npz") as archive:
        return {utterance: archive[utterance] for utterance in list(archive)[::4]}


def on(folder, half):
    files = (folder / half / "emissions.npz", folder / half / "reference.txt")
    return [files[0], "--ref", files[1], "--labels", folder / "vocab.json", "--json"]


@pytest.mark.parametrize(("half", "errors"), [("tune", 329), ("eval", 395)])
def test_greedy_errors(cli, folder, half, errors):
    assert cli("decode", *on(folder, half), "--greedy").json["errors"] == errors


def test_the_factors_are_tuned_with_the_model(cli, folder, books_4gram):
    weights = cli("tune", *on(folder, "tune"), "--lm", books_4gram).json["weights"]
    weight, columns = weights["lm_weights"][0], weights["column_weights"]
    assert columns.pop("departures") > 0
    assert columns == {"spelling": weight, "cache": weight}


def test_lists_hold_the_doubts_of_the_whole_utterance(decode, folder, some, model):
    """Lists that vary only in their last words could mend about a tenth of the errors."""
    references = asrlm.read_transcripts(folder / "eval/reference.txt")
    lists = decode(some, lm=model, weights=weights(0.35, oov_penalty=-5), nbest=30).lists
    found = asrlm.rescore(lists, ref={u: references[u] for u in some}).evaluation
    assert found.oracle_wer < 0.65 * found.first_pass_wer


def test_the_plain_interface_finds_what_the_tables_do(decode, some, model):
    chosen = weights(0.4, word_bonus=0.5, oov_penalty=-5)
    compiled, plain = (decode(some, lm=lm, weights=chosen, nbest=3) for lm in (model, Plain(model)))
    assert list(plain.lists.texts) == list(compiled.lists.texts)
    assert plain.lists.columns["acoustic"] == pytest.approx(compiled.lists.columns["acoustic"])


def test_one_long_recording_decodes_as_well_as_its_parts(decode, folder, some, model):
    references = asrlm.read_transcripts(folder / "eval/reference.txt")
    pause = np.eye(32)[[4]] * 30
    joined = np.concatenate([part for frames in some.values() for part in (frames, pause)])
    options = {"lm": model, "weights": weights(0.33, word_bonus=0.5, oov_penalty=-6)}
    whole = decode(joined, ref={"1": " ".join(references[u] for u in some)}, **options)
    parts = decode(some, ref={u: references[u] for u in some}, **options)
    assert whole.evaluation.errors <= 1.05 * parts.evaluation.errors


def test_word_times_agree_with_the_forced_alignment_of_torchaudio(decode, folder, some, model):
    torch, functional = pytest.importorskip("torch"), pytest.importorskip("torchaudio").functional
    columns = json.loads((folder / "vocab.json").read_text())
    result, gaps = decode(some, lm=model, weights=weights(0.33), times=True, frame_shift=0.02), []
    for utterance, frames in some.items():
        text = result.best[utterance].text + " "  # the network ends every word so, the last too
        target = torch.tensor([[columns[letter] for letter in text.replace(" ", "|")]])
        path, scores = functional.forced_align(torch.tensor(frames)[None].float(), target, blank=0)
        spans, first = functional.merge_tokens(path[0], scores[0]), 0
        for word in result.words[utterance]:
            start, end = spans[first].start, spans[first + len(word.word) - 1].end
            gaps.append(max(abs(word.start - 0.02 * start), abs(word.end - 0.02 * end)))
            first += len(word.word) + 1
        assert first == len(text)
    assert np.mean(np.array(gaps) < 0.001) > 0.99


def test_wrong_words_have_less_confidence(decode, folder, some):
    references = asrlm.read_transcripts(folder / "eval/reference.txt")
    result, right, wrong = decode(some, times=True, frame_shift=0.02), [], []
    for utterance, words in result.words.items():
        aligned = asrlm.align(references[utterance], result.best[utterance].text)
        for word, pair in zip(words, [p for p in aligned if p.hypothesis], strict=True):
            (right if pair.operation == "match" else wrong).append(word.posterior)
    assert np.mean(np.array(right)[:, None] > wrong) > 0.85  # the area under the ROC curve

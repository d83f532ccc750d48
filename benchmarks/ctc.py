"""CTC beam search with the 4-gram of books-1, on the emissions of 480 LibriSpeech utterances."""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import asrlm
from benchmarks.harness import ASRLM, DATA, PEERS, WORK, Row, run, take_turns
from benchmarks.ngram import books_model

EMISSIONS = DATA / "librispeech/emissions"
LABELS = EMISSIONS / "vocab.json"
HOT_WORDS = DATA / "librispeech/hot-words"
SPEED_UP, HOT_SPEED_UP = 5, 10
LONG_LIST = 100_000


def peer_python() -> Path:
    """pyctcdecode needs NumPy 1, so it has an environment of its own."""
    folder = WORK / "pyctcdecode"
    if not (folder / "installed").exists():
        run([sys.executable, "-m", "venv", folder])
        run([folder / "bin/python", "-m", "pip", "install", "pyctcdecode==0.5.0", "kenlm"])
        (folder / "installed").touch()
    return folder / "bin/python"


def search() -> Iterator[Row]:
    """Each side has the weights that suit `tune`, and times `eval` once its model is loaded."""
    model, weights = books_model(), WORK / "ctc-weights.json"
    dev = [EMISSIONS / "tune/emissions.npz", "--ref", EMISSIONS / "tune/reference.txt"]
    run([*ASRLM, "tune", *dev, "--labels", LABELS, "--lm", model, "-o", weights])
    inputs = [EMISSIONS / "eval/emissions.npz", LABELS, model]
    commands = [
        [sys.executable, PEERS / "asrlm_ctc.py", *inputs, weights],
        [peer_python(), PEERS / "pyctcdecode_ctc.py", *inputs],
    ]
    rounds = [[timing.json for timing in one] for one in take_turns(*commands)]
    ours, theirs = (median(one[side]["seconds"] for one in rounds) for side in range(2))
    our_wer, their_wer = (
        asrlm.wer(EMISSIONS / "eval/reference.txt", side["texts"]).wer for side in rounds[0]
    )
    yield Row(
        "CTC beam search, one thread",
        f"CPU {ours:.2f} s, WER {our_wer:.2%}",
        "pyctcdecode, beam 100",
        f"CPU {theirs:.2f} s, WER {their_wer:.2%}",
        f"{theirs / ours:.1f}x faster",
        f"at least {SPEED_UP}x, at a lower WER",
        theirs >= SPEED_UP * ours and our_wer < their_wer,
    )


def hot_words() -> Iterator[Row]:
    """With 100 phrases for each utterance, and then with one long list at its default bonus."""
    model, weights = books_model(), WORK / "hot-weights.json"
    lists, long_list = HOT_WORDS / "test_clean.jsonl.gz", WORK / "long-list.txt"
    dev = [EMISSIONS / "tune/emissions.npz", "--ref", EMISSIONS / "tune/reference.txt"]
    run(
        [
            *ASRLM,
            "tune",
            *dev,
            "--labels",
            LABELS,
            "--lm",
            model,
            "--hot-words",
            lists,
            "-o",
            weights,
        ]
    )
    with gzip.open(HOT_WORDS / "rare-words.txt.gz", "rt") as rare:
        long_list.write_text("\n".join(rare.read().split()[::2][:LONG_LIST]))
    inputs = [EMISSIONS / "eval/emissions.npz", LABELS, model]
    commands = [
        [sys.executable, PEERS / "asrlm_hot_words.py", *inputs, weights, lists, long_list],
        [peer_python(), PEERS / "pyctcdecode_ctc.py", *inputs, lists],
    ]
    ours, theirs = zip(*([t.json for t in one] for one in take_turns(*commands)), strict=True)
    short, none, long, build = (median(one[key] for one in ours) for key in ours[0])
    peer = median(one["seconds"] for one in theirs)
    yield Row(
        "CTC beam search, 100 hot words an utterance",
        f"CPU {short:.2f} s",
        "pyctcdecode, beam 100",
        f"CPU {peer:.2f} s",
        f"{peer / short:.1f}x faster",
        f"at least {HOT_SPEED_UP}x",
        peer >= HOT_SPEED_UP * short,
    )
    yield Row(
        f"CTC beam search, one list of {LONG_LIST:,} hot words",
        f"CPU {long:.2f} s, after {build:.2f} s to build",
        "asrlm with no list",
        f"CPU {none:.2f} s",
        f"{long / none:.1f}x the time",
        "at most 2x, after 5 s",
        long <= 2 * none and build <= 5,
    )


JOBS = [search, hot_words]

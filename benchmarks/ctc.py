"""CTC beam search with the 4-gram of books-1, on the emissions of 480 LibriSpeech utterances."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import asrlm
from benchmarks.harness import ASRLM, DATA, PEERS, RUNS, WORK, Row, run
from benchmarks.ngram import books_model

EMISSIONS = DATA / "librispeech/emissions"
LABELS = EMISSIONS / "vocab.json"
SPEED_UP = 5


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
    rounds = [[run(command).json for command in commands] for _ in range(RUNS)]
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


JOBS = [search]

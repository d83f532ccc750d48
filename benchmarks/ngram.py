"""Training, loading and scoring n-gram models, beside KenLM."""

import gzip
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import (
    ASRLM,
    DATA,
    PEERS,
    WORK,
    Command,
    Row,
    at_most,
    check_same,
    race,
    run,
    take_turns,
)
from benchmarks.lmplz import lmplz

NBEST = DATA / "librispeech/nbest"
OURS, THEIRS = WORK / "asrlm.arpa", WORK / "lmplz.arpa"


def text(*names: str) -> Path:
    """Texts unpacked into one file, so that neither side spends time on gzip."""
    path = WORK / f"{'+'.join(names)}.txt"
    if not path.exists():
        with path.with_suffix(".part").open("wb") as joined:
            for name in names:
                with gzip.open(DATA / f"librispeech/text/{name}.txt.gz") as part:
                    shutil.copyfileobj(part, joined)
        path.with_suffix(".part").rename(path)
    return path


def train(source: Path, model: Path) -> Command:
    return [*ASRLM, "train", source, "--order", 4, "-o", model]


def train_lmplz(source: Path, memory: str = "2G") -> Command:
    return [lmplz(), "-o", 4, "-S", memory, "-T", WORK, "--text", source, "--arpa", THEIRS]


def check_same_model() -> None:
    references = NBEST / "test_clean/reference.txt"
    ours, theirs = (
        run([*ASRLM, "perplexity", references, "--keyed", "--lm", model, "--json"]).json[
            "perplexity"
        ]
        for model in (OURS, THEIRS)
    )
    check_same("perplexity", ours, theirs, 1e-5)


def books_model() -> Path:
    """The 4-gram of books-1 as lmplz writes it, which is not in the order that we store."""
    path = WORK / "books-1.arpa"
    if not path.exists():
        run(train_lmplz(text("books-1")))
        THEIRS.rename(path)
    return path


def training() -> Iterator[Row]:
    ours, theirs = race(train(text("books-1"), OURS), train_lmplz(text("books-1")))
    check_same_model()
    THEIRS.replace(WORK / "books-1.arpa")
    yield at_most("Text to 4-gram ARPA", ours, "lmplz -S 2G", theirs, 0.5)
    yield Row(
        "... its memory",
        "",
        "",
        "",
        f"{ours.megabytes:.0f} MB",
        "at most 600 MB",
        ours.megabytes <= 600,
    )


def loading() -> Iterator[Row]:
    ours, theirs = race(
        [*ASRLM, "perplexity", text("books-2"), "--lm", books_model(), "--json"],
        [sys.executable, PEERS / "kenlm_perplexity.py", books_model(), text("books-2")],
    )
    check_same("perplexity", ours.json["perplexity"], theirs.json["perplexity"], 1e-5)
    yield at_most("Load ARPA, perplexity of books-2", ours, "kenlm", theirs, 0.6)
    ratio = ours.megabytes / theirs.megabytes
    yield Row("... its memory", "", result=f"{ratio:.2f}x", goal="at most 1.3x", met=ratio <= 1.3)


def scoring() -> Iterator[Row]:
    scripts = [PEERS / "asrlm_scoring.py", PEERS / "kenlm_perplexity.py"]
    commands = [[sys.executable, script, books_model(), text("books-2")] for script in scripts]
    rounds = [[timing.json for timing in one] for one in take_turns(*commands)]
    check_same("perplexity", *(side["perplexity"] for side in rounds[0]), 1e-5)
    ours, theirs = (
        median(result["tokens"] / result["seconds"] / 1e6 for result in side)
        for side in zip(*rounds, strict=True)
    )
    speeds = f"{ours:.1f}M tokens/s", "kenlm", f"{theirs:.1f}M tokens/s"
    yield Row(
        "Score books-2, model loaded",
        *speeds,
        f"{ours / theirs:.2f}x",
        "at least 1.5x",
        ours >= 1.5 * theirs,
    )


def opening() -> Iterator[Row]:
    binary, sentence = WORK / "books-1.asrlm", WORK / "sentence.txt"
    ngrams = sum(run([*train(text("books-1"), binary), "--json"]).json["ngrams"])
    sentence.write_text("THE OLD MAN LOOKED AT THE SEA\n")
    [ours] = race([*ASRLM, "perplexity", sentence, "--lm", binary, "--json"])
    peer = run([sys.executable, PEERS / "kenlm_perplexity.py", books_model(), sentence])
    check_same("perplexity", ours.json["perplexity"], peer.json["perplexity"], 1e-5)
    size = binary.stat().st_size / ngrams
    yield Row(
        "Open .asrlm, score a sentence",
        ours,
        "",
        "",
        f"{ours.wall:.2f} s",
        "under 1 s",
        ours.wall < 1,
    )
    yield Row("... its size", "", "", "", f"{size:.1f} bytes an n-gram", "at most 24", size <= 24)


def comparing() -> Iterator[Row]:
    dev, test, out = NBEST / "dev_other", NBEST / "test_other", WORK / "compare"
    sets = [
        "--dev",
        dev,
        "--dev-ref",
        dev / "reference.txt",
        "--test",
        test,
        "--test-ref",
        test / "reference.txt",
    ]
    ours, theirs = race(
        [
            *ASRLM,
            "compare",
            "--train",
            text("books-1"),
            "--order",
            4,
            *sets,
            "--out",
            out,
            "--json",
        ],
        [sys.executable, PEERS / "kenlm_pipeline.py", lmplz(), text("books-1"), THEIRS, dev, test],
        before=lambda: shutil.rmtree(out, ignore_errors=True),
    )
    row = next(row for row in ours.json["rows"] if row["smoothing"] == "modified-kneser-ney")
    # We leave the few sentences that are references out of the text, and the peer does not.
    check_same("perplexity", row["perplexity"], theirs.json["perplexity"], 1e-4)
    check_same("WER", row["wer"], theirs.json["wer"], 0.01)  # the weights are tuned differently
    yield at_most("compare, nine 4-grams", ours, "lmplz + kenlm + grid, one 4-gram", theirs, 1)


def growth() -> Iterator[Row]:
    texts = [text("train-clean-100"), text("books-1"), text(*(f"books-{n}" for n in range(1, 5)))]
    timings = race(*(train(source, OURS) for source in texts))
    for small, large, words in zip(timings[:-1], timings[1:], ((0.99, 10), (10, 40)), strict=True):
        more = words[1] / words[0]
        time, memory = large.wall / small.wall / more, large.megabytes / small.megabytes / more
        result = f"time {time:.2f}x, memory {memory:.2f}x a word"
        job, peer = f"Train on {words[1]}M words", f"itself on {words[0]:.0f}M"
        yield Row(job, large, peer, small, result, "at most 1.5x", max(time, memory) <= 1.5)


JOBS = [training, loading, scoring, opening, comparing, growth]

"""Word error rate, beside jiwer; and how fast the command and the demo start."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import ASRLM, DATA, PEERS, WORK, Row, Timing, at_most, check_same, race, run

LONG = 100_000  # words


def lines(name: str) -> list[str]:
    files = sorted((DATA / "librispeech/nbest").glob(f"*/{name}"))
    return [
        line.partition(" ")[2] for file in files for line in sorted(file.read_text().splitlines())
    ]


def race_jiwer(references: list[str], hypotheses: list[str]) -> list[Timing]:
    paths: list[Path] = [WORK / "reference.txt", WORK / "hypothesis.txt"]
    for path, texts in zip(paths, (references, hypotheses), strict=True):
        path.write_text("".join(f"u{number} {text}\n" for number, text in enumerate(texts)))
    timings = race(
        [*ASRLM, "wer", *paths, "--json"], [sys.executable, PEERS / "jiwer_wer.py", *paths]
    )
    check_same("errors", *(timing.json["errors"] for timing in timings))
    return timings


def race_pairs(count: int) -> list[Timing]:
    """The first pass on the four LibriSpeech sets, repeated as often as needed."""
    return race_jiwer(
        *(list(islice(cycle(lines(name)), count)) for name in ("reference.txt", "text"))
    )


def many_pairs() -> Iterator[Row]:
    ours, theirs = race_pairs(250_000)
    yield at_most("wer on 250,000 pairs", ours, "jiwer", theirs, 0.15)


def one_long_pair() -> Iterator[Row]:
    """The first pass on as many utterances as have 100,000 words, and on the next ones."""
    references, hypotheses, words, count = lines("reference.txt"), lines("text"), 0, 0
    while words < LONG:
        words, count = words + len(references[count].split()), count + 1
    reference = " ".join(references[:count])
    ours, theirs = race_jiwer([reference], [" ".join(hypotheses[:count])])
    yield at_most(f"wer on one pair of {LONG:,} words", ours, "jiwer", theirs, 1.2)
    unrelated = " ".join(hypotheses[count:]).split()[:LONG]
    ours, theirs = race_jiwer([reference], [" ".join(unrelated)])
    yield Row("... that are unrelated", ours, "jiwer", theirs, f"{ours.wall / theirs.wall:.2f}x")


def earnings_calls() -> Iterator[Row]:
    calls = DATA / "earnings/test"
    systems = sorted(folder for folder in calls.iterdir() if folder.name != "reference")
    [ours] = race([*ASRLM, "wer", calls / "reference", *systems, "--normalise", "whisper"])
    job = "wer of six systems on 11 earnings calls, normalised"
    yield Row(job, ours, "", "", f"{ours.wall:.1f} s", "under 15 s", ours.wall < 15)


def starting() -> Iterator[Row]:
    [help_text] = race([*ASRLM, "--help"])
    yield Row(
        "--help",
        help_text,
        "",
        "",
        f"{help_text.wall:.2f} s",
        "at most 0.3 s",
        help_text.wall <= 0.3,
    )
    ours, theirs = race_pairs(10)
    yield Row(
        "wer on ten lines",
        ours,
        "jiwer",
        theirs,
        f"{ours.wall:.2f} s",
        "at most 1 s",
        ours.wall <= 1,
    )


def demo() -> Iterator[Row]:
    """One run each. The kernels go to an empty folder, as after installing."""
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        out = Path(folder, "out")
        command = ["env", f"NUMBA_CACHE_DIR={folder}", *ASRLM, "demo", "--out", out]
        yield Row("demo, its first run, with compiling", run(command))
        yield Row("... again", run(command))
        shutil.rmtree(out)
        yield Row("... with no stage cached", run(command))


JOBS = [many_pairs, one_long_pair, earnings_calls, starting, demo]

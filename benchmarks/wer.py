"""Word error rate, beside jiwer; and how fast the command starts."""

import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import ASRLM, DATA, PEERS, WORK, Row, Timing, at_most, check_same, race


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
    references, words, count = lines("reference.txt"), 0, 0
    while words < 100_000:
        words, count = words + len(references[count].split()), count + 1
    ours, theirs = race_jiwer([" ".join(references[:count])], [" ".join(lines("text")[:count])])
    result, met = (
        f"{ours.wall:.1f} s, {ours.megabytes:.0f} MB",
        ours.wall < 10 and ours.megabytes < 500,
    )
    yield Row(
        "wer on one pair of 100,000 words",
        ours,
        "jiwer",
        theirs,
        result,
        "seconds, under 500 MB",
        met,
    )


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


JOBS = [many_pairs, one_long_pair, earnings_calls, starting]

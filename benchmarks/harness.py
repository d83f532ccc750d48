"""Times commands. A benchmark file lists in `JOBS` functions that yield `Row`s."""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

DATA = Path(os.environ.get("ASRLM_DATA", "data")).resolve()
WORK = Path(__file__).parent / "work"
PEERS = Path(__file__).parent / "peers"
ASRLM = [sys.executable, "-m", "asrlm"]
RUNS = int(os.environ.get("ASRLM_BENCHMARK_RUNS", "3"))
LONG_ROUND = 60  # seconds; a round that takes longer is not repeated

Command = Sequence[str | Path | float]


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # peak resident memory
    own_megabytes: float  # the same without mapped files, sampled
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, CPU {self.cpu:.2f} s, {self.megabytes:,.0f} MB"


Rounds = list[list[Timing]]


class Row(NamedTuple):
    job: str
    ours: Timing | str
    peer: str = ""
    theirs: Timing | str = ""
    result: str = ""  # the figure that the goal is about
    goal: str = ""
    met: bool | None = None  # None where there is no goal


def run(command: Command) -> Timing:
    stopwatch = [sys.executable, "-S", Path(__file__).with_name("stopwatch.py")]
    result = subprocess.run(list(map(str, [*stopwatch, *command])), capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return Timing(*map(float, result.stderr.split()[-4:]), result.stdout)


def take_turns(*commands: Command, before: Callable[[], object] = lambda: None) -> Rounds:
    """A timing of each command in each round. `before` is called ahead of every run."""
    rounds: Rounds = []
    for _ in range(RUNS):
        rounds.append([])
        for command in commands:
            before()
            rounds[-1].append(run(command))
        if sum(timing.wall for timing in rounds[0]) > LONG_ROUND:
            break
    return rounds


def race(*commands: Command, before: Callable[[], object] = lambda: None) -> list[Timing]:
    """The median of each command. The first, ours, runs once more beforehand, so that its kernels
    are compiled."""
    before()
    run(commands[0])
    rounds = take_turns(*commands, before=before)
    return [
        Timing(
            *(median(timing[field] for timing in timings) for field in range(4)), timings[0].output
        )
        for timings in zip(*rounds, strict=True)
    ]


def at_most(job: str, ours: Timing, peer: str, theirs: Timing, ratio: float) -> Row:
    """A goal for the ratio of wall times."""
    measured = ours.wall / theirs.wall
    return Row(
        job, ours, peer, theirs, f"{measured:.2f}x", f"at most {ratio:g}x", measured <= ratio
    )


def check_same(what: str, ours: Any, theirs: Any, tolerance: float = 0.0) -> None:
    """A time means nothing unless both sides got the same answer. The tolerance is relative."""
    if ours != theirs and not (tolerance and abs(ours - theirs) <= tolerance * abs(theirs)):
        sys.exit(f"The two sides disagree on {what}: {ours} against {theirs}")


def print_header() -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    print(f"The median of {RUNS} rounds, or one if it takes over {LONG_ROUND} s\n")
    print("| Job | asrlm | Peer | Its cost | Result | Goal |\n|---|---|---|---|---|---|")


def print_row(row: Row) -> None:
    verdict = {True: ": met", False: ": **missed**", None: ""}[row.met]
    cells = [*row[:5], row.goal + verdict]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)

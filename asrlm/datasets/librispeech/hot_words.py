"""The biasing lists of Le et al. (2021), and lists by their rule for the dev sets."""

import hashlib
import json
import random
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asrlm.datasets.download import Download
from asrlm.datasets.librispeech import lists
from asrlm.datasets.steps import Step
from asrlm.formats.files import read_lines, read_text, write_lines

SERVER = (
    "https://raw.githubusercontent.com/facebookresearch/fbai-speech/"
    "43cdb3ca9644a755d5c6cc55cbcc91132f85ed44/is21_deep_bias"
)
COMMON, RARE = "common-words.txt.gz", "rare-words.txt.gz"
DEV_LISTS = {name: f"{name}.jsonl.gz" for name in ("dev_clean", "dev_other")}
DISTRACTORS, SEED = 100, 0


def _as_lists(rows: Iterable[str]) -> list[str]:
    """A row has an id, the text, its rare words and the whole list, parted by tabs."""
    cells = (row.split("\t") for row in rows)
    return sorted(_record(row[0], re.findall(r'"(.+?)"', row[-1])) for row in cells)


def _as_transcripts(rows: Iterable[str]) -> list[str]:
    return sorted(" ".join(row.partition("\t")[::2]) for row in rows)


def _record(utterance: str, words: Iterable[str]) -> str:
    return json.dumps({"utterance": utterance, "phrases": sorted(set(words))})


class Published(NamedTuple):
    origin: str  # in the repository
    megabytes: float
    convert: Callable[[Iterable[str]], list[str]]
    sha256: str  # of the converted text, since the repository states no digest


FILES = {
    COMMON: Published(
        "words/common_words_5k.txt",
        0.04,
        sorted,
        "9d1a43d353fd04ff77cd956e07b0366eaa9c617387f011e237b434fe61e5cf74",
    ),
    RARE: Published(
        "words/all_rare_words.txt",
        1.8,
        list,
        "31073783030c105da0d666ff43ac3a243359478e7df55d91edf92f1afb90245d",
    ),
    "test_clean.jsonl.gz": Published(
        "ref/test-clean.biasing_100.tsv",
        3.5,
        _as_lists,
        "594288ed6689378c4cf2390f615935ab43e54e7165a90453ffbc547fcd09d878",
    ),
    "test_other.jsonl.gz": Published(
        "ref/test-other.biasing_100.tsv",
        3.9,
        _as_lists,
        "b0d96ab281f4471b8e8ca396737ffc6753480b8bffb72978c15183617a075e43",
    ),
    "published/test_clean.baseline.txt.gz": Published(
        "hyp/test-clean.b1.rnnt_baseline.tsv",
        0.3,
        _as_transcripts,
        "d079a8ce7afcf0281670ac1546e10a370862b1efca2ace414e1989c6a5576a9d",
    ),
    "published/test_clean.fusion.txt.gz": Published(
        "hyp/test-clean.s2.b1+wfst.biasing_100.tsv",
        0.3,
        _as_transcripts,
        "b22436d00b9dab8ce83af108ca9b2302f42813cbd648553f7c9fce4ccbdd31a0",
    ),
    "published/test_other.baseline.txt.gz": Published(
        "hyp/test-other.b1.rnnt_baseline.tsv",
        0.3,
        _as_transcripts,
        "8a349f0fa01bc5ad14d98a57f1a4d7ef488d83b688484edd3f3ca1c36ed9228c",
    ),
    "published/test_other.fusion.txt.gz": Published(
        "hyp/test-other.s2.b1+wfst.biasing_100.tsv",
        0.3,
        _as_transcripts,
        "c7c519006fbdf7da5d0651fee61cac2180569e2fb1abf1fc3b7052f5ec1117a4",
    ),
}


def steps() -> list[Step]:
    published = {place: _published_step(place, file) for place, file in FILES.items()}
    needs = [published[COMMON], published[RARE], *lists.steps()]  # the lists have the references
    return [*published.values(), Step("hot-words", list(DEV_LISTS.values()), needs, _draw_lists)]


def _published_step(place: str, file: Published) -> Step:
    folder, _, name = f"hot-words/{place}".rpartition("/")
    server, _, origin = f"{SERVER}/{file.origin}".rpartition("/")

    def convert(source: Path, scratch: Path) -> None:
        write_lines(scratch / name, file.convert(line for _, line in read_lines(source)))

    def is_published(made: Path) -> bool:
        return hashlib.sha256(read_text(made).encode()).hexdigest() == file.sha256

    return Step(folder, [name], Download(server, origin, file.megabytes), convert, is_published)


def _draw_lists(root: Path, scratch: Path) -> None:
    """Each utterance gets its words that are not common, and rare ones at random."""
    common = set(read_text(root / "hot-words" / COMMON).split())
    rare = read_text(root / "hot-words" / RARE).split()
    draw = partial(random.Random(SEED).sample, rare, DISTRACTORS)
    for name, file in DEV_LISTS.items():
        rows = (
            line.lower().split() for _, line in read_lines(root / "nbest" / name / "reference.txt")
        )
        write_lines(
            scratch / file, (_record(u, [*set(said) - common, *draw()]) for u, *said in rows)
        )

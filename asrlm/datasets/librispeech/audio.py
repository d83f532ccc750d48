"""The sound of the dev and test sets, and the samples of it that the recipes hear."""

import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asrlm.datasets.archives import unpack
from asrlm.datasets.download import Download
from asrlm.datasets.steps import Step
from asrlm.formats.files import read_lines, write_lines

SERVER = "https://www.openslr.org/resources/12"
SETS = {  # utterances, megabytes, and the published MD5
    "dev-clean": (2703, 338, "42e2234ba48799c1f50f24a7926300a1"),
    "dev-other": (2864, 314, "c8d0bcc9cca99d4f8b62fcc847357931"),
    "test-clean": (2620, 347, "32fa31d27d2e1cad72775fee3f4849a9"),
    "test-other": (2939, 329, "fb5a50374b501bb3bac4815ee91d3135"),
}
SPEAKER, CHAPTER = 0, 1  # an id is speaker-chapter-utterance
TUNE, EVAL = slice(0, None, 2), slice(1, None, 2)


class Sample(NamedTuple):
    """The first utterances of each speaker or chapter of a set."""

    of_set: str
    first: int
    of_each: int
    groups: slice = slice(None)  # of the speakers or chapters, in the order of their numbers

    def among(self, utterances: Iterable[str]) -> list[str]:
        groups: dict[int, list[str]] = {}
        for utterance in sorted(utterances):
            groups.setdefault(int(utterance.split("-")[self.of_each]), []).append(utterance)
        return sorted(u for n in sorted(groups)[self.groups] for u in groups[n][: self.first])


SAMPLES = {
    ("speech", "dev_other"): Sample("dev-other", 5, CHAPTER),
    ("speech", "test_other"): Sample("test-other", 5, CHAPTER),
    ("emissions", "tune"): Sample("test-clean", 24, SPEAKER, TUNE),
    ("emissions", "eval"): Sample("test-clean", 24, SPEAKER, EVAL),
    ("lattices", "tune"): Sample("test-clean", 12, SPEAKER, TUNE),
    ("lattices", "eval"): Sample("test-clean", 12, SPEAKER, EVAL),
}


def steps() -> list[Step]:
    sets = {name: _set_step(name) for name in SETS}
    samples = [
        Step(folder, [name], [sets[sample.of_set]], partial(_copy_sample, sample, name))
        for (folder, name), sample in SAMPLES.items()
    ]
    return [*sets.values(), *samples]


def transcripts_of(tree: Path) -> dict[str, str]:
    """Of a folder of speakers, in order of id."""
    lines = sorted(
        line for file in tree.glob("*/*/[0-9]*.trans.txt") for _, line in read_lines(file)
    )
    return dict(line.partition(" ")[::2] for line in lines)


def _set_step(name: str) -> Step:
    _, megabytes, md5 = SETS[name]
    places = {rf"LibriSpeech/({name}/\d+/\d+/[\d-]+\.(flac|trans\.txt))": r"\1"}
    archive = Download(SERVER, f"{name}.tar.gz", megabytes, md5)
    return Step("audio", [name], archive, partial(unpack, places=places), _is_whole)


def _is_whole(tree: Path) -> bool:
    """A part of a set, which a user may have put there, would give other samples."""
    has_sound = [_sound_of(utterance, tree).is_file() for utterance in transcripts_of(tree)]
    return all(has_sound) and len(has_sound) == SETS[tree.name][0]


def _sound_of(utterance: str, tree: Path) -> Path:
    return tree.joinpath(*utterance.split("-")[:2], f"{utterance}.flac")


def _copy_sample(sample: Sample, name: str, root: Path, scratch: Path) -> None:
    transcripts = transcripts_of(tree := root / "audio" / sample.of_set)
    utterances = sample.among(transcripts)
    (sound := scratch / name / "audio").mkdir(parents=True)
    for utterance in utterances:
        shutil.copy(_sound_of(utterance, tree), sound)
    write_lines(scratch / name / "reference.txt", (f"{u} {transcripts[u]}" for u in utterances))

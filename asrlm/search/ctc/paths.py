"""What a path says: its text, and when each word was spoken."""

import re
from collections.abc import Iterator

import numpy as np

from asrlm.core.compute.arrays import Bytes, Floats, Integers, offsets_of
from asrlm.core.compute.kernels import kernel
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.emissions import Labels
from asrlm.core.sentences.corpus import Corpus
from asrlm.search.fusion.spelling_tree import NEWLINE


def as_corpus(lines: bytes) -> Corpus:
    return Corpus.of_lines(lines.decode(errors="replace"))


class Speller:
    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        spellings = labels.spellings
        self._bytes = np.frombuffer(b"".join(spellings), np.uint8)
        self._lengths = np.array(list(map(len, spellings)))
        self._starts = offsets_of(self._lengths)

    def lines(self, paths: Integers) -> bytes:
        """A line of text for each row: repeats merge, and then blanks go."""
        return _lines(paths, self._bytes, self._starts).tobytes()

    def words(self, path: Integers, frames: Floats) -> Iterator[TimedWord]:
        """A word lasts from the first frame of its first label to the last frame of its last. Its
        probability is the product of its labels', each where it is highest."""
        frame_shift = self._labels.frame_shift or 0.0
        firsts = np.flatnonzero(np.diff(path, prepend=-1))
        stops, labels = np.append(firsts[1:], len(path)), path[firsts]
        peaks = np.maximum.reduceat(frames[np.arange(len(path)), path], firsts)
        run_of_byte = np.repeat(np.arange(len(labels)), self._lengths[labels])
        for word in re.finditer(rb"\S+", self.lines(path[None])):
            runs = np.unique(run_of_byte[word.start() : word.end()])
            yield TimedWord(
                word[0].decode(errors="replace"),
                float(np.exp(peaks[runs].sum())),
                round(int(firsts[runs[0]]) * frame_shift, 6),
                round(int(stops[runs[-1]]) * frame_shift, 6),
            )


@kernel
def _lines(paths: Integers, spellings: Bytes, starts: Integers) -> Bytes:
    size = len(paths)
    for label in paths.flat:
        size += starts[label + 1] - starts[label]
    text, size = np.empty(size, np.uint8), 0
    for path in paths:
        for frame, label in enumerate(path):
            if not frame or label != path[frame - 1]:
                for row in range(starts[label], starts[label + 1]):
                    text[size], size = spellings[row], size + 1
        text[size], size = NEWLINE, size + 1
    return text[:size]

"""Confusion networks: a lattice squeezed into one row of slots, each with its rival words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from asrlm.core.sentences.corpus import Corpus


class TimedWord(NamedTuple):
    word: str  # empty for no word
    posterior: float  # or confidence; NaN where none is known
    start: float  # in seconds; 0 where there are no times
    end: float


def as_texts(utterances: Iterable[Sequence[TimedWord]]) -> Corpus:
    return Corpus.of(" ".join(word.word for word in words) for words in utterances)


class ConfusionNetwork(NamedTuple):
    utterance: str
    slots: Sequence[Sequence[TimedWord]]  # the consensus first in each; posteriors sum to 1

    def consensus(self) -> list[TimedWord]:
        """Times are means over paths, and could overlap, so no word starts before the last ends."""
        words: list[TimedWord] = []
        for best, *_ in self.slots:
            if best.word:
                start = max(best.start, words[-1].end) if words else best.start
                words.append(best._replace(start=start, end=max(best.end, start)))
        return words

"""What was said before each sentence, as ranges of one shared text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of
from asrlm.core.errors import AsrlmError
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.core.sentences.recordings import places_in_recordings
from asrlm.core.sentences.transcripts import Transcripts

STRING_WORDS = 2_000  # whole contexts as strings would take time quadratic in the text


@dataclass(frozen=True, eq=False, repr=False)
class Contexts(Sequence[str]):
    """Context i is the sentences `history[starts[i]:stops[i]]`.

    It reads as a sequence of strings with a sentence on each line, made only when asked for. A
    string holds the last sentence and as many before it as fit in `STRING_WORDS` words.
    """

    history: Corpus
    starts: Integers
    stops: Integers

    @staticmethod
    def of(contexts: Sequence[str] | None, sentences: int) -> "Contexts":
        """The contexts that a caller gave for this many sentences. None means empty ones."""
        if contexts is None:
            nothing = np.zeros(sentences, np.int64)
            return Contexts(Corpus.of([]), nothing, nothing)
        if isinstance(contexts, str) or len(contexts) != sentences:
            remedy = "Give a list with one string for each sentence; a string may be empty."
            raise AsrlmError("the contexts do not pair up with the sentences", remedy=remedy)
        if isinstance(contexts, Contexts):
            return contexts
        distinct = WordIds()
        numbers = distinct.of(contexts)
        lines = [context.splitlines() for context in distinct]
        offsets = offsets_of(list(map(len, lines)))
        history = Corpus.of(line for context in lines for line in context)
        return Contexts(history, offsets[numbers], offsets[numbers + 1])

    @staticmethod
    def text_so_far(sentences: Corpus) -> "Contexts":
        """The contexts of running text, for perplexity."""
        return Contexts(sentences, np.zeros(len(sentences), np.int64), np.arange(len(sentences)))

    @staticmethod
    def earlier_utterances(first_pass: Transcripts) -> "Contexts":
        """The contexts for rescoring: what the first pass made of each recording so far."""
        recordings, places = recordings_of(first_pass.utterances)
        order = np.lexsort((places, recordings))
        return Contexts(
            first_pass.texts.take(order),
            np.searchsorted(recordings[order], recordings),
            np.argsort(order),
        )

    def __len__(self) -> int:
        return len(self.starts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Contexts": ...
    def __getitem__(self, index: int | slice) -> "str | Contexts":
        if isinstance(index, slice):
            return Contexts(self.history, self.starts[index], self.stops[index])
        return "\n".join(self.recent(index, STRING_WORDS))

    def __repr__(self) -> str:
        return f"Contexts({len(self):,})"

    def take(self, indices: Integers) -> "Contexts":
        return Contexts(self.history, self.starts[indices], self.stops[indices])

    def recent(self, index: int, words: int) -> Corpus:
        """A context's last sentence, and as many before it as fit in this many words."""
        stop, offsets = int(self.stops[index]), self.history.offsets
        fitting = int(np.searchsorted(offsets, offsets[stop] - words))
        return self.history[max(min(fitting, stop - 1), stop - words, self.starts[index]) : stop]

    def groups(self) -> Iterator[tuple[int, int, Integers]]:
        """Each distinct context as `(start, stop, the indices that have it)`, in the order of the
        history, so that a model can read on from one to the next."""
        order = np.lexsort((self.stops, self.starts))
        changes = (np.diff(self.starts[order]) != 0) | (np.diff(self.stops[order]) != 0)
        for indices in np.split(order, np.flatnonzero(changes) + 1) if len(order) else ():
            yield int(self.starts[indices[0]]), int(self.stops[indices[0]]), indices


def recordings_of(utterances: Sequence[str]) -> tuple[Integers, Floats]:
    """Each utterance's recording, and its place there. One whose id shows none is alone in one."""
    # No id has a space in it, so these names of lone utterances clash with none.
    places = [found or (f" {n}", 0) for n, found in enumerate(places_in_recordings(utterances))]
    return WordIds().of([name for name, _ in places]), np.array([place for _, place in places])

"""What a search asks of a feature."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from asrlm.core.compute.arrays import Floats
from asrlm.core.sentences.corpus import Corpus
from asrlm.search.fusion.fuser import Fuser
from asrlm.search.fusion.readers import Automaton, Reader, WordReader
from asrlm.search.fusion.server import ServedReader
from asrlm.search.terms import Term


class Feature(ABC):
    """`score` is enough for every search: lattices and beams then apply it to their best texts.

    Each other method is a faster way to the same values, with which the feature acts inside the
    search. A feature offers what it can, and the same for every utterance.
    """

    term: Term
    is_exact_in_beams = True  # if not, a beam search finds many texts, and `score` picks among them

    @abstractmethod
    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        """The term of each text. Text i is a hypothesis for `utterances[i]`."""

    def word_scores(self, words: Sequence[str], utterance: str) -> Floats | None:
        """What each word adds, if its neighbours do not matter."""
        return None

    def read(self, words: Sequence[str]) -> Corpus:
        """What its automaton or word reader is to be given for each of a lattice's words."""
        return Corpus.of_words(words)

    def read_first(self, words: Sequence[str]) -> Corpus | None:
        """The same for a word that opens its sentence, if that differs."""
        return None

    def automaton(self, utterance: str) -> Automaton | None:
        """Tables that compiled code walks."""
        return None

    def reader(self, utterance: str) -> Reader | None:
        """Python code that reads a text byte by byte."""
        return None

    def word_reader(self, utterance: str) -> WordReader | None:
        """For lattices, whose links have whole words."""
        if (reader := self.reader(utterance)) is None:
            return None

        def spell_out(state: Hashable, word: str) -> tuple[float, Hashable]:
            total = 0.0
            for byte in f"{reader.comparable(word)} ".encode(errors="replace"):
                score, state = reader.advance(state, byte)
                total += score
            return total, state

        return WordReader(reader.start, spell_out, reader.finish)

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        """Join a beam search, or say that it cannot."""
        if automaton := self.automaton(utterance):
            fuser.add_automaton(self.term.name, automaton, weight)
        elif reader := self.reader(utterance):
            fuser.add_served(self.term.name, ServedReader(reader), weight)
        return self.term.name in fuser.walks


def by_utterance(texts: Corpus, utterances: Sequence[str]) -> Iterator[tuple[str, Corpus]]:
    """Each run of texts that belong to one utterance."""
    start = 0
    for utterance, run in groupby(utterances):
        stop = start + len(list(run))
        offsets = texts.offsets[start : stop + 1]
        ids = texts.ids[offsets[0] : offsets[-1]]
        yield utterance, Corpus(texts.words, ids, offsets - offsets[0])
        start = stop

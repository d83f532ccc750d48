"""An encoder's output as a search space. The first pass is greedy.

The search of one utterance is a generator: it yields a question for the decoder, and is sent the
answer. So it reads as a plain loop, while the decoder serves many utterances in one batch.
"""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis, NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.progress import progress
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.audio import Recording
from asrlm.recognisers.base import Piece
from asrlm.recognisers.encoders import EncoderDecoder
from asrlm.search.beams import WIDENINGS, BeamSpace, margin_of
from asrlm.search.decoders.shallow_fusion import DecoderFusion
from asrlm.search.fusion.fuser import Alphabets, Fused, Fuser
from asrlm.search.fusion.prefixes import Prefix, Prefixes
from asrlm.search.space import LIST_SIZE

Result = TypeVar("Result")
Search = Generator[Any, Any, Result]

BATCH_ROWS = 512  # the most hypotheses that the decoder is asked about at once
# For a hypothesis that trails one with the same words. A beam would otherwise fill with them.
HANDICAP = 6.0


class Ending(NamedTuple):
    """A text of one piece."""

    prefix: Prefix
    acoustic: float
    total: float
    trail: Any = None  # when each token came, if that is known


class Text(NamedTuple):
    acoustic: float
    total: float
    trails: tuple[tuple[float, float, Any], ...]  # with the start and stop of each piece


@dataclass(frozen=True, eq=False)
class Encoded:
    """A file of the encoder's output for each utterance, and the sound where that is at hand."""

    network: EncoderDecoder
    files: Mapping[str, Path] = field(default_factory=dict)
    recordings: Mapping[str, Recording] = field(default_factory=dict)


@dataclass
class _Found:
    """What a network has found. Conditions that have the same sound share it."""

    alphabets: Alphabets
    unfused: dict[Any, NBestLists] = field(default_factory=dict)
    trails: dict[tuple[Path, int, str], Any] = field(default_factory=dict)  # by file, beam and text


_found: WeakKeyDictionary[EncoderDecoder, _Found] = WeakKeyDictionary()


class DecoderSpace(BeamSpace):
    can_recombine = True
    default_beam: ClassVar[int]

    def __init__(self, encoded: Encoded, options: SourceOptions, beam: int) -> None:
        self.encoded, self.options, self.beam = encoded, options, beam
        self.network, self.utterances = encoded.network, list(encoded.files)
        self._spellings = [*self.network.spellings, b" "]  # the last label parts two pieces
        self._found = _found.setdefault(self.network, _Found(Alphabets(self._spellings)))
        self.alphabets = self._found.alphabets

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.utterances):,} utterances)"

    @abstractmethod
    def search_piece(self, piece: Piece, prefixes: Prefixes, is_last: bool) -> Search[list[Ending]]:
        """Empty if the features allow no text."""

    @staticmethod
    @abstractmethod
    def add_up(a: float, b: float) -> float:
        """The score of a text that two sequences of tokens spell."""

    @abstractmethod
    def answer(self, questions: Sequence[Any]) -> Sequence[Any]: ...

    @property
    def batch_size(self) -> int:
        return max(1, BATCH_ROWS // max(self.beam, 4))

    def first_pass(self) -> Transcripts:
        return self.with_beam(1).unfused().first_pass()

    def unfused(self) -> NBestLists:
        """What the search finds with no feature."""
        files = tuple(self.encoded.files[utterance] for utterance in self.utterances)
        if (key := (files, self.beam, self.options.language)) not in self._found.unfused:
            fusions = map(self._featureless, self.utterances)
            self._found.unfused[key] = self.search(fusions, LIST_SIZE, 1)
        return self._found.unfused[key]

    def shortlists(
        self, size: int | None, models: Sequence[Scorer] = (), weights: Weights | None = None
    ) -> NBestLists:
        """By default those of its own beam, since a wider one would cost more than all else."""
        if size is None and weights is None:
            return self.unfused()
        return super().shortlists(self.beam if size is None else size, models, weights)

    def with_models(self, models: Sequence[Scorer]) -> DecoderFusion:
        return DecoderFusion(self, models)

    def search(self, fusions: Iterable[Fused], count: int, least: int) -> NBestLists:
        found: dict[str, dict[str, Text]] = {}
        searches = (self._search_utterance(fused, count, least) for fused in fusions)
        with progress("Searching", len(self.utterances)) as advance:
            for utterance, texts in run_in_batches(searches, self.answer, self.batch_size):
                found[utterance], file = texts, self.encoded.files[utterance]
                for words, text in texts.items():
                    self._found.trails[file, self.beam, words] = text.trails
                advance(1)
        return NBestLists.of(
            Hypothesis(utterance, words, {ACOUSTIC: text.acoustic})
            for utterance in self.utterances
            for words, text in found[utterance].items()
        )

    def trails(self, utterance: str, text: str) -> Any:
        """Those of a text that a search has found."""
        return self._found.trails[self.encoded.files[utterance], self.beam, text]

    def search_pieces(self, utterance: str, prefixes: Prefixes) -> Search[list[dict[str, Text]]]:
        """The texts of each piece, best first."""
        pieces = self.network.read(self.encoded.files[utterance])
        found: list[dict[str, Text]] = []
        while len(found) < len(pieces):
            piece, is_last = pieces[len(found)], len(found) + 1 == len(pieces)
            try:
                endings = yield from self.search_piece(piece, prefixes, is_last)
            except TooLongError:
                pieces[len(found) : len(found) + 1] = self.halves(utterance, piece)
                self.network.write(self.encoded.files[utterance], pieces)
                continue
            endings.sort(key=lambda ending: -ending.total)
            found.append(self._texts_of(endings, piece))
            if not endings:
                break
            prefixes.restart(endings[0].prefix, len(self._spellings) - 1)
        return found

    def halves(self, utterance: str, piece: Piece) -> list[Piece]:
        """For a search that raises `TooLongError`."""
        raise NotImplementedError

    def _search_utterance(
        self, fused: Fused, count: int, least: int
    ) -> Search[tuple[str, dict[str, Text]]]:
        """If the features allow no text, the network's own stand."""
        margin = margin_of(self.beam, fused.lm_weight) * (WIDENINGS[-1] if least > 1 else 1)
        for features in (fused, self._featureless(fused.utterance)):
            prefixes = Prefixes(features, self._spellings, self.beam, margin)
            if all(pieces := (yield from self.search_pieces(fused.utterance, prefixes))):
                break
        joined = {"": Text(0.0, 0.0, ())}
        for texts in pieces:
            pairs = sorted(product(joined.items(), texts.items()), key=_merit_of_pair)
            joined = {}
            for (first, a), (second, b) in pairs[:count]:
                both = Text(a.acoustic + b.acoustic, a.total + b.total, a.trails + b.trails)
                joined.setdefault(f"{first} {second}".strip(), both)
        return fused.utterance, joined or {"": Text(-np.inf, -np.inf, ())}

    def _texts_of(self, endings: Sequence[Ending], piece: Piece) -> dict[str, Text]:
        texts: dict[str, Text] = {}
        for prefix, acoustic, total, trail in endings:
            spelled = b"".join(map(self._spellings.__getitem__, prefix.labels()))
            words = " ".join(spelled.decode(errors="replace").split())
            if (twin := texts.get(words)) is None:
                texts[words] = Text(acoustic, total, ((piece.start, piece.stop, trail),))
            else:
                gain = self.add_up(twin.acoustic, acoustic) - twin.acoustic
                texts[words] = Text(twin.acoustic + gain, twin.total + gain, twin.trails)
        return texts

    def _featureless(self, utterance: str) -> Fused:
        return Fuser(self.alphabets, {}).fused(utterance)


class TooLongError(Exception):
    """A piece's text does not fit the decoder."""


def run_in_batches(
    searches: Iterator[Search[Result]], answer: Callable[[Sequence[Any]], Sequence[Any]], size: int
) -> Iterator[Result]:
    """Run so many searches at a time, and give each one's result as it ends."""
    running: list[tuple[Search[Result], Any]] = []
    while running := running + [(new, None) for new in islice(searches, size - len(running))]:
        questions = {}
        for search, reply in running:
            try:
                questions[search] = search.send(reply)
            except StopIteration as end:
                yield end.value
        replies = answer(list(questions.values())) if questions else ()
        running = list(zip(questions, replies, strict=True))


def _merit_of_pair(pair: tuple[tuple[str, Text], tuple[str, Text]]) -> float:
    return -pair[0][1].total - pair[1][1].total

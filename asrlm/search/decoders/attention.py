"""A beam search over Whisper's tokens.

Whisper gives a fair probability to ending after any sentence, and a model charges for every word.
So a text may end only where that is its likeliest token. The move with the best acoustic score is
always kept, and once that is to end, only texts of about that length count.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from asrlm.core.notes import note
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.recognisers import whisper_decoder
from asrlm.recognisers.base import Piece
from asrlm.recognisers.recognition import halves_of
from asrlm.recognisers.whisper import Prompt, Whisper
from asrlm.recognisers.whisper_decoder import Memory, Question
from asrlm.search.decoders.space import (
    HANDICAP,
    DecoderSpace,
    Encoded,
    Ending,
    Search,
    TooLongError,
)
from asrlm.search.fusion.prefixes import Move, Prefix, Prefixes

TOKENS_PER_SECOND = 10  # past this, a text that repeats itself is ended
SPARE_TOKENS = 20
REPEATED_TOKENS, REPEATS = 10, 3  # a text repeats itself if so long a run comes so often
SPARE_REPEATS = 2  # how much more often than the network's own text a rival may have a word
SHORTEST_SPLIT = 8  # seconds
NO_SPEECH = 0.6  # Whisper's own rule: no speech is this likely, and the text is unsure
UNSURE = -1.0  # ln P for each token
RECENT = 4  # tokens by which a rival with more punctuation may lag
MOST_MARKS = 3  # tokens of punctuation in a row, but for the best acoustic score
MEMORY_BYTES = 1 << 29  # for the keys and values of the sound in one batch


class AttentionSpace(DecoderSpace):
    default_beam = 5
    network: Whisper

    def __init__(self, encoded: Encoded, options: SourceOptions, beam: int) -> None:
        super().__init__(encoded, options, beam)
        self.prompt = Prompt(self.network, options.language)

    def with_options(self, options: SourceOptions) -> Self:
        return type(self)(self.encoded, options, self.beam)  # they may name another language

    @property
    def batch_size(self) -> int:
        fitting = MEMORY_BYTES // whisper_decoder.bytes_per_piece(self.network)
        return max(1, min(super().batch_size, fitting))

    @staticmethod
    def add_up(a: float, b: float) -> float:
        return max(a, b)

    def answer(self, questions: Sequence[Any]) -> Sequence[Any]:
        return whisper_decoder.answer(self.network, questions)

    def halves(self, utterance: str, piece: Piece) -> list[Piece]:
        return halves_of(self.encoded.recordings[utterance], piece, self.network)

    def search_piece(self, piece: Piece, prefixes: Prefixes, is_last: bool) -> Search[list[Ending]]:
        whisper, memory, end = self.network, Memory(piece.output), self.network.end
        scores = yield Question(memory, [0], [self.prompt.start])
        no_speech, prompt = np.exp(scores[0, self.prompt.no_speech]), self.prompt.tokens(scores[0])
        for token in prompt[1:]:
            scores = yield Question(memory, [0], [token])
        scores[:, whisper.suppressed_at_start] = -np.inf

        seconds, beam = piece.stop - piece.start, _Beam(prefixes, end)
        longest = whisper.network.config.max_target_positions - len(prompt)
        for length in range(longest + 1):
            scores[:, whisper.suppressed] = -np.inf
            is_stuck = (
                length >= SPARE_TOKENS + TOKENS_PER_SECOND * seconds and beam.repeats_itself()
            )
            if is_stuck or length == longest:
                can_split = (
                    seconds >= SHORTEST_SPLIT and prefixes.utterance in self.encoded.recordings
                )
                if not (beam.lead or is_stuck) and can_split:
                    raise TooLongError
                scores[:, :end] = -np.inf
                beam.is_cut = not beam.lead
            if not (moves := beam.advance(scores[:, : whisper.size], is_last)):
                break
            scores = yield Question(memory, [m.source for m in moves], [m.label for m in moves])

        if (lead := beam.lead) and no_speech > NO_SPEECH and beam.is_unsure(lead):
            return [Ending(prefixes.root, 0.0, 0.0)]
        if beam.is_cut and prefixes.has_overflowed:
            note("Whisper did not end a text, which may be repeating itself")
        return beam.endings()


def _is_padded(text: str, own: str) -> bool:
    """Whether it repeats words that the network's own text lacks, even in another spelling."""
    surplus = Counter(text.split()) - Counter(own.split())
    letters = sum(len(word) * count for word, count in surplus.items() if count > SPARE_REPEATS)
    return letters > 0 and Levenshtein.distance(text, own) > letters / 2


class _Beam:
    def __init__(self, prefixes: Prefixes, end: int) -> None:
        self._prefixes, self._end = prefixes, end
        self._live, self._acoustic = [prefixes.root], {prefixes.root: 0.0}
        self._best: dict[tuple[str, int], float] = {}  # the acoustic score of each wording
        self._ended: list[Ending] = []
        self.lead: Ending | None = None  # the text that the network itself ends
        self.is_cut = False  # it was made to end

    def advance(self, scores: Any, is_last: bool) -> list[Move]:
        """Take the best moves, and return those that go on."""
        prefixes, acoustics = self._prefixes, [self._acoustic[prefix] for prefix in self._live]
        end = self._end if is_last else None
        moves, lead = prefixes.moves(self._live, acoustics, scores, end=end)
        if prefixes.has_overflowed:
            moves = [m for m in moves if m == lead or not self._falls_silent(m, scores[m.source])]
        merits = {move: self._merit(move) for move in moves if self._fits(move.prefix, False)}
        rivals = [merit - m.prefix.promised for m, merit in merits.items() if m.label != self._end]
        rivals += [ending.total for ending in self.endings()] if self.lead else []
        floor = max(rivals, default=-np.inf) - prefixes.margin
        best = sorted(merits, key=lambda move: -merits[move])[: prefixes.beam]
        kept = [move for move in best if merits[move] >= floor]
        if lead and not self.lead and lead not in kept:
            kept.append(lead)
        for move in kept:
            self._acoustic[move.prefix] = move.acoustic
            if move.label == self._end:
                total = move.acoustic + move.prefix.language
                self._ended.append(Ending(self._live[move.source], move.acoustic, total))
                self.lead = self.lead or (self._ended[-1] if move == lead else None)
        going_on = [move for move in kept if move.label != self._end]
        self._live = [move.prefix for move in going_on]
        return going_on

    def endings(self) -> list[Ending]:
        return [ending for ending in self._ended if self._fits(ending.prefix, True)]

    def repeats_itself(self) -> bool:
        tokens = max(self._live, key=self._acoustic.__getitem__).labels()
        runs = Counter(zip(*(tokens[start:] for start in range(REPEATED_TOKENS)), strict=False))
        return runs[tuple(tokens[-REPEATED_TOKENS:])] >= REPEATS

    def is_unsure(self, ending: Ending) -> bool:
        return ending.acoustic / (len(ending.prefix.labels()) + 1) < UNSURE

    def _falls_silent(self, move: Move, scores: Any) -> bool:
        """Whether it ends where the network would go on (Hannun et al., 2019), or trails off."""
        if move.label == self._end:
            return bool(scores[self._end] < scores.max())
        return move.prefix.marks > MOST_MARKS

    def _fits(self, prefix: Prefix, is_whole: bool) -> bool:
        if self.lead is None or self.is_cut:
            return True
        lead, prefixes = self.lead.prefix, self._prefixes
        # Whisper repeats a word at almost no cost, and a hot word would earn its bonus each time.
        is_favoured = prefixes.has_overflowed and prefix.language > lead.language
        if is_favoured and _is_padded(prefix.letters, lead.letters):
            return False
        return prefixes.is_about_as_long(prefix, lead, may_grow=not is_whole)

    def _merit(self, move: Move) -> float:
        """The total, less a handicap if the same words were reached with a better score."""
        total, prefix, acoustic = move.acoustic + move.prefix.language, move.prefix, move.acoustic
        if move.label != self._end:
            self._best[prefix.wording] = max(acoustic, self._best.get(prefix.wording, -np.inf))
        for _ in range(RECENT):
            if prefix.label != self._end and self._best.get(prefix.wording, -np.inf) > acoustic:
                return total - HANDICAP
            if prefix.before is None:
                break
            prefix = prefix.before
            acoustic = self._acoustic[prefix]
        return total

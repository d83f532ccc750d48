"""A beam search over a transducer's tokens and durations, a frame at a time.

The beam holds so many texts. Each has a sum of paths for every frame at which it is next due, and
paths that bring one text to one frame merge.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.recognisers.base import Piece
from asrlm.recognisers.transducer import Prediction, Question, Transducer
from asrlm.search.decoders.space import HANDICAP, DecoderSpace, Ending, Search
from asrlm.search.fusion.fuser import Fused
from asrlm.search.fusion.prefixes import Prefix, Prefixes, letters_of


class Token(NamedTuple):
    before: "Token | None"
    label: int
    first: int  # in frames
    stop: int
    log_probability: float


class Paths(NamedTuple):
    acoustic: float  # ln P of them all
    viterbi: float  # ln P of the best one
    trail: Token | None  # its last token


Pending = dict[Prefix, dict[int, Paths]]  # by text, and then by frame


def log_add(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


class TransducerSpace(DecoderSpace):
    default_beam = 8
    network: Transducer

    @staticmethod
    def add_up(a: float, b: float) -> float:
        return log_add(a, b)

    def answer(self, questions: Sequence[Any]) -> Sequence[Any]:
        return self.network.answer(questions)

    def search_piece(self, piece: Piece, prefixes: Prefixes, is_last: bool) -> Search[list[Ending]]:
        network, blank, frames = self.network, self.network.blank, len(piece.output)
        pending: Pending = {prefixes.root: {0: Paths(0.0, 0.0, None)}}
        predictions = {prefixes.root: Prediction(None, blank)}
        now = taken = 0  # the frame, and how many tokens have come in it
        while (frame := min(map(min, pending.values()), default=frames)) < frames:
            now, taken = frame, taken + 1 if frame == now else 1
            texts = [text for text, due in pending.items() if frame in due]
            paths = [pending[text].pop(frame) for text in texts]
            tokens, durations = yield Question(piece.output[frame], [predictions[t] for t in texts])

            acoustics = [each.acoustic for each in paths]
            moves, lead = prefixes.moves(texts, acoustics, tokens, blank=blank)
            moves += [lead] if lead and lead not in moves else []
            lengths = [self._likeliest(row, prefixes) for row in durations.tolist()]
            for source, label, text, acoustic in moves:
                if text not in predictions:
                    predictions[text] = Prediction(predictions[texts[source]], label)
                before, due = paths[source], pending.setdefault(text, {})
                score = acoustic - before.acoustic
                must_move = label == blank or taken >= network.most_tokens
                for extra, duration in lengths[source]:
                    stop, trail = min(frame + max(duration, must_move), frames), before.trail
                    if label != blank:
                        trail = Token(trail, label, frame, max(stop, frame + 1), score)
                    new = Paths(acoustic + extra, before.viterbi + score + extra, trail)
                    due[stop] = _merged(due[stop], new) if stop in due else new
            pending = _pruned(pending, prefixes)

        texts = list(pending)
        added = prefixes.finished(texts) if is_last else [text.language for text in texts]
        ends = ((t, pending[t][frames], language) for t, language in zip(texts, added, strict=True))
        return [Ending(t, p.acoustic, p.acoustic + x, p.trail) for t, p, x in ends if x > -np.inf]

    def timed_words(
        self, fusions: Iterable[Fused], chosen: Transcripts, least: int
    ) -> dict[str, list[TimedWord]]:
        return {
            utterance: [w for trail in self.trails(utterance, text) for w in self._words(*trail)]
            for utterance, text in chosen.items()
        }

    def _likeliest(self, scores: list[float], prefixes: Prefixes) -> list[tuple[float, int]]:
        """The durations that are worth following, each with its ln P first."""
        ranked = sorted(zip(scores, self.network.durations, strict=True), key=lambda d: -d[0])
        return [d for d in ranked[: prefixes.beam] if d[0] > ranked[0][0] - prefixes.margin]

    def _words(self, start: float, stop: float, last: Token | None) -> Iterator[TimedWord]:
        """A word lasts as long as its tokens, but for punctuation, which may come much later. Its
        confidence is the product of their probabilities."""
        tokens: list[Token] = []
        while last is not None:
            tokens.insert(0, last)
            last = last.before
        spellings = [self._spellings[token.label] for token in tokens]
        owners = np.repeat(np.arange(len(tokens)), list(map(len, spellings)))
        ended = start
        for word in re.finditer(rb"\S+", b"".join(spellings)):
            own = np.unique(owners[word.start() : word.end()]).tolist()
            spoken = [tokens[i] for i in [i for i in own if letters_of(spellings[i])] or own]
            first, until = (
                round(min(start + frame * self.network.frame_shift, stop), 6)
                for frame in (spoken[0].first, spoken[-1].stop)
            )
            confidence = math.exp(sum(token.log_probability for token in spoken))
            began, ended = max(first, ended), max(until, ended)
            yield TimedWord(word[0].decode(errors="replace"), confidence, began, ended)


def _merged(old: Paths, new: Paths) -> Paths:
    best = new if new.viterbi > old.viterbi else old
    return Paths(log_add(old.acoustic, new.acoustic), best.viterbi, best.trail)


def _pruned(pending: Pending, prefixes: Prefixes) -> Pending:
    """The network's own favourite is always kept, and only texts of about its length."""
    scores = {t: max([p.acoustic for p in due.values()]) for t, due in pending.items() if due}
    if not scores:
        return {}
    prefixes.has_overflowed |= len(scores) > prefixes.beam
    lead = max(scores, key=scores.__getitem__)
    merits = {t: s + t.language for t, s in scores.items() if prefixes.is_about_as_long(t, lead)}
    floor = max(merit - text.promised for text, merit in merits.items()) - prefixes.margin
    wordings = set()
    for text in sorted(merits, key=merits.__getitem__, reverse=True):
        merits[text] -= HANDICAP * (text.wording in wordings)
        wordings.add(text.wording)
    best = sorted(merits, key=merits.__getitem__, reverse=True)[: prefixes.beam]
    floors = {text: floor - text.language for text in best if merits[text] >= floor}
    floors[lead] = scores[lead] - prefixes.margin
    return {
        text: {frame: paths for frame, paths in pending[text].items() if paths.acoustic >= least}
        for text, least in floors.items()
    }

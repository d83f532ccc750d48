"""From the units that won back to what the systems wrote, and when.

A phrase is the least run of written words that stands for whole units: `We're`, or `twenty five`.
A word that is normalised away joins the next phrase, or else the last.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, offsets_of, owners, ranges
from asrlm.core.hypotheses.confusion_network import as_texts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.combination.network import EMPTY
from asrlm.text.error_units import has_unspaced


class Voter:
    """One system: what it wrote, the units of that, and its word in each slot."""

    def __init__(
        self, written: Transcripts, units: Corpus, words: Integers, scoring: ScoringSettings
    ) -> None:
        self.written, self.units, self._words, self._scoring = written, units, words, scoring
        self._slots = np.flatnonzero(words != EMPTY)  # of each unit

    def phrases(self, winners: Integers) -> dict[int, tuple[int, str]]:
        """Those that won in all their slots: the first slot -> the one past the last, the text."""
        firsts, stops, texts = self._phrases
        losses = offsets_of(winners != self._words)
        won = np.flatnonzero(losses[firsts] == losses[stops])
        ends = zip(stops[won].tolist(), texts.take(won), strict=True)
        return dict(zip(firsts[won].tolist(), ends, strict=True))

    def inside_words(self, winners: Integers) -> Flags:
        """The slots that it won with a unit that no space precedes, as inside a word."""
        firsts, _, _ = self._phrases
        is_part = (
            self._scoring.error_unit == "char"
            or np.array(list(map(has_unspaced, self.units.words)), np.bool_)[self.units.ids]
        )
        inside = np.zeros(len(winners), np.bool_)
        inside[self._slots], inside[firsts] = is_part, False
        inside[winners != self._words] = False
        return inside

    def times(self) -> Floats:
        """The start and end of its word in each slot; NaN where it states none."""
        times = np.full((len(self._words), 2), np.nan)
        if self.written.timed:
            timed = [self.written.timed.get(utterance, ()) for utterance in self.written]
            starts, stops = self._scoring.spans(as_texts(timed), self.units)
            own = np.array([word[2:] for words in timed for word in words]).reshape(-1, 2)
            slots, own = self._slots[ranges(starts, stops - starts)], own.repeat(stops - starts, 0)
            np.fmin.at(times[:, 0], slots, own[:, 0])
            np.fmax.at(times[:, 1], slots, own[:, 1])
        return times

    @cached_property
    def _phrases(self) -> tuple[Integers, Integers, Corpus]:
        texts = self.written.texts
        starts, stops = self._scoring.spans(texts, self.units)
        lasts = np.flatnonzero((starts < stops) & (stops <= np.append(starts, stops[-1:])[1:]))
        recordings = owners(texts.offsets)[lasts]
        is_final = np.diff(recordings, append=-1) != 0
        ends = np.where(is_final, texts.offsets[recordings + 1], lasts + 1)
        begins = np.maximum(np.append(0, ends)[:-1], texts.offsets[recordings])
        phrases = Corpus(
            texts.words, texts.ids[ranges(begins, ends - begins)], offsets_of(ends - begins)
        )
        return self._slots[starts[lasts]], self._slots[stops[lasts] - 1] + 1, phrases


def spelled(winners: Corpus, voters: Sequence[Voter]) -> Corpus:
    """`winners` has an id or EMPTY for each slot. The first voter with a phrase there writes it.
    A unit that won without the rest of its phrase stands as it is."""
    offers: dict[int, tuple[int, str]] = {}
    for voter in reversed(voters):
        offers |= voter.phrases(winners.ids)
    ids, inside = winners.ids.tolist(), np.any([v.inside_words(winners.ids) for v in voters], 0)

    def phrases(slot: int, stop: int) -> Iterator[str]:
        while slot < stop:
            if slot in offers:
                slot, text = offers[slot]
                yield f" {text}"
                continue
            if ids[slot] != EMPTY:
                yield " " * (not inside[slot]) + winners.words[ids[slot]]
            slot += 1

    texts = ("".join(phrases(*slots)) for slots in pairwise(winners.offsets.tolist()))
    wordless = voters[0].units.lengths == 0  # though it may have written fillers
    return Corpus.of(
        text if text or not wordless[row] else voters[0].written.texts[row]
        for row, text in enumerate(texts)
    )

"""The text that a network trains on, and the order in which an epoch goes through it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xxhash

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, UNKNOWN_ID
from asrlm.models.neural.batches import Chunk, batches_by_length
from asrlm.models.neural.settings import Shape
from asrlm.models.neural.units import Rows, Units
from asrlm.models.ngram.training import TrainingData

HELD_OUT_SHARE, HELD_OUT_SENTENCES = 20, 5_000  # one part in so many, and at most so many
HELD_OUT_ROW_TOKENS = 2_000  # at least, so that starting each row afresh hardly counts
ROWS = 32
STEPS = {"word": 32, "char": 64}  # through which gradients flow in running text
SENTENCE_STEPS = 256
LEAST_UPDATES = 50  # in an epoch; a small text gets smaller batches


@dataclass(frozen=True)
class NetworkText:
    shape: Shape
    units: Units
    train: Rows  # sentences
    held_out: Rows
    held_out_words: int  # with the ends of sentences, as perplexity counts them

    @staticmethod
    def read(data: TrainingData, shape: Shape) -> "NetworkText":
        text, held_out = Corpus.join(data.blocks()), data.held_out_text()
        if held_out is None and len(text) < 2:
            remedy = "Give more text, or --held-out."
            raise AsrlmError("one sentence is too few to hold any out", remedy=remedy)
        if held_out is None:
            size = min(max(len(text) // HELD_OUT_SHARE, 1), HELD_OUT_SENTENCES)
            note(f"the last {size:,} of the sentences are held out, to tell when to stop")
            text, held_out = text[:-size], text[-size:]
            text = text.without(np.zeros(len(text.ids), np.bool_))  # drops the unused words
        vocabulary = replace(data, train=text, left_out=()).read().vocabulary
        units = Units(vocabulary) if shape.unit == "word" else Units.characters_of(vocabulary, text)
        words = int(held_out.token_offsets[-1])
        return NetworkText(
            shape, units, units.of_sentences(text), units.of_sentences(held_out), words
        )

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.train.tokens, minlength=len(self.units))

    def digest(self) -> str:
        digest = xxhash.xxh3_128("\n".join(self.units.vocabulary).encode())
        for array in (*self.train, *self.held_out):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def held_out_rows(self) -> Rows:
        rows = min(max(len(self.held_out.tokens) // HELD_OUT_ROW_TOKENS, 1), ROWS)
        return self._as_rows(self.held_out, rows)

    def _as_rows(self, sentences: Rows, rows: int) -> Rows:
        """If state is carried, a few long rows of whole sentences; else the sentences."""
        if not self.shape.carry_state:
            return sentences
        shares = np.linspace(0, len(sentences.tokens), rows + 1)
        cuts = sentences.offsets[np.searchsorted(sentences.offsets, shares)]
        return Rows(sentences.tokens, np.unique(cuts))

    def epoch(self, random: np.random.Generator) -> tuple[Rows, list[Chunk]]:
        tokens, offsets = self.train
        steps = STEPS[self.shape.unit]
        rows = int(np.clip(len(tokens) // (steps * LEAST_UPDATES), 1, ROWS))
        if not self.counts[UNKNOWN_ID]:  # it is learnt from words that occur once
            rare = (self.counts[tokens] == 1) & (tokens != END_ID)
            tokens = np.where(rare & (random.random(len(tokens)) < 0.5), UNKNOWN_ID, tokens)
        if self.shape.carry_state:  # each epoch cuts the text in other places
            first = int(random.integers(len(offsets) - 1))
            tokens = np.roll(tokens, -offsets[first])
            offsets = np.append(0, np.roll(np.diff(offsets), -first).cumsum())
        text = self._as_rows(Rows(tokens, offsets), rows)
        order = random.permutation(len(text.offsets) - 1)
        most_steps = steps if self.shape.carry_state else SENTENCE_STEPS
        batches = batches_by_length(text, order, rows * steps, most_steps)
        return text, [chunk for at in random.permutation(len(batches)) for chunk in batches[at]]

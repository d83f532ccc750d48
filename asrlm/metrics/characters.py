"""Character error rate: the same count over characters, with one space between words.

Beside a character of a script that has no spaces, a space is no character.
"""

from dataclasses import dataclass

import numpy as np

from asrlm.core.display import Result
from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.alignment import WordKey, align_texts
from asrlm.metrics.wer import AlignedTranscripts, WordErrors, percent
from asrlm.text.case import composed
from asrlm.text.error_units import has_unspaced


@dataclass(frozen=True, kw_only=True)
class CharacterErrors(Result):
    cer: float | None
    character_errors: int
    reference_characters: int

    def __str__(self) -> str:
        return (
            f"CER {percent(self.cer)}: {self.character_errors:,} errors in "
            f"{self.reference_characters:,} characters"
        )


def character_errors(aligned: AlignedTranscripts, method: str, key: WordKey) -> CharacterErrors:
    """Of an alternation, the branch counts that the word alignment chose."""
    sides = _spelt(aligned.references), _spelt(aligned.hypotheses)
    pooled = WordErrors.pooled(align_texts(*sides, method, key).counts)
    return CharacterErrors(
        cer=pooled.wer, character_errors=pooled.errors, reference_characters=pooled.reference_words
    )


def _spelt(sentences: Corpus) -> Corpus:
    """The same sentences with each character as a word."""
    text = sentences.expand(lambda word: f" {composed(word)}")
    leading_space = np.zeros(len(text.ids), np.bool_)
    leading_space[text.offsets[:-1][text.lengths > 0]] = True
    unspaced = np.array(list(map(has_unspaced, text.words)), np.bool_)[text.ids]
    beside = np.roll(unspaced, 1) | np.roll(unspaced, -1)
    is_space = text.ids == 0  # the first character of all is one
    return text.without(leading_space | (beside & is_space))

"""Character error rate: the same count over characters, with one space between words."""

from dataclasses import dataclass

import numpy as np

from asrlm.core.compute.arrays import offsets_of
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.metrics.alignment import align_texts
from asrlm.metrics.wer import AlignedTranscripts, WordErrors, percent
from asrlm.text.case import plain


@dataclass(frozen=True, kw_only=True)
class CharacterErrors:
    cer: float | None
    character_errors: int
    reference_characters: int

    def __str__(self) -> str:
        return (
            f"CER {percent(self.cer)}: {self.character_errors:,} errors in "
            f"{self.reference_characters:,} characters"
        )


def character_errors(aligned: AlignedTranscripts, method: str) -> CharacterErrors:
    """Of an alternation, the branch counts that the word alignment chose."""
    alignments = align_texts(_spelt(aligned.references), _spelt(aligned.hypotheses), method)
    pooled = WordErrors.pooled(alignments.counts)
    return CharacterErrors(
        cer=pooled.wer, character_errors=pooled.errors, reference_characters=pooled.reference_words
    )


def _spelt(sentences: Corpus) -> Corpus:
    """The same sentences with each character as a word."""
    alphabet, spaced = WordIds(), [f" {plain(word)}" for word in sentences.words]
    ids = alphabet.of("".join(spaced))
    spellings = Corpus(list(alphabet), ids, offsets_of(np.array(list(map(len, spaced)), int)))
    words = spellings.take(sentences.ids)
    text = Corpus(words.words, words.ids, words.offsets[sentences.offsets])
    leading_space = np.zeros(len(text.ids), np.bool_)
    leading_space[text.offsets[:-1][text.lengths > 0]] = True
    return text.without(leading_space)

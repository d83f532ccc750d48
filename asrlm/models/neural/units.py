"""How words become a network's tokens. Every sentence ends in `</s>`, which also opens the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers, offsets_of, ranges
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.text.case import composed

SPACE = " "


class Rows(NamedTuple):
    """Row i is `tokens[offsets[i]:offsets[i + 1]]`."""

    tokens: Integers
    offsets: Integers


class Units:
    """A word is one token or, given an alphabet, its characters and a space. So a character
    model's P(word | history) is a product over that word's tokens alone."""

    def __init__(self, vocabulary: Vocabulary, alphabet: Vocabulary | None = None) -> None:
        self.vocabulary, self.alphabet = vocabulary, alphabet

    def __len__(self) -> int:
        return len(self.alphabet or self.vocabulary)

    @staticmethod
    def characters_of(vocabulary: Vocabulary, text: Corpus) -> "Units":
        letters = set("".join([*map(composed, text.words), *vocabulary[len(MARKERS) :]]))
        return Units(vocabulary, Vocabulary([SPACE, *sorted(letters)]))

    def of_word(self, word: str) -> list[int]:
        known = self.vocabulary.word_id(word)
        if self.alphabet is None:
            return [known]
        spelling = composed(word) if known == UNKNOWN_ID else self.vocabulary[known]
        return list(map(self.alphabet.id, spelling + SPACE))

    def of_words(self, words: Sequence[str]) -> Rows:
        spellings = list(map(self.of_word, words))
        tokens = np.array([token for spelling in spellings for token in spelling], np.int32)
        return Rows(tokens, offsets_of(list(map(len, spellings))))

    def of_text(self, text: Corpus) -> Rows:
        """A row for each word and for each sentence's end."""
        tokens, offsets = self.of_words(text.words)
        tokens, offsets = np.append(tokens, np.int32(END_ID)), np.append(offsets, len(tokens) + 1)
        ids = np.insert(text.ids, text.offsets[1:], len(text.words))
        lengths = np.diff(offsets)[ids]
        return Rows(tokens[ranges(offsets[ids], lengths)], offsets_of(lengths))

    def of_sentences(self, text: Corpus) -> Rows:
        tokens, offsets = self.of_text(text)
        return Rows(tokens, offsets[text.token_offsets])

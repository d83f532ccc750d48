"""How the words of a text find a grammar's symbols."""

from collections.abc import Sequence

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.grammar import Grammar
from asrlm.core.sentences.vocabulary import END, START, Vocabulary, canonical
from asrlm.formats.files import UTF8
from asrlm.formats.text.sentences import read_sentences
from asrlm.models.grammar.binary import NONE
from asrlm.models.grammar.cleaning import rule_error


class Lexicon:
    """Words match as in any model's vocabulary. A grammar's `<unk>` matches each unknown word."""

    def __init__(self, grammar: Grammar) -> None:
        for rule in grammar.rules:
            for symbol in rule.right:
                if symbol.is_word and canonical(symbol.name) in (START, END):
                    cause = f"{symbol} marks the edge of a sentence, and is no word"
                    raise rule_error(rule, cause, "Leave it out of the grammar.")
        self.vocabulary = Vocabulary(grammar.words)
        numbers = {canonical(s.name): n for n, s in enumerate(grammar.symbols) if s.is_word}
        self.symbols = np.array([numbers.get(word, NONE) for word in self.vocabulary], np.int32)

    def symbol(self, word: str) -> int:
        """The word's number among the grammar's symbols, or NONE."""
        return int(self.symbols[self.vocabulary.word_id(word)])

    def encode(self, words: Sequence[str]) -> Integers:
        return np.array([self.symbol(word) for word in words], np.int32)


def check_length(words: int, path: StrPath | None = None, line: int | None = None) -> None:
    if words > limits.PARSED_WORDS:
        cause = f"a sentence has {words:,} words; a grammar takes {limits.PARSED_WORDS} at most"
        remedy = "Split the text into one sentence a line, or use an n-gram model."
        raise AsrlmError(cause, path=path, line=line, remedy=remedy)


def read_parsable(
    path: StrPath, *, keyed: bool | None = None, encoding: str = UTF8
) -> dict[int, str]:
    """A text's sentences by line number, once it is known that none is too long to parse."""
    sentences: dict[int, str] = {}
    for numbers, _, texts in read_sentences(path, keyed=keyed, encoding=encoding):
        for number, length in zip(numbers.tolist(), texts.lengths.tolist(), strict=True):
            check_length(length, path, number)
        for number, text in zip(numbers.tolist(), texts, strict=True):
            # Several records of a JSON list may share a line.
            sentences[max(number, next(reversed(sentences), 0) + 1)] = text
    if not sentences:
        raise AsrlmError("there is no text", path=path, remedy="Give one sentence on each line.")
    return sentences

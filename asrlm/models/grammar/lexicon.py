"""How the words of a text find a grammar's symbols."""

from collections.abc import Sized

import numpy as np

from asrlm.core import limits
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.grammar import Grammar
from asrlm.core.vocabulary import END, START, Vocabulary, canonical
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
        return int(self.symbols[self.vocabulary.id(word)])


def check_length(words: Sized, path: StrPath | None = None, line: int | None = None) -> None:
    if len(words) > limits.PARSED_WORDS:
        raise AsrlmError(
            f"a sentence has {len(words):,} words; a grammar takes {limits.PARSED_WORDS} at most",
            path=path,
            line=line,
            remedy="Split the text into one sentence a line, or use an n-gram model.",
        )

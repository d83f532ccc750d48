"""A grammar as a language model."""

import math
from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, log_of
from asrlm.core.errors import StrPath
from asrlm.core.models.grammar import Grammar
from asrlm.core.models.interfaces import TokenScores
from asrlm.core.progress import progress
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, END_ID, START, Vocabulary, canonical
from asrlm.formats.files.suffixes import check_suffix
from asrlm.formats.grammars import write_grammar
from asrlm.models.grammar.binary import NONE
from asrlm.models.grammar.cleaning import as_pcfg, usable
from asrlm.models.grammar.earley import Column, Earley
from asrlm.models.grammar.lexicon import Lexicon, check_length
from asrlm.models.grammar.normal_form import without_empty_rules


class GrammarModel:
    """A PCFG gives a sentence the sum over its parses, and a word its share of the prefix's.

    A plain grammar gives 1 to all that it allows. Once the words so far can begin no sentence,
    every word and the end have probability 0.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.gives_probabilities = grammar, grammar.is_probabilistic
        # Any positive probabilities allow the same sentences, so one parser serves both kinds.
        weighted = as_pcfg(usable(grammar))
        self._lexicon = Lexicon(weighted)
        self._earley = Earley(without_empty_rules(weighted), is_weighted=grammar.is_probabilistic)

    def __reduce__(self) -> tuple[type["GrammarModel"], tuple[Grammar]]:
        return type(self), (self.grammar,)  # SciPy's factorisations do not pickle

    def __repr__(self) -> str:
        return f"GrammarModel({len(self.grammar.rules):,} rules)"

    def save(self, path: StrPath) -> None:
        check_suffix(path, (".cfg", ".pcfg"))
        write_grammar(path, self.grammar)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._lexicon.vocabulary

    def start(self, context: str | None = None) -> Column:
        return self._earley.first

    def advance(self, state: Column, word: str) -> tuple[float, Column]:
        if (marker := canonical(word)) in (START, END):
            return self.finish(state) if marker == END else -math.inf, self._earley.rejected
        return self._step(state, word)

    def finish(self, state: Column) -> float:
        return self._log(state.ending)

    def distribution(self, state: Column) -> Floats:
        probabilities = np.append(state.predicted, 0.0)[self._lexicon.symbols]
        probabilities[END_ID] = state.ending
        return log_of(probabilities if self.grammar.is_probabilistic else (probabilities > 0) * 1.0)

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        return np.array([math.fsum(logs) for logs in self._word_logs(sentences)])

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
        logs = np.array([log for logs in self._word_logs(sentences) for log in logs])
        return TokenScores.of(self, sentences, logs)

    def _word_logs(self, sentences: Sequence[str]) -> list[list[float]]:
        """In sorted order, each sentence takes over the columns of the words that it shares."""
        texts = [sentence.split() for sentence in sentences]
        check_length(max(map(len, texts), default=0))
        results: list[list[float]] = [[] for _ in texts]
        previous: list[str] = []
        path = [(0.0, self.start())]
        with progress("Parsing", len(texts)) as advance:
            for number, words in sorted(enumerate(texts), key=lambda item: item[1]):
                pairs = enumerate(zip(words, previous, strict=False))
                shared = next((i for i, (a, b) in pairs if a != b), len(previous))
                del path[shared + 1 :]
                for at, word in enumerate(words[shared:], shared + 1):
                    path.append(self._step(path[-1][1], word, len(words) - at))
                results[number] = [*(log for log, _ in path[1:]), self.finish(path[-1][1])]
                previous = words
                advance(1)
        return results

    def _step(self, state: Column, word: str, words_left: int = 0) -> tuple[float, Column]:
        symbol = self._lexicon.symbol(word)
        if symbol == NONE or state.predicted[symbol] <= 0:
            return -math.inf, self._earley.rejected
        check_length(state.depth + 1)  # a state that is still growing has seen that many words
        return self._log(state.predicted[symbol]), self._earley.scan(state, symbol, words_left)

    def _log(self, probability: float) -> float:
        if probability <= 0:
            return -math.inf
        return math.log(probability) if self.grammar.is_probabilistic else 0.0

"""Rule probabilities from plain sentences, by inside-outside EM (Baker, 1979).

Each step sets P(A -> x) to the rule's expected count over that of A, and cannot lower the
likelihood of the text.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.core.models.grammar import Grammar
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.models.grammar.binary import NONE, binarise
from asrlm.models.grammar.cleaning import merged, normalised, trimmed, usable
from asrlm.models.grammar.forest import ForestBuilder
from asrlm.models.grammar.inside_outside import add_expected_counts, inside_logs, log_weights
from asrlm.models.grammar.lexicon import Lexicon, check_length

_CONVERGED = 1e-10  # the relative gain at which EM stops
_VANISHED = 1e-40  # a count below this becomes 0, well before products of them underflow


@dataclass(frozen=True)
class Training:
    grammar: Grammar = field(repr=False)
    log_likelihoods: list[float]  # at the start, and after each step
    sentences: int
    skipped: int  # sentences with no parse, which say nothing about the probabilities


def train_grammar(
    grammar: Grammar, sentences: Iterable[Sequence[str]], *, iterations: int = 20, seed: int = 0
) -> Training:
    """A PCFG starts from its own probabilities, a plain grammar from seeded random ones.

    Equal ones would never tell apart two symbols that have the same rules.
    """
    lexicon = Lexicon(usable(grammar))
    text: Counter[tuple[str, ...]] = Counter()
    for words in sentences:
        check_length(len(words))
        text[tuple(lexicon.vocabulary[lexicon.vocabulary.word_id(word)] for word in words)] += 1
    total = text.total()

    grammar = merged(grammar)
    random_weights = np.random.default_rng(seed).uniform(0.5, 1.5, len(grammar.rules)).tolist()
    grammar = normalised(grammar, None if grammar.is_probabilistic else random_weights)

    likelihoods: list[float] = []
    with progress("Training the grammar", (iterations + 1) * len(text)) as advance:
        while True:
            expectation = _Expectation(grammar)
            for words, copies in list(text.items()):
                if not expectation.add(words, copies):
                    del text[words]
                advance(1)
            if not text:
                cause = "the grammar parses no sentence of the text"
                remedy = "`asrlm grammar parse` shows the words that it does not know."
                raise AsrlmError(cause, path=grammar.path, remedy=remedy)
            likelihoods.append(expectation.log_likelihood)
            gain = likelihoods[-1] - likelihoods[-2] if len(likelihoods) > 1 else math.inf
            if len(likelihoods) > iterations or gain <= _CONVERGED * abs(likelihoods[-1]):
                break
            grammar = normalised(grammar, expectation.counts())
    if skipped := total - text.total():
        note(f"{skipped:,} of {total:,} sentences have no parse, and were left out")
    return Training(grammar, likelihoods, text.total(), skipped)


class _Expectation:
    """The expected rule counts of the sentences added so far."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._used = grammar, trimmed(grammar)
        binary = binarise(self._used)
        self._lexicon = Lexicon(self._used)
        self._builder, self._weights = ForestBuilder(binary), log_weights(binary)
        self._counts = np.zeros(len(binary.heads))
        self.log_likelihood = 0.0

    def add(self, words: Sequence[str], copies: int) -> bool:
        """Whether the sentence has a parse."""
        symbols = self._lexicon.encode(words)
        forest = None if NONE in symbols else self._builder.build(symbols)
        if forest is None:
            return False
        inside = inside_logs(forest, self._weights)
        add_expected_counts(forest, self._weights, inside, float(copies), self._counts)
        self.log_likelihood += copies * float(inside[forest.root])
        return True

    def counts(self) -> list[float]:
        counts = np.where(self._counts > _VANISHED, self._counts, 0.0).tolist()
        by_rule = dict(zip(self._used.rules, counts, strict=False))
        return [by_rule.get(rule, 0.0) for rule in self._grammar.rules]

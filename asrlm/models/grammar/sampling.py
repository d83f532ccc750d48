"""Random sentences from a grammar."""

import random
from collections.abc import Iterator
from itertools import accumulate, islice

from asrlm.core import limits
from asrlm.core.errors import AsrlmError
from asrlm.core.models.grammar import Grammar, Symbol
from asrlm.core.progress import progress
from asrlm.core.sentences.vocabulary import END, START
from asrlm.models.grammar.binary import binarise
from asrlm.models.grammar.cleaning import as_pcfg, usable
from asrlm.models.grammar.masses import conditioned, ending_mass

_MAX_STEPS = 100_000
_MAX_FAILURES = 1000


def generate(
    grammar: Grammar, *, seed: int = 0, max_words: int = limits.PARSED_WORDS
) -> Iterator[list[str]]:
    """An endless stream of sentences, each drawn with its probability by a leftmost derivation.

    A plain grammar's alternatives are equally likely. Only derivations that end are drawn, and
    one that passes `max_words` is dropped for another.
    """
    choices = _choices(grammar)
    generator = random.Random(seed)

    def derive() -> list[str] | None:
        words: list[str] = []
        pending = [grammar.start]
        for _ in range(_MAX_STEPS):
            if len(words) > max_words:
                break
            if not pending:
                return words
            symbol = pending.pop()
            if symbol.is_word:
                words.append(symbol.name)
            else:
                rights, cumulative = choices[symbol]
                pending += generator.choices(rights, cum_weights=cumulative)[0]
        return None

    failures = 0
    while failures < _MAX_FAILURES:
        words = derive()
        failures = failures + 1 if words is None else 0
        if words is not None:
            yield words
    cause = f"{_MAX_FAILURES} derivations in a row were longer than {max_words} words"
    remedy = "Allow longer sentences, or give the recursive rules less probability."
    raise AsrlmError(cause, path=grammar.path, remedy=remedy)


def sample_text(grammar: Grammar, count: int, *, seed: int, max_words: int) -> Iterator[str]:
    """The empty sentence is `<s> </s>`, since readers skip a blank line."""
    with progress("Generating", count) as advance:
        for words in islice(generate(grammar, seed=seed, max_words=max_words), count):
            yield " ".join(words or [START, END])
            advance(1)


def _choices(grammar: Grammar) -> dict[Symbol, tuple[list[tuple[Symbol, ...]], list[float]]]:
    """Each nonterminal's right sides, reversed for a stack, and their cumulative probabilities."""
    binary = binarise(as_pcfg(usable(grammar)))
    probabilities = conditioned(binary, ending_mass(binary)).tolist()
    chance = dict(zip(binary.source.rules, probabilities, strict=False))
    return {
        head: ([rule.right[::-1] for rule in rules], list(accumulate(chance[r] for r in rules)))
        for head, rules in binary.source.alternatives.items()
    }

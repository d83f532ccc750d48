"""Small random grammars, and their sentences found by rewriting, with no parser."""

import math
import random
from collections import defaultdict
from functools import cache
from itertools import product
from operator import add

from asrlm.core.models.grammar import Grammar, Rule, Symbol, word_symbols
from asrlm.formats.grammars.nltk_grammar import parse_nltk_grammar

LONGEST = 3
SENTENCES = [words for n in range(LONGEST + 1) for words in product("ab", repeat=n)]
MANY = 1e30


def grammar(text):
    return parse_nltk_grammar(text.split("\n"))


@cache
def random_grammar(seed, probabilistic=True):
    """Empty rules, unit cycles, recursion on any side and useless symbols all occur."""
    rng = random.Random(seed)
    heads, words = [Symbol(name) for name in "SAB"], word_symbols("ab")
    rules = []
    for head in heads:
        rights = [
            tuple(rng.choices([*heads, *words], k=rng.choice([0, 1, 1, 2, 2, 3, 4])))
            for _ in range(rng.randint(1, 3))
        ]
        if head == heads[0] or rng.random() < 0.7:
            rights.append((rng.choice(words),))
        weights = {right: rng.uniform(0.5, 1) for right in rights}
        for right, weight in weights.items():
            probability = weight / sum(weights.values()) if probabilistic else 1.0
            rules.append(Rule((head,), right, probability))
    return Grammar(heads[0], tuple(rules), probabilistic)


@cache
def enumerate_sentences(source, combine=add):
    """Each short sentence's sum (or max) over its trees, taking ever deeper trees until it stays.

    In a plain grammar the sum counts trees, and is infinite if it never stays.
    """
    yields = {symbol: {(symbol.name,): 1.0} for symbol in source.symbols if symbol.is_word}
    history = []
    for _ in range(2000 if source.is_probabilistic else 60):
        deeper = defaultdict(lambda: defaultdict(float))
        for rule in source.rules:
            partial = {(): rule.probability}
            for symbol in rule.right:
                longer = defaultdict(float)
                for (a, p), (b, q) in product(partial.items(), yields.get(symbol, {}).items()):
                    if len(a + b) <= LONGEST:
                        longer[a + b] = combine(longer[a + b], p * q)
                partial = longer
            for words, p in partial.items():
                deeper[rule.head][words] = min(combine(deeper[rule.head][words], p), MANY)
        has_stayed = all(
            math.isclose(p, yields.get(head, {}).get(words, 0), rel_tol=1e-13)
            for head, row in deeper.items()
            for words, p in row.items()
        )
        yields |= deeper
        history.append(dict(yields.get(source.start, {})))
        if has_stayed:
            break
    earlier = history[-1 if has_stayed else -10]
    return {w: p if p == earlier.get(w) and p < MANY else math.inf for w, p in history[-1].items()}

"""A grammar as arrays of rules with at most two children, which the algorithms work on."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csc_array

from asrlm.core.compute.arrays import Flags, Floats, Integers
from asrlm.core.models.grammar import Grammar

START = 0
NONE = -1  # an absent child. Arrays over symbols end with a neutral value for it to index.


@dataclass(frozen=True, eq=False)
class BinaryGrammar:
    """Rule r is `heads[r] -> lefts[r] rights[r]`; a rule with one child has it on the left.

    Symbols are numbered as in `source.symbols`. Each later number stands for a prefix of a long
    right side: `A -> B C D` becomes `A -> [B C] D` and `[B C] -> B C`, at probability 1.
    """

    source: Grammar
    is_word: Flags
    heads: Integers
    lefts: Integers
    rights: Integers
    probabilities: Floats

    @property
    def size(self) -> int:
        return len(self.is_word)

    def matrix(self, children: Integers, weights: Floats) -> csc_array:
        """M[A, B]: the sum of `weights` over the rules of A whose entry in `children` is B."""
        used = (children != NONE) & (weights > 0)
        entries = (weights[used], (self.heads[used], children[used]))
        return csc_array(entries, shape=(self.size, self.size))

    def with_rules(
        self, heads: Integers, lefts: Integers, rights: Integers, probabilities: Floats
    ) -> "BinaryGrammar":
        """The same symbols under other rules. Those of probability 0 are left out."""
        kept = probabilities > 0
        return replace(
            self,
            heads=heads[kept],
            lefts=lefts[kept],
            rights=rights[kept],
            probabilities=probabilities[kept],
        )


def binarise(grammar: Grammar) -> BinaryGrammar:
    """Rule r of `grammar` stays rule r. Trees correspond one to one, at equal probability."""
    numbers = {symbol: number for number, symbol in enumerate(grammar.symbols)}
    prefixes: dict[tuple[int, int], int] = {}
    rows = []
    for rule in grammar.rules:
        children = [numbers[symbol] for symbol in rule.right]
        left = children[0] if children else NONE
        for child in children[1:-1]:
            left = prefixes.setdefault((left, child), len(numbers) + len(prefixes))
        rows.append((numbers[rule.head], left, children[-1] if len(children) > 1 else NONE))
    rows += [(prefix, left, right) for (left, right), prefix in prefixes.items()]
    heads, lefts, rights = np.array(rows, np.int32).reshape(-1, 3).T.copy()
    is_word = np.array([symbol.is_word for symbol in numbers] + [False] * len(prefixes))
    probabilities = np.array([rule.probability for rule in grammar.rules] + [1.0] * len(prefixes))
    return BinaryGrammar(grammar, is_word, heads, lefts, rights, probabilities)

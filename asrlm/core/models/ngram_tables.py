"""A back-off model as arrays, and the back-off rule:

P(w | h) = p(h w)                     if the n-gram h w is listed
         = backoff(h) * P(w | h[1:])  otherwise; an unlisted h has back-off 1
"""

from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.models.trie import ABSENT, Trie, find_child
from asrlm.core.sentences.vocabulary import START_ID, Vocabulary


class NgramTables(NamedTuple):
    """What kernels take. Logs are natural and float32."""

    trie: Trie
    log_probabilities: Floats  # for each entry
    backoffs: Floats  # for each entry below the top order


class NgramData(NamedTuple):
    """What files hold."""

    vocabulary: Vocabulary
    tables: NgramTables
    lists_unknown: bool = True  # False for a closed vocabulary, where `<unk>` is a placeholder
    cutter: bytes = b""  # if it counts pieces of words, the record of what cuts them


@kernel
def score_matches(tables: NgramTables, matches: Integers) -> tuple[Floats, Integers]:
    """The rule for a whole stream: each token's ln P and matched order, given `match_ngrams`."""
    top, length = matches.shape
    scores = np.zeros(length)
    orders = np.ones(length, np.int8)
    longest = matches[0].copy()
    for row in range(1, top):
        for token in range(1, length):
            entry, context = matches[row, token], matches[row - 1, token - 1]
            listed = entry != ABSENT
            backoff = tables.backoffs[max(context, 0)]
            skipped = scores[token] + (backoff if context != ABSENT else 0.0)
            scores[token] = 0.0 if listed else skipped
            orders[token] = row + 1 if listed else orders[token]
            longest[token] = entry if listed else longest[token]
    for token in range(length):
        scores[token] += tables.log_probabilities[longest[token]]
    return scores, orders


@step_kernel
def advance_state(tables: NgramTables, links: Integers, state: int, word: int) -> tuple[float, int]:
    """The rule for one step of a search: ln P(word | state), and the next state.

    A state is the entry of the shortest context that still matters, or ABSENT for the empty one.
    `links` are the trie's `suffix_links`.
    """
    score, entry = 0.0, word
    while state != ABSENT:
        child = find_child(tables.trie, state, word)
        if child != ABSENT:
            entry = child
            break
        score += tables.backoffs[state]
        state = links[state]
    return score + tables.log_probabilities[entry], state_of(tables, links, entry)


@step_kernel
def state_of(tables: NgramTables, links: Integers, entry: int) -> int:
    """Drop old words while the context has neither an extension nor a back-off weight."""
    children = tables.trie.children
    while entry != ABSENT and (
        entry >= len(tables.backoffs)
        or (children[entry] == children[entry + 1] and tables.backoffs[entry] == 0)
    ):
        entry = links[entry]
    return entry


@kernel
def advance_states(
    tables: NgramTables, links: Integers, states: Integers, words: Integers
) -> tuple[Floats, Integers]:
    """`advance_state` for many pairs."""
    scores, following = np.empty(len(words)), np.empty(len(words), np.int32)
    for index in range(len(words)):
        scores[index], following[index] = advance_state(tables, links, states[index], words[index])
    return scores, following


def score_vocabulary(tables: NgramTables, links: Integers, state: int) -> Floats:
    """The rule for every word at once: ln P(word | state)."""
    trie, log_probabilities, backoffs = tables
    if state == ABSENT:
        return log_probabilities[trie.level(1)].astype(np.float64)
    scores: Floats = score_vocabulary(tables, links, int(links[state])) + backoffs[state]
    listed = slice(trie.children[state], trie.children[state + 1])
    scores[trie.words[listed]] = log_probabilities[listed]
    scores[START_ID] = -np.inf
    return scores

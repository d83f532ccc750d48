"""Expands a lattice by the states of a back-off n-gram, in compiled code.

It backs off early: a context that none of a node's next words extends is dropped at that node.
Each next word would have paid its back-off weight anyway, so no path's score changes, while far
more histories merge. The words that can follow a node are kept as a set of bits, a bit for each
word id modulo `BITS`. A collision only keeps a context that could have gone.
"""

from typing import Any

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.core.models.interfaces import BackoffModel
from asrlm.core.models.ngram_tables import NgramTables, advance_state, state_of
from asrlm.core.models.trie import ABSENT
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, START_ID
from asrlm.search.lattices.expansion import Beam, Expansion, words_to_score

NO_BEAM = Beam(np.inf, np.empty(0), 0.0)
MEMO_BITS = 15
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
NO_WORD = -1
OPENING = ABSENT - 1  # the context before any word, for a model that reads the first one otherwise
BITS = 2048
MOST_EXTENSIONS = 32  # a context with more is kept unchecked


def expand_by_ngram(
    lattice: Lattice,
    model: BackoffModel,
    column: str,
    beam: Beam = NO_BEAM,
    forms: Corpus | None = None,
    openings: Corpus | None = None,
) -> Lattice:
    """`forms` has the tokens, none or several, that the model reads for each word, and
    `openings` those for a sentence's first, if they differ."""
    forms = Corpus.of_words(lattice.words[1:]) if forms is None else forms
    both, later = (forms, 0) if openings is None else (Corpus.join([forms, openings]), len(forms))
    tokens, bounds = model.vocabulary.encode(both.words)[both.ids], both.offsets
    labels = words_to_score(lattice)
    has_tokens = np.insert(forms.lengths > 0, EPSILON, False)
    words = np.where(has_tokens, np.arange(-1, len(forms)), NO_WORD).take(labels)
    openers = np.append(tokens, NO_WORD).take(np.where(words == NO_WORD, -1, bounds.take(words)))
    ahead = _next_words(lattice.sources, lattice.targets, openers, lattice.nodes)
    graph = lattice.sources, words, tokens, bounds, later, ahead, *lattice.entering()
    expansion = Expansion(*_expand(*graph, model.tables, model.links, beam, limits.EXPANDED_LINKS))
    if not expansion.states[-1]:
        raise lattice.refusal(
            f"expands to more than {limits.EXPANDED_LINKS:,} links between states of the model",
            "Search it with --beam (or a narrower one), prune it with `asrlm convert --prune`, "
            "or use a model of lower order.",
        )
    return expansion.of(lattice, column)


@kernel
def _hash(key: int, bits: int) -> int:
    return int(np.int64((np.uint64(key) * GOLDEN) >> np.uint64(64 - bits)))


@kernel
def _grown(table: Any, used: int, needed: int) -> Any:
    larger = np.empty((len(table), 2 * needed), table.dtype)
    for row in range(len(table)):
        for column in range(used):
            larger[row, column] = table[row, column]
    return larger


@kernel
def _expand(
    sources: Integers,
    words: Integers,
    tokens: Integers,
    bounds: Integers,
    later: int,
    ahead: Integers,
    entering: Integers,
    offsets: Integers,
    tables: NgramTables,
    links: Integers,
    beam: Beam,
    limit: int,
) -> tuple[Integers, Integers, Integers, Integers, Floats]:
    """Node by node, follow each entering link from each state of its source, up to the limit.
    Word i is `tokens[bounds[i]:bounds[i + 1]]`, and opens a sentence as word `i + later`."""
    nodes = len(offsets) - 1
    first, count = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)  # of each node's states
    live = np.zeros(nodes, np.int64)
    start = state_of(tables, links, START_ID)
    contexts, merits = [OPENING if later else start], [0.0]
    count[0] = live[0] = 1
    made = 0
    new = np.empty((4, 8 * len(sources)), np.int32)  # origin, source, target, and the score's bits
    slots = np.zeros(0, np.int32)

    # The same word follows the same state at many nodes, so recent steps are remembered.
    memo_keys = np.full(1 << MEMO_BITS, -1, np.int64)
    memo_scores, memo_contexts = np.empty(1 << MEMO_BITS), np.empty(1 << MEMO_BITS, np.int64)

    for node in range(1, nodes):
        arrivals = 0
        for link in entering[offsets[node] : offsets[node + 1]]:
            arrivals += live[sources[link]]
        if made + arrivals > limit:
            break
        if made + arrivals > new.shape[1]:
            new = _grown(new, made, made + arrivals)
        bits = 1
        while 1 << bits < 2 * arrivals:
            bits += 1
        if 1 << bits > len(slots):
            slots = np.zeros(1 << bits, np.int32)
        scores = new[3].view(np.float32)

        first[node] = len(contexts)
        for link in entering[offsets[node] : offsets[node + 1]]:
            source = sources[link]
            for state in range(first[source], first[source] + count[source]):
                if np.isnan(merits[state]):
                    continue
                score, context = 0.0, contexts[state]
                word: Any = np.int64(words[link])
                if context == OPENING and (word != NO_WORD or node == nodes - 1):
                    context, word = start, word + later * (word != NO_WORD)
                if word != NO_WORD:
                    key = (context - ABSENT) << 32 | word
                    at = _hash(key, MEMO_BITS)
                    if memo_keys[at] != key:
                        for token in range(bounds[word], bounds[word + 1]):
                            step, context = advance_state(tables, links, context, tokens[token])
                            score += step
                        memo_keys[at], memo_scores[at], memo_contexts[at] = key, score, context
                    score, context = memo_scores[at], memo_contexts[at]
                if node == nodes - 1:
                    score += advance_state(tables, links, context, END_ID)[0]
                    context = ABSENT
                elif context > ABSENT:
                    key = ~(context << 32 | node) - 1
                    at = _hash(key, MEMO_BITS)
                    if memo_keys[at] != key:
                        memo_keys[at] = key
                        memo_scores[at], memo_contexts[at] = _back_off_early(
                            tables, links, context, ahead, node
                        )
                    score, context = score + memo_scores[at], memo_contexts[at]

                # A slot that holds an earlier node's state is free.
                slot = _hash(context, bits)
                while slots[slot] >= first[node] and contexts[slots[slot]] != context:
                    slot = (slot + 1) & ((1 << bits) - 1)
                if slots[slot] < first[node]:
                    slots[slot] = len(contexts)
                    contexts.append(context)
                    merits.append(-np.inf)
                target = slots[slot]
                new[0, made], new[1, made], new[2, made], scores[made] = link, state, target, score
                made += 1
                if beam.width < np.inf and (score > -np.inf or beam.lm_weight == 0):
                    merit = merits[state] + beam.totals[link]
                    merit += beam.lm_weight * score if beam.lm_weight else 0.0
                    merits[target] = max(merits[target], merit)

        count[node] = live[node] = len(contexts) - first[node]
        if beam.width < np.inf and count[node]:
            floor = max(merits[first[node] :]) - beam.width
            for state in range(first[node], len(contexts)):
                if merits[state] < floor:
                    merits[state] = np.nan
                    live[node] -= 1
    return count, new[0, :made], new[1, :made], new[2, :made], new[3, :made].view(np.float32)


@kernel
def _next_words(sources: Integers, targets: Integers, words: Integers, nodes: int) -> Integers:
    """A row of bits for each node. Links with no word are looked through."""
    bits = np.zeros((nodes, BITS // 64), np.int64)
    bits[nodes - 1, 0] = 1 << END_ID
    for link in range(len(sources) - 1, -1, -1):
        word = words[link]
        if word != NO_WORD:
            bits[sources[link], word % BITS // 64] |= 1 << word % 64
            continue
        for part in range(BITS // 64):
            bits[sources[link], part] |= bits[targets[link], part]
    return bits


@step_kernel
def _back_off_early(
    tables: NgramTables, links: Integers, context: int, bits: Integers, node: int
) -> tuple[float, int]:
    """The back-off weights to pay now, and the context that is left."""
    _, words, children = tables.trie
    score = 0.0
    while context != ABSENT and children[context + 1] - children[context] <= MOST_EXTENSIONS:
        for child in range(children[context], children[context + 1]):
            if bits[node, words[child] % BITS // 64] >> words[child] % 64 & 1:
                return score, context
        score += tables.backoffs[context]
        context = links[context]
    return score, context

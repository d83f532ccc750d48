"""Expands a lattice by the states of a back-off n-gram, in compiled code."""

from typing import Any

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.core.models.interfaces import BackoffModel
from asrlm.core.models.ngram_tables import NgramTables, advance_state, state_of
from asrlm.core.models.trie import ABSENT
from asrlm.core.sentences.vocabulary import END_ID, START_ID
from asrlm.search.lattices.expansion import Beam, Expansion, words_to_score
from asrlm.search.lattices.lookahead import NO_WORD, back_off_early, next_words

NO_BEAM = Beam(np.inf, np.empty(0), 0.0)
MEMO_BITS = 15
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio


def expand_by_ngram(
    lattice: Lattice, model: BackoffModel, column: str, beam: Beam = NO_BEAM
) -> Lattice:
    word_ids = np.insert(model.vocabulary.encode(lattice.words[1:]), EPSILON, NO_WORD)
    words = word_ids.take(words_to_score(lattice))
    ahead = next_words(lattice.sources, lattice.targets, words, lattice.nodes)
    graph = lattice.sources, words, ahead, *lattice.entering()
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
    ahead: Integers,
    entering: Integers,
    offsets: Integers,
    tables: NgramTables,
    links: Integers,
    beam: Beam,
    limit: int,
) -> tuple[Integers, Integers, Integers, Integers, Floats]:
    """Node by node, follow each entering link from each state of its source, up to the limit."""
    nodes = len(offsets) - 1
    first, count = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)  # of each node's states
    live = np.zeros(nodes, np.int64)
    contexts, merits = [state_of(tables, links, START_ID)], [0.0]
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
            word, source = words[link], sources[link]
            for state in range(first[source], first[source] + count[source]):
                if np.isnan(merits[state]):
                    continue
                score, context = 0.0, contexts[state]
                if word != NO_WORD:
                    key = (context - ABSENT) << 32 | word
                    at = _hash(key, MEMO_BITS)
                    if memo_keys[at] != key:
                        memo_keys[at] = key
                        memo_scores[at], memo_contexts[at] = advance_state(
                            tables, links, context, word
                        )
                    score, context = memo_scores[at], memo_contexts[at]
                if node == nodes - 1:
                    score, context = (
                        score + advance_state(tables, links, context, END_ID)[0],
                        ABSENT,
                    )
                elif context != ABSENT:
                    key = ~(context << 32 | node) - 1
                    at = _hash(key, MEMO_BITS)
                    if memo_keys[at] != key:
                        memo_keys[at] = key
                        memo_scores[at], memo_contexts[at] = back_off_early(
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

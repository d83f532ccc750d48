"""Makes a back-off model smaller: each n-gram gets a worth, and those worth least go.

Unigrams always stay, and so does the context of an n-gram that stays.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, log_of, owners, row_sums, slices
from asrlm.core.compute.workspace import IN_MEMORY, Workspace
from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import Scorer
from asrlm.core.models.trie import ABSENT, Trie, match_ngrams
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import END_ID, START_ID
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.normalising import (
    RESOLUTION,
    context_places,
    listed_blocks,
    normalised_tables,
)


def prunable(model: Scorer, name: str) -> NgramModel:
    if not isinstance(model, NgramModel):
        remedy = "Only n-gram models in ARPA or .asrlm form can be pruned."
        raise AsrlmError(f"{name} has no n-gram tables", remedy=remedy)
    return model


def worth_by_entropy(model: NgramModel) -> Floats:
    """The relative rise in perplexity if each n-gram alone were dropped (Stolcke, 1998): e^D - 1.

        D = P(h) [ P(w | h) ln(P(w | h) / (new(h) P(w | h'))) + left(h) ln(old(h) / new(h)) ]

    old(h) and new(h) are the back-off weights before and after, and left(h) is the mass of the
    words that already back off.
    """
    tables = model.tables
    worth = np.zeros(len(tables.log_probabilities))
    joint = np.exp(tables.log_probabilities, dtype=np.float64)  # becomes P(hw), by the chain rule
    # Sentences start as often as they end. If ends do not count, the commonest word stands in.
    joint[START_ID] = joint[END_ID] if model.sentence_end else joint[tables.trie.level(1)].max()
    with progress("Weighing n-grams", len(worth)) as advance:
        for block in listed_blocks(tables, model.links):
            history = owners(block.offsets)
            left, left_below = (
                np.maximum(1 - row_sums(listed, block.offsets), RESOLUTION)[history]
                for listed in (block.own, block.lower)
            )
            old, new = left / left_below, (left + block.own) / (left_below + block.lower)
            ratio = block.own / (new * np.maximum(block.lower, 1e-99))
            change = block.own * log_of(np.where(ratio > 0, ratio, 1)) + left * np.log(old / new)
            weight = joint[block.histories][history]
            worth[block.entries] = np.expm1(weight * np.maximum(change, 0))
            joint[block.entries] *= weight
            advance(len(history))
    return worth


def worth_by_count(model: NgramModel, text: Iterable[Corpus]) -> Floats:
    """How often each n-gram occurs in a text, which is usually the one it was trained on."""
    counts = np.zeros(len(model.tables.log_probabilities))
    for block in text:
        stream = add_markers(model.vocabulary.encode(block.words), block.ids, block.offsets)
        entries = match_ngrams(model.tables.trie, stream)
        np.add.at(counts, entries[entries != ABSENT], 1.0)
    return counts


def prune_below(model: NgramModel, worth: Floats, threshold: float) -> NgramModel:
    return _keep(model, _shared_with_contexts(model.tables.trie, worth) >= threshold)


def prune_to_size(model: NgramModel, worth: Floats, size: int) -> NgramModel:
    """`size` counts the n-grams of all orders."""
    unigrams, total = model.ngram_counts[0], sum(model.ngram_counts)
    if size < unigrams:
        remedy = "Ask for at least that many, or train with a smaller vocabulary."
        raise AsrlmError(f"the size is {size:,}, but all {unigrams:,} unigrams stay", remedy=remedy)
    if size >= total:
        note(f"the model has only {total:,} n-grams, so none is pruned")
        return model
    worth = _shared_with_contexts(model.tables.trie, worth)
    cut = np.partition(worth, total - size)[total - size]
    kept = worth > cut
    # Ties go to the earlier entries, and a context comes before its extensions.
    kept[np.flatnonzero(worth == cut)[: len(worth) - (total - size) - kept.sum()]] = True
    return _keep(model, kept)


def check_cutoffs(cutoffs: Sequence[int], order: int) -> None:
    if cutoffs and (cutoffs[0] != 0 or len(cutoffs) > order or sorted(cutoffs) != list(cutoffs)):
        raise AsrlmError(
            f"cannot prune a model of order {order} by {','.join(map(str, cutoffs))}",
            remedy="Give at most one cut-off for each order, starting at 0 and never falling, "
            "like 0,0,1. Rare words go with --min-count.",
        )


def cut_off(
    model: NgramModel, counts: Integers, cutoffs: Sequence[int], workspace: Workspace
) -> NgramModel:
    """Drop the n-grams seen at most `cutoffs[n - 1]` times; the last one serves higher orders too.

    A context occurs at least as often as its extensions, so it stays if one of them does.
    """
    if not any(cutoffs):
        return model
    trie = model.tables.trie
    kept = workspace.zeros(len(trie.words), np.bool_)
    kept[trie.level(1)] = True
    for order in range(2, trie.order + 1):
        level = trie.level(order)
        np.greater(counts[level], cutoffs[:order][-1], out=kept[level])
    return _keep(model, kept, workspace)


def _shared_with_contexts(trie: Trie, worth: Floats) -> Floats:
    """A context is worth as much as its best extension."""
    worth = worth.copy()
    for order in range(trie.order, 2, -1):
        level, contexts = trie.level(order), trie.level(order - 1)
        np.maximum.at(worth[contexts], context_places(trie, order), worth[level].copy())
    worth[trie.level(1)] = np.inf
    return worth


def _keep(model: NgramModel, kept: Flags, workspace: Workspace = IN_MEMORY) -> NgramModel:
    old = model.tables.trie
    new_entry = workspace.zeros(len(kept) + 1, np.int32)
    for part in slices(0, len(kept), workspace.block):
        new_entry[1:][part] = new_entry[part.start] + np.cumsum(kept[part])
    level_starts = np.unique(new_entry[old.level_starts]).astype(np.int64)  # an empty order goes

    words, children = workspace.growing(np.int32), workspace.growing(np.int32)
    log_probabilities = workspace.growing(np.float32)
    for part in slices(0, len(kept), workspace.block):
        words.append(old.words[part][kept[part]])
        log_probabilities.append(model.tables.log_probabilities[part][kept[part]])
        first_children = old.children[:-1][part]
        children.append(new_entry[first_children[kept[part][: len(first_children)]]])
    children.append(new_entry[-1:])
    trie = Trie(level_starts, words.finish(), children.finish()[: level_starts[-2] + 1])
    tables = normalised_tables(trie, log_probabilities.finish(), workspace)
    pruned = NgramModel(model.data._replace(tables=tables))
    if model.sentence_end and not pruned.sentence_end:
        cause = "after this pruning, no sentence could end"
        raise AsrlmError(cause, remedy="Prune less, or use a smoothed model.")
    return pruned

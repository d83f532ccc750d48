"""The arithmetic behind one n-gram probability. Whatever the smoother, at each order

    P(w | h) = share + weight * P(w | h')

Only the smoother's answers for these few histories are used, so no method needs code here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, offsets_of
from asrlm.core.models.ngram_tables import score_vocabulary
from asrlm.core.models.trie import ABSENT, Trie, find_child
from asrlm.core.sentences.vocabulary import END_ID, START_ID
from asrlm.models.ngram.counts import NgramCounts
from asrlm.models.ngram.fitting import FittedSmoother
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.smoothing.base import Histories, LowerOrders

OCCURRENCES, CONTEXTS, NOTHING = "occurrences", "contexts", "nothing"


@dataclass(frozen=True, kw_only=True)
class Step:
    """One order's part: `probability` is `share + weight * lower`."""

    history: str
    count: int  # c(hw)
    history_count: int  # c(h)
    distinct: int  # N1+(h.)
    uses: str  # "occurrences"; "contexts", which the counts then are; or "nothing"
    share: float  # what the n-gram's own count earns, once it is discounted
    weight: float  # `backoff`, or 0 for a seen word if the method does not interpolate
    lower: float  # P(w | h')
    probability: float
    backoff: float  # an unseen word gets this times its P(w | h')
    unseen_mass: float  # what all such words get together
    unseen_below: float  # and what they have after h'


def work_out(counts: NgramCounts, fitted: FittedSmoother, ngram: Sequence[int]) -> list[Step]:
    """The steps for the last of these word ids, from the longest history down."""
    view, word, steps = fitted.view, ngram[-1], []
    below = np.full(len(counts.vocabulary), fitted.floor)
    below[[START_ID] if counts.sentence_end else [START_ID, END_ID]] = 0
    for order in range(1, len(ngram) + 1):
        history = ngram[-order:-1]
        entries, uses = _listed_after(view.trie, history), _uses(fitted, history)
        found = counts.counts[entries] if uses == NOTHING else view.counts(order, entries)
        is_seen = (found > 0) & (view.trie.words[entries] != START_ID)
        words, found = view.trie.words[entries][is_seen], found[is_seen].astype(np.float64)
        here, backoff, weight = below.copy(), 1.0, 1.0
        if len(words) and uses != NOTHING:
            histories = Histories(order, found.copy(), below[words], offsets_of([len(words)]))
            entry = [_entry(view.trie, history)]
            probabilities, [backoff] = fitted.estimate(histories, entry.__getitem__)
            here *= backoff
            here[words] = probabilities
            takes_lower = word not in words or _interpolates(fitted, histories, words == word)
            weight = backoff if takes_lower else 0.0
        step = Step(
            history=" ".join(counts.vocabulary[earlier] for earlier in history),
            count=int(found[words == word].sum()),
            history_count=int(found.sum()),
            distinct=len(words),
            uses=uses,
            share=float(here[word] - weight * below[word]),
            weight=float(weight),
            lower=float(below[word]),
            probability=float(here[word]),
            backoff=float(backoff),
            unseen_mass=float(np.delete(here, words).sum()),
            unseen_below=float(np.delete(below, words).sum()),
        )
        steps.append(step)
        below = here
    return steps[::-1]


def after_pruning(steps: Sequence[Step], model: NgramModel, ngram: Sequence[int]) -> list[Step]:
    """Pruning leaves a plain back-off model: an n-gram that stays has its whole probability."""
    trie, word, lower, pruned = model.tables.trie, ngram[-1], steps[-1].probability, [steps[-1]]
    for order, step in enumerate(steps[-2::-1], 2):
        entry, listed = _entry(trie, ngram[-order:-1]), _listed_after(trie, ngram[-order:-1])
        words, backoff, probability, unseen_mass = trie.words[listed], 1.0, lower, 1.0
        if entry != ABSENT and order <= trie.order:
            here: Floats = np.exp(score_vocabulary(model.tables, model.links, entry))
            backoff = math.exp(model.tables.backoffs[entry])
            unseen_mass = float(np.delete(here, words).sum())
            probability = float(here[word]) if word in words else backoff * lower
        changed = replace(
            step,
            share=probability if word in words else 0.0,
            weight=0.0 if word in words else backoff,
            lower=lower,
            probability=probability,
            backoff=backoff,
            unseen_mass=unseen_mass,
            unseen_below=backoff and unseen_mass / backoff,
        )
        pruned.append(changed)
        lower = probability
    return pruned[::-1]


def _interpolates(fitted: FittedSmoother, histories: Histories, chosen: Flags) -> bool:
    """Whether halving the order below costs the word half of back-off weight times P(w | h')."""
    whole, [backoff] = map(np.atleast_1d, fitted.estimator(histories))
    halved, _ = fitted.estimator(replace(histories, lower=histories.lower / 2))
    at = int(chosen.argmax())
    lost = np.broadcast_to(whole - halved, chosen.shape)[at]
    return math.isclose(2 * lost, backoff * histories.lower[at], rel_tol=1e-4)


def _uses(fitted: FittedSmoother, history: Sequence[int]) -> str:
    is_longest = len(history) + 1 == fitted.view.order or START_ID in history
    if is_longest or fitted.lower_orders is LowerOrders.COUNTS:
        return OCCURRENCES
    return CONTEXTS if fitted.lower_orders is LowerOrders.CONTINUATION_COUNTS else NOTHING


def _entry(trie: Trie, words: Sequence[int]) -> int:
    entry = words[0] if 0 < len(words) < trie.order else ABSENT
    for word in words[1:]:
        entry = ABSENT if entry == ABSENT else find_child(trie, entry, word)
    return entry


def _listed_after(trie: Trie, history: Sequence[int]) -> slice:
    if not history:
        return trie.level(1)
    entry = _entry(trie, history)
    return slice(0, 0) if entry == ABSENT else slice(*trie.children[entry : entry + 2].tolist())

"""Takes the first pass's LM out of Kaldi's graph score, which also holds the lexicon's and the
HMM's probabilities. Those stay, in a column of their own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Floats, owners, row_sums
from asrlm.core.errors import AsrlmError, list_some, quote
from asrlm.core.hypotheses.lattice import GRAPH, Lattice
from asrlm.core.hypotheses.nbest import OLD_LM, NBestLists
from asrlm.core.models.ngram_tables import score_matches
from asrlm.core.models.trie import match_ngrams, suffix_links
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import START_ID, UNKNOWN_ID
from asrlm.formats.files import read_head
from asrlm.formats.models.arpa.reader import read_arpa
from asrlm.formats.models.binary import MAGIC, read_binary_model
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.conversion import list_of
from asrlm.search.lattices.ngram_expansion import expand_by_ngram
from asrlm.search.lattices.paths import USUAL_LM_WEIGHT

REMEDY = "Give as --old-lm the model that the decoding graph was made from."
SAMPLED_LATTICES, SAMPLED_PATHS = 200, 20
FEWEST_LISTS, FEWEST_WORDS = 5, 20  # with fewer, other costs could explain any misfit
MOST_EXCESS, LEAST_SLOPE = 0.3, 0.65


class OldLm:
    def __init__(self, path: Path, encoding: str) -> None:
        is_binary = read_head(path, len(MAGIC)) == MAGIC
        data = read_binary_model(path) if is_binary else read_arpa(path, encoding=encoding)
        self._path, self.vocabulary, self.tables = path, data.vocabulary, data.tables
        self.links = suffix_links(data.tables.trie)

    def subtracted_from(self, lattice: Lattice) -> Lattice:
        expanded = expand_by_ngram(lattice, self, GRAPH)
        old, whole = expanded.columns[GRAPH], expanded.columns[OLD_LM]
        if np.isneginf(old).any():
            cause = f"has a path that {self._forbids(lattice.words[1:])}"
            raise lattice.refusal(cause, REMEDY)
        return expanded.with_columns({OLD_LM: old, GRAPH: whole - old})

    def subtracted_from_lists(self, lists: NBestLists) -> NBestLists:
        if OLD_LM not in lists.columns or GRAPH in lists.columns:
            cause = "the lists have no graph cost to take the old LM out of"
            raise AsrlmError(cause, path=lists.path, remedy="Leave out --old-lm.")
        texts = lists.texts
        stream = add_markers(self.vocabulary.encode(texts.words), texts.ids, texts.offsets)
        scores, _ = score_matches(self.tables, match_ngrams(self.tables.trie, stream))
        old = row_sums(scores[stream != START_ID], texts.token_offsets)
        if np.isneginf(old).any():
            text = texts[int(old.argmin())]
            cause = f"{quote(text)} {self._forbids(text.split())}"
            raise AsrlmError(cause, path=lists.path, remedy=REMEDY)
        if misfit := _misfit(lists, old):
            cause = f"the graph costs were not made with {self._path}: {misfit}"
            raise AsrlmError(cause, path=lists.path, remedy=REMEDY)
        parts = {OLD_LM: old, GRAPH: lists.columns[OLD_LM] - old}
        return replace(lists, columns={**lists.columns, **parts})

    def _forbids(self, words: Sequence[str]) -> str:
        unknown = [word for word in words if self.vocabulary.id(word) == UNKNOWN_ID]
        lacking = f", which lacks {list_some(unknown)}" if unknown else ""
        return f"is impossible under {self._path}{lacking}"

    def check_fit(self, lattices: LatticeSet) -> None:
        """Judged on the best paths of the first lattices."""
        sample = islice(lattices, SAMPLED_LATTICES)
        lists = [list_of(lattice, SAMPLED_PATHS, USUAL_LM_WEIGHT) for lattice in sample]
        self.subtracted_from_lists(replace(NBestLists.join(lists), path=lattices.path))


def _misfit(lists: NBestLists, old: Floats) -> str | None:
    """The graph score is the right model's score plus the logs of other probabilities. So it is no
    higher than the model's, and between hypotheses of one length it rises with it at slope 1.

    Those other terms only add noise. With simulated ones of up to 11 nats a word, the right model
    kept a slope near 0.8, and models of other text had 0.3 to 0.6.
    """
    graph, lengths, offsets = lists.columns[OLD_LM], lists.texts.lengths, lists.offsets
    too_few = len(lists) < FEWEST_LISTS or len(np.unique(lists.texts.ids)) < FEWEST_WORDS
    if too_few or not np.isfinite(graph).all():
        return None
    if (excess := np.median((graph - old) / (lengths + 1))) > MOST_EXCESS:
        return f"they are lower than its costs alone, by {excess:.1f} for each word"

    def within_lists(values: Floats) -> Floats:
        return values - (row_sums(values, offsets) / np.diff(offsets))[owners(offsets)]

    words = within_lists(lengths.astype(float))
    x, y = (
        scores - words * (scores @ words) / (words @ words or 1)
        for scores in map(within_lists, (old, graph))
    )
    if x @ x < 1e-6:
        return None
    slope = x @ y / (x @ x)
    standard_error = np.linalg.norm(row_sums(x * (y - slope * x), offsets)) / (x @ x)
    if slope + 2 * standard_error < LEAST_SLOPE:
        return f"where its cost rises by 1, they rise by only {slope:.2f}"
    return None

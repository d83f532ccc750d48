"""Takes the first pass's LM out of Kaldi's graph score, which also holds the lexicon's and the
HMM's probabilities. Those stay, in a column of their own."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from asrlm.core.arrays import row_sums
from asrlm.core.errors import AsrlmError, list_some, quote
from asrlm.core.lattice import GRAPH, Lattice
from asrlm.core.markers import add_markers
from asrlm.core.nbest import OLD_LM, NBestLists
from asrlm.core.ngram_tables import score_matches
from asrlm.core.trie import match_ngrams, suffix_links
from asrlm.core.vocabulary import START_ID, UNKNOWN_ID
from asrlm.formats.arpa.reader import read_arpa
from asrlm.formats.binary_model import MAGIC, read_binary_model
from asrlm.formats.files import read_head
from asrlm.rescoring.lattices.ngram_expansion import expand_by_ngram

REMEDY = "Give as --old-lm the model that the decoding graph was made from."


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
            unknown = [word for word in lattice.words[1:] if self.vocabulary.id(word) == UNKNOWN_ID]
            words = f", which lacks {list_some(unknown)}" if unknown else ""
            raise lattice.refusal(
                f"has a path that is impossible under {self._path}{words}", REMEDY
            )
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
            cause = f"{quote(texts[int(old.argmin())])} is impossible under {self._path}"
            raise AsrlmError(cause, path=lists.path, remedy=REMEDY)
        parts = {OLD_LM: old, GRAPH: lists.columns[OLD_LM] - old}
        return replace(lists, columns={**lists.columns, **parts})

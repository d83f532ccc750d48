"""Takes the first pass's LM out of Kaldi's graph score, which also holds the lexicon's and the
HMM's probabilities. Those stay, in a column of their own."""

from pathlib import Path

import numpy as np

from asrlm.core.errors import list_some
from asrlm.core.lattice import GRAPH, Lattice
from asrlm.core.nbest import OLD_LM
from asrlm.core.trie import suffix_links
from asrlm.core.vocabulary import UNKNOWN_ID
from asrlm.formats.arpa.reader import read_arpa
from asrlm.formats.binary_model import MAGIC, read_binary_model
from asrlm.formats.files import read_head
from asrlm.rescoring.lattices.ngram_expansion import expand_by_ngram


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
                f"has a path that is impossible under {self._path}{words}",
                "Give as --old-lm the model that the decoding graph was made from.",
            )
        return expanded.with_columns({OLD_LM: old, GRAPH: whole - old})

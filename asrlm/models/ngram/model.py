"""The back-off n-gram model that every smoother gives and every n-gram file holds."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, row_blocks, row_sums
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.interfaces import Scorer, TokenScores
from asrlm.core.models.ngram_tables import (
    NgramData,
    advance_state,
    score_matches,
    score_vocabulary,
    state_of,
)
from asrlm.core.models.trie import ABSENT, match_ngrams, suffix_links
from asrlm.core.notes import note
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import END_ID, MARKERS, START_ID, UNKNOWN, UNKNOWN_ID
from asrlm.formats.files import COMPRESSED_SUFFIXES, format_suffix
from asrlm.formats.files.suffixes import check_suffix
from asrlm.formats.models.arpa.writer import write_arpa
from asrlm.formats.models.binary import write_binary_model

TOKENS_PER_BLOCK = 1 << 19


class NgramModel:
    """A `LanguageModel` whose state is the entry of the shortest context that still matters."""

    def __init__(self, data: NgramData) -> None:
        self.data = data
        self.vocabulary, self.tables = data.vocabulary, data.tables
        self.gives_probabilities = True

    @cached_property
    def sentence_end(self) -> bool:
        """False if `</s>` has probability zero after every history, which is how any file
        remembers `--no-sentence-end`. A sentence then ends for free."""
        logs, words = self.tables.log_probabilities, self.tables.trie.words
        return bool(logs[END_ID] > -np.inf or (logs[words == END_ID] > -np.inf).any())

    @property
    def order(self) -> int:
        return self.tables.trie.order

    @property
    def ngram_counts(self) -> list[int]:
        """How many n-grams of each order the model lists."""
        counts: list[int] = np.diff(self.tables.trie.level_starts).tolist()
        return [counts[0] - (not self.data.lists_unknown), *counts[1:]]

    @cached_property
    def links(self) -> Integers:
        """Where each entry backs off to. Only word-by-word use needs these."""
        return suffix_links(self.tables.trie)

    def __repr__(self) -> str:
        return f"NgramModel(order {self.order}, {sum(self.ngram_counts):,} n-grams)"

    def save(self, path: StrPath) -> None:
        """Write as `.asrlm` if the name ends so, and else as ARPA, plain or compressed."""
        check_model_name(path)
        (write_binary_model if format_suffix(path) == ".asrlm" else write_arpa)(path, self.data)

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        return row_sums(self.score_tokens(corpus).log_probabilities, corpus.token_offsets)

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
        word_ids, offsets = self.vocabulary.encode(sentences.words), sentences.offsets
        size = len(sentences.ids) + len(sentences)
        result = TokenScores(np.empty(size), np.empty(size, np.bool_), np.empty(size, np.int8))

        def score_block(rows: tuple[int, int]) -> None:
            first, stop = rows
            stream = add_markers(word_ids, sentences.ids, offsets[first : stop + 1])
            scores, orders = score_matches(self.tables, match_ngrams(self.tables.trie, stream))
            tokens = slice(offsets[first] + first, offsets[stop] + stop)
            predicted = stream != START_ID
            if not self.sentence_end:
                scores[stream == END_ID] = 0.0
            result.log_probabilities[tokens] = scores[predicted]
            result.unknown[tokens] = stream[predicted] == UNKNOWN_ID
            result.orders[tokens] = orders[predicted]

        list(parallel_map(score_block, row_blocks(offsets, TOKENS_PER_BLOCK)))
        return result

    def start(self, context: str | None = None) -> int:
        return state_of(self.tables, self.links, START_ID)

    def advance(self, state: int, word: str) -> tuple[float, int]:
        word_id = self.vocabulary.id(word)
        if word_id == END_ID and not self.sentence_end:
            return 0.0, ABSENT
        return advance_state(self.tables, self.links, state, word_id)

    def finish(self, state: int) -> float:
        return (
            advance_state(self.tables, self.links, state, END_ID)[0] if self.sentence_end else 0.0
        )

    def distribution(self, state: int) -> Floats:
        return score_vocabulary(self.tables, self.links, state)

    def opened(self) -> Scorer:
        """Compiled searches look `</s>` up in the tables, so without it they must not see them."""
        model = self._with_unknown()
        return model if self.sentence_end else _WordByWord(model)

    def _with_unknown(self) -> "NgramModel":
        """If there is no `<unk>`, a copy in which it is as likely as the rarest word."""
        if self.data.lists_unknown:
            return self
        note(f"the model has no {UNKNOWN}: unknown words get the rarest word's probability")
        log_probabilities = self.tables.log_probabilities.copy()
        words = log_probabilities[len(MARKERS) : len(self.vocabulary)]
        log_probabilities[UNKNOWN_ID] = words.min(where=words > -np.inf, initial=0)
        tables = self.tables._replace(log_probabilities=log_probabilities)
        return NgramModel(NgramData(self.vocabulary, tables))


class _WordByWord:
    """A model as a plain `LanguageModel`."""

    def __init__(self, model: NgramModel) -> None:
        self.vocabulary, self.sentence_end = model.vocabulary, model.sentence_end
        self.score, self.score_tokens = model.score, model.score_tokens
        self.start, self.advance = model.start, model.advance
        self.finish, self.distribution = model.finish, model.distribution


def check_model_name(path: StrPath) -> None:
    if str(path).isdigit():  # as in lmplz's `-o 3`
        remedy = f"For the order, give --order {path}. End the name in .asrlm, .arpa or .arpa.gz."
        raise AsrlmError(f"{path} is no name for a model", remedy=remedy)
    check_suffix(path, (".arpa", ".asrlm"))
    if format_suffix(path) == ".asrlm" and str(path).lower().endswith(COMPRESSED_SUFFIXES):
        cause = "an .asrlm model is mapped into memory, so it cannot be compressed"
        raise AsrlmError(cause, path=path, remedy="End the name in .asrlm, .arpa or .arpa.gz.")

"""KenLM's binary files, through the `kenlm` module."""

import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.core.arrays import Floats, row_sums
from asrlm.core.contexts import Contexts
from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath, import_extra
from asrlm.core.interfaces import TokenScores, unknown_words
from asrlm.core.vocabulary import END, START_ID, Vocabulary
from asrlm.formats.arpa import LN_10

MAGIC = b"mmap lm http://kheafield.com/code"


class KenlmModel:
    """A `LanguageModel` whose states are KenLM's own."""

    def __init__(self, path: StrPath) -> None:
        self._kenlm = import_extra("kenlm", extra="kenlm")
        try:
            self._model = self._kenlm.Model(str(path))
        except OSError as error:
            remedy = "Build it again with build_binary, or give the ARPA file."
            raise AsrlmError(f"KenLM cannot load it ({error})", path=path, remedy=remedy) from None
        self.vocabulary = _read_vocabulary(path)

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        return row_sums(self.score_tokens(corpus).log_probabilities, corpus.token_offsets)

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
        known = sentences.respell(self._spelling)
        rows = [row[:2] for sentence in known for row in self._model.full_scores(sentence)]
        scores, orders = np.array(rows).reshape(-1, 2).T
        unknown = np.insert(unknown_words(self, sentences), sentences.offsets[1:], False)
        return TokenScores(scores * LN_10, unknown, orders.astype(np.int8))

    def start(self, context: str | None = None) -> Any:
        state = self._kenlm.State()
        self._model.BeginSentenceWrite(state)
        return state

    def advance(self, state: Any, word: str) -> tuple[float, Any]:
        return self._step(state, self._spelling(word))

    def finish(self, state: Any) -> float:
        return self._step(state, END)[0]

    def distribution(self, state: Any) -> Floats:
        scores = np.array([self._step(state, word)[0] for word in self.vocabulary])
        scores[START_ID] = -np.inf
        return scores

    def _spelling(self, word: str) -> str:
        return self.vocabulary[self.vocabulary.id(word)]

    def _step(self, state: Any, word: str) -> tuple[float, Any]:
        following = self._kenlm.State()
        return self._model.BaseScore(state, word, following) * LN_10, following


def _read_vocabulary(path: StrPath) -> Vocabulary:
    """The module does not list its words, but the file ends with them, `<unk>` first."""
    with (
        Path(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        start = data.rfind(b"<unk>\0")
        if start < 0:
            remedy = "Build it again without build_binary's -v, or give the ARPA file."
            raise AsrlmError("the file does not hold its words", path=path, remedy=remedy)
        return Vocabulary(filter(None, data[start:].decode(errors="replace").split("\0")))

"""KenLM's binary files, through the `kenlm` module. They score as their ARPA files do here."""

import copy
import mmap
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats, row_sums
from asrlm.core.errors import AsrlmError, StrPath, import_extra
from asrlm.core.models.interfaces import TokenScores, unknown_tokens
from asrlm.core.notes import note
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, MARKERS, START, UNKNOWN, Vocabulary
from asrlm.formats.files.pipes import on_disk
from asrlm.formats.models.arpa import LN_10

MAGIC = b"mmap lm http://kheafield.com/code"
HEADER = struct.Struct("=100x?7xQ")  # whether the file holds its words, and the number of unigrams
# KenLM keeps ARPA's -99 as a number, gives a missing `<unk>` -100, and adds back-offs to both.
LOG10_ZERO = -90


class KenlmModel:
    """A `LanguageModel` whose states are KenLM's own."""

    def __init__(self, path: StrPath) -> None:
        kenlm = import_extra("kenlm", extra="kenlm")
        self._new_state = kenlm.State
        self.vocabulary = _read_vocabulary(path)
        try:
            self._model = kenlm.Model(str(on_disk(path)))  # it pickles as its absolute path
        except (OSError, UnicodeError) as error:
            reason = " ".join(str(error.__cause__ or error).split()).rstrip(".")
            remedy = "Build it again with build_binary, or give the ARPA file."
            raise AsrlmError(f"KenLM cannot load it ({reason})", path=path, remedy=remedy) from None
        self._unknown_shift = 0.0  # added to log10 P(`<unk>`)

    @property
    def order(self) -> int:
        return int(self._model.order)

    def __repr__(self) -> str:
        return f"KenlmModel(order {self.order}, {len(self.vocabulary):,} words)"

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        return row_sums(self.score_tokens(corpus).log_probabilities, corpus.token_offsets)

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
        known = sentences.respell(lambda word: self.vocabulary[self.vocabulary.word_id(word)])
        rows = (row[:2] for sentence in known for row in self._model.full_scores(sentence))
        scores, orders = np.fromiter(rows, (np.float64, 2)).T
        unknown = unknown_tokens(self, sentences)
        scores = scores + self._unknown_shift * unknown
        logs = np.where(scores > LOG10_ZERO, scores * LN_10, -np.inf)
        return TokenScores(logs, unknown, orders.astype(np.int8))

    def start(self, context: str | None = None) -> Any:
        state = self._new_state()
        self._model.BeginSentenceWrite(state)
        return state

    def advance(self, state: Any, word: str) -> tuple[float, Any]:
        return self._step(state, self.vocabulary[self.vocabulary.id(word)])

    def finish(self, state: Any) -> float:
        return self._step(state, END)[0]

    def distribution(self, state: Any) -> Floats:
        return np.array([self._step(state, word)[0] for word in self.vocabulary])

    def opened(self) -> "KenlmModel":
        """If there is no `<unk>`, a copy in which it is as likely as the rarest word."""
        unknown = self._log10_unigram(UNKNOWN)
        if unknown > -100 or self._unknown_shift:
            return self
        note(f"the model has no {UNKNOWN}: unknown words get the rarest word's probability")
        words = map(self._log10_unigram, self.vocabulary[len(MARKERS) :])
        opened = copy.copy(self)
        opened._unknown_shift = min((p for p in words if p > LOG10_ZERO), default=0) - unknown
        return opened

    def _log10_unigram(self, word: str) -> float:
        return float(self._model.score(word, bos=False, eos=False))

    def _step(self, state: Any, word: str) -> tuple[float, Any]:
        following = self._new_state()
        score = self._model.BaseScore(state, word, following)
        score += self._unknown_shift * (word == UNKNOWN)
        return score * LN_10 if score > LOG10_ZERO and word != START else -np.inf, following


def _read_vocabulary(path: StrPath) -> Vocabulary:
    """The module does not list its words, but the file ends with them, `<unk>` first."""

    def refuse(cause: str, remedy: str) -> AsrlmError:
        return AsrlmError(cause, path=path, remedy=f"{remedy}, or give the ARPA file.")

    with (
        on_disk(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if data[: len(MAGIC)] != MAGIC:
            raise refuse("the model is compressed", "Unpack it")
        has_words, unigrams = HEADER.unpack(data[: HEADER.size].ljust(HEADER.size, b"\1"))
        if not has_words:
            raise refuse("the file does not hold its words", "Build it without build_binary's -v")
        start, words = len(data), b""
        while words.count(0) < unigrams:  # a later word may end in `<unk>` too
            start = data.rfind(b"<unk>\0", 0, start)
            if start < 0 or data[-1]:
                raise refuse("the model is cut off or damaged", "Copy or build it again")
            words = data[start:]
    try:
        return Vocabulary(filter(None, words.decode().split("\0")))
    except UnicodeDecodeError:
        raise refuse("the model's words are not UTF-8", "Build it from UTF-8 text") from None

"""P(W) = the sum over all state sequences s of prod_t P(s_t | s_t-1) P(w_t | s_t)."""

from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, log_of, row_blocks, row_sums
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import StrPath
from asrlm.core.models.hmm import STOP, Hmm
from asrlm.core.models.interfaces import TokenScores
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import END_ID, MARKERS, START, START_ID
from asrlm.formats.models.hmm import write_hmm
from asrlm.models.hmm.trellis import forward, viterbi

TOKENS_PER_BLOCK = 1 << 13


class HmmModel:
    """A `LanguageModel` whose state is P(next hidden state | the words so far), as bytes."""

    def __init__(self, hmm: Hmm) -> None:
        self.hmm = hmm
        self.vocabulary, self._a, self._b = hmm.vocabulary, hmm.transitions, hmm.emissions

    def __repr__(self) -> str:
        words = len(self.vocabulary) - len(MARKERS)
        return f"HmmModel({len(self._a) - 1} states, {words:,} words)"

    def save(self, path: StrPath) -> None:
        write_hmm(path, self.hmm)

    @property
    def transitions(self) -> dict[str, dict[str, float]]:
        """`[state][next state]`. A sentence starts from `<s>`, and ends in `</s>`."""
        rows = zip([START, *self.hmm.tags[1:]], self._a.tolist(), strict=True)
        return {state: dict(zip(self.hmm.tags, row, strict=True)) for state, row in rows}

    @property
    def emissions(self) -> dict[str, dict[str, float]]:
        """`[state][word]`, for the words whose probability is above 0."""
        return {
            state: {
                self.vocabulary[word]: float(row[word]) for word in np.flatnonzero(row).tolist()
            }
            for state, row in zip(self.hmm.tags, self._b.T, strict=True)
        }

    def tag(self, sentence: str, *, finished: bool = True) -> list[str]:
        """The likeliest tags of a whole sentence, or of the start of one."""
        words = self.vocabulary.encode(sentence.split())
        path = viterbi(self._a, self._b, np.append(words, END_ID) if finished else words)
        return [self.hmm.tags[state] for state in path[: len(words)]]

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        return row_sums(self.score_tokens(corpus).log_probabilities, corpus.token_offsets)

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
        word_ids, offsets = self.vocabulary.encode(sentences.words), sentences.offsets

        def probabilities(rows: tuple[int, int]) -> Floats:
            stream = add_markers(word_ids, sentences.ids, offsets[rows[0] : rows[1] + 1])
            scales: Floats = forward(self._a, self._b, stream)[1][stream != START_ID]
            return scales

        blocks = parallel_map(probabilities, row_blocks(offsets, TOKENS_PER_BLOCK))
        scores = log_of(np.concatenate([np.empty(0), *blocks]))
        return TokenScores.of(self, sentences, scores)

    def start(self, context: str | None = None) -> bytes:
        return bytes(self._a[STOP].data)

    def advance(self, state: bytes, word: str) -> tuple[float, bytes]:
        joint = np.frombuffer(state) * self._b[self.vocabulary.id(word)]
        probability = joint.sum()
        return float(log_of(probability)), (joint / (probability or 1.0) @ self._a).tobytes()

    def finish(self, state: bytes) -> float:
        return float(log_of(self._b[END_ID] @ np.frombuffer(state)))

    def distribution(self, state: bytes) -> Floats:
        return log_of(self._b @ np.frombuffer(state))

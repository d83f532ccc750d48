"""A trained network as a `LanguageModel`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asrlm.core.compute.arrays import Floats, Integers, ranges, row_sums, slices
from asrlm.core.errors import StrPath
from asrlm.core.models.interfaces import TokenScores, start_states
from asrlm.core.progress import progress
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, MARKERS, START_ID, UNKNOWN_ID
from asrlm.formats.files.suffixes import check_suffix
from asrlm.models.neural.batches import SCORED_TOKENS, score_rows
from asrlm.models.neural.networks import Network
from asrlm.models.neural.units import Rows, Units

SENTENCES_PER_BLOCK = 2048
REMEMBERED_STEPS = 1 << 13


class State(NamedTuple):
    """The last token is not yet read, so a state that a search drops costs nothing."""

    memory: bytes
    token: int


class Step(NamedTuple):
    memory: bytes
    features: Tensor
    normaliser: float


class NeuralModel:
    """It reads contexts only if it was trained to carry its state from sentence to sentence.

    A character model spells any word, so `advance` gives an unknown word its own probability. In
    `distribution`, `<unk>` has what all such words share.
    """

    def __init__(self, network: Network, units: Units) -> None:
        self.network, self.units, self.vocabulary = network.cpu().eval(), units, units.vocabulary
        self.spells_words, self.precision_name = units.alphabet is not None, "float32"
        self._step = lru_cache(REMEMBERED_STEPS)(self._compute_step)
        self._fresh = State(network.empty_memory(1).numpy().tobytes(), END_ID)

    def __reduce__(self) -> tuple[type["NeuralModel"], tuple[Network, Units]]:
        return type(self), (self.network, self.units)  # without the remembered steps

    def __repr__(self) -> str:
        shape, size = self.network.shape, sum(p.numel() for p in self.network.parameters())
        return f"NeuralModel({shape.unit} {shape.architecture}, {size:,} parameters)"

    def save(self, path: StrPath) -> None:
        from asrlm.models.neural.storage import write_neural_model  # which imports this module

        check_suffix(path, [".safetensors"])
        write_neural_model(path, self)

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        scores = self.score_tokens(corpus, Contexts.of(contexts, len(corpus)))
        return row_sums(scores.log_probabilities, corpus.token_offsets)

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
        words = self.units.of_text(sentences)
        offsets, scores = words.offsets[sentences.token_offsets], np.empty(len(words.tokens))
        contexts = Contexts.of(contexts if self.network.shape.carry_state else None, len(sentences))
        with progress("Scoring", len(sentences)) as advance:
            for indices, memories in self._blocks(contexts):
                lengths = offsets[indices + 1] - offsets[indices]
                places = ranges(offsets[indices], lengths)
                rows = Rows(words.tokens[places], np.append(0, lengths.cumsum()))
                scores[places] = score_rows(self.network, rows, memories)
                advance(len(indices))
        by_word = row_sums(scores, words.offsets)
        return TokenScores.of(self, sentences, by_word)

    def start(self, context: str | None = None) -> State:
        state = self._fresh
        for sentence in Corpus.of((context or "").splitlines()):
            state = self.after_sentence(state, sentence.split())
        return state

    @torch.inference_mode()
    def after_sentence(self, state: State, words: Sequence[str]) -> State:
        if not self.network.shape.carry_state:
            return state
        tokens = torch.tensor([state.token, *self.units.of_words(words).tokens.tolist()])
        memory = _memories([state.memory])
        for part in torch.split(tokens, SCORED_TOKENS):
            _, memory = self.network(part[:, None], memory)
        return State(memory.numpy().tobytes(), END_ID)

    def advance(self, state: State, word: str) -> tuple[float, State]:
        if (marker := self.vocabulary.id(word)) in (START_ID, END_ID):
            return self.finish(state) if marker == END_ID else -np.inf, self.start()
        total = 0.0
        for token in self.units.of_word(word):
            total += self._log_probability(state, token)
            state = State(self._step(state).memory, token)
        return total, state

    def finish(self, state: State) -> float:
        return self._log_probability(state, END_ID)

    @torch.inference_mode()
    def distribution(self, state: State) -> Floats:
        if not self.spells_words:
            return self.network.logits(self._step(state).features).double().log_softmax(0).numpy()
        words = self.units.of_words(self.vocabulary[len(MARKERS) :])
        memories = _memories([state.memory]).expand(len(words.offsets) - 1, -1)
        spelt = row_sums(score_rows(self.network, words, memories, state.token), words.offsets)
        scores = np.concatenate(([-np.inf, -np.inf, self.finish(state)], spelt))
        scores[UNKNOWN_ID] = np.log(max(1 - np.exp(scores).sum(), np.finfo(np.float32).tiny))
        return scores

    def _blocks(self, contexts: Contexts) -> Iterator[tuple[Integers, Tensor]]:
        """The sentences, a block at a time, each with the memory that its context leaves."""
        waiting: list[int] = []
        memories: list[bytes] = []
        for indices, state in start_states(self, contexts):
            for part in slices(0, len(indices), SENTENCES_PER_BLOCK):
                waiting += indices[part].tolist()
                memories += [state.memory] * len(indices[part])
                if len(waiting) >= SENTENCES_PER_BLOCK:
                    yield np.array(waiting), _memories(memories)
                    waiting, memories = [], []
        if waiting:
            yield np.array(waiting), _memories(memories)

    @torch.inference_mode()
    def _compute_step(self, state: State) -> Step:
        features, memory = self.network(torch.tensor([[state.token]]), _memories([state.memory]))
        normaliser = self.network.logits(features[0, 0]).logsumexp(0)
        return Step(memory.numpy().tobytes(), features[0, 0], float(normaliser))

    @torch.inference_mode()
    def _log_probability(self, state: State, token: int) -> float:
        _, features, normaliser = self._step(state)
        logit = self.network.output_weights[token] @ features + self.network.biases[token]
        return min(float(logit) - normaliser, 0.0)


def _memories(rows: Sequence[bytes]) -> Tensor:
    return torch.from_numpy(np.stack([np.frombuffer(row, np.float32) for row in rows]))

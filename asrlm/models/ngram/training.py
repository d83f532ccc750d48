"""From text to n-gram models, reading and counting the text only once for all of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import limited_jobs
from asrlm.core.compute.workspace import IN_MEMORY, Workspace
from asrlm.core.errors import AsrlmError
from asrlm.core.options.text import TrainingOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import Vocabulary
from asrlm.formats.sources import TextSource, text_blocks
from asrlm.formats.text.word_lists import read_word_list
from asrlm.metrics.distributions import gives_probabilities
from asrlm.models.ngram.counts import NgramCounts, SharedCounts, check_order, count_ngrams
from asrlm.models.ngram.estimation import estimate_model
from asrlm.models.ngram.fitting import FittedSmoother
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.pruning import check_cutoffs, cut_off
from asrlm.models.ngram.smoothing import Smoothing, parse_smoothing
from asrlm.models.ngram.smoothing.base import Smoother
from asrlm.models.ngram.training_text import TrainingText, VocabularyChoice, encode_text


@dataclass(frozen=True, kw_only=True)
class TrainingData(TrainingOptions):
    """The text to train on, and how to read it."""

    train: TextSource
    left_out: Sequence[int] = ()  # sentences of `train`, numbered from 0
    left_out_of_held_out: Sequence[int] = ()

    def blocks(self) -> Iterator[Corpus]:
        return self._blocks(self.train, self.left_out)

    def held_out_text(self) -> Corpus | None:
        if self.held_out is None:
            return None
        return Corpus.join(self._blocks(self.held_out, self.left_out_of_held_out))

    def read(self, workspace: Workspace = IN_MEMORY) -> TrainingText:
        words = self.vocabulary
        if isinstance(words, PathLike):
            words = read_word_list(words, encoding=self.encoding)
        listed = None if words is None else " ".join(words).split()
        choice = VocabularyChoice(listed, self.vocabulary_size, self.min_count)
        return encode_text(self.blocks(), choice, workspace)

    def read_held_out(self, vocabulary: Vocabulary) -> Integers | None:
        if (text := self.held_out_text()) is None:
            return None
        return add_markers(vocabulary.encode(text.words), text.ids, text.offsets)

    def _blocks(self, source: TextSource, left_out: Sequence[int]) -> Iterator[Corpus]:
        numbers, first = np.array(left_out, np.int64), 0
        for block in text_blocks(source, keyed=self.keyed, encoding=self.encoding):
            start, stop = np.searchsorted(numbers, [first, first + len(block)])
            if start == stop:
                yield block
            else:
                kept = block.take(np.delete(np.arange(len(block)), numbers[start:stop] - first))
                yield kept.without(np.zeros(len(kept.ids), np.bool_))  # drops the unused words
            first += len(block)
        if first == len(numbers) > 0:
            cause = "every sentence of a training or held-out text is one of the references"
            raise AsrlmError(cause, remedy="A model may not read its answers: give other text.")


class Trainer:
    """Makes models of any method and of any order up to `order`, from the text or from the part of
    it that `read` gives."""

    def __init__(
        self,
        data: TrainingData,
        order: int,
        read: Callable[[], TrainingText] | None = None,
        workspace: Workspace = IN_MEMORY,
        counted: SharedCounts | None = None,
        sentence_end: bool = True,
    ) -> None:
        check_order(order)
        self._data, self._order, self._read = data, order, read
        self._workspace, self._counted, self._sentence_end = workspace, counted, sentence_end

    def train(self, smoothing: Smoothing, order: int, cutoffs: Sequence[int] = ()) -> NgramModel:
        smoother = parse_smoothing(smoothing)  # before any counting, in case it is misspelt
        check_cutoffs(cutoffs, order)
        with limited_jobs(self._workspace.threads):
            model = estimate_model(self.counts, self.fit(smoother, order))
            model = cut_off(model, self.counts.counts, cutoffs, self._workspace)
        model.gives_probabilities = gives_probabilities(smoother)
        return model

    def fit(self, smoother: Smoother, order: int) -> FittedSmoother:
        return FittedSmoother(smoother, self.counts, order, self._held_out)

    @cached_property
    def counts(self) -> NgramCounts:
        if self._counted is not None:
            return self._counted.open(self._workspace)
        # No name is kept for the text, so that counting can free it as soon as it is done with it.
        return count_ngrams(
            self._read() if self._read else self._data.read(self._workspace),
            self._order,
            self._workspace,
            sentence_end=self._sentence_end,
        )

    @cached_property
    def _held_out(self) -> Integers | None:
        return self._data.read_held_out(self.counts.vocabulary)

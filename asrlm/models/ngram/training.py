"""From text to n-gram models, reading and counting the text only once for all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike

from asrlm.core.arrays import Integers
from asrlm.core.errors import StrPath
from asrlm.core.kernels import limited_jobs
from asrlm.core.markers import add_markers
from asrlm.core.vocabulary import Vocabulary
from asrlm.core.workspace import IN_MEMORY, Workspace
from asrlm.formats.files import UTF8
from asrlm.formats.sources import TextSource, open_text, text_blocks
from asrlm.formats.text import read_word_list
from asrlm.models.ngram.counts import NgramCounts, SharedCounts, check_order, count_ngrams
from asrlm.models.ngram.estimation import estimate_model
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.pruning import check_cutoffs, cut_off
from asrlm.models.ngram.smoothing import parse_smoothing
from asrlm.models.ngram.training_text import TrainingText, VocabularyChoice, encode_text


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """The text to train on, and how to read it."""

    train: TextSource
    held_out: TextSource | None = None
    vocabulary: StrPath | Iterable[str] | None = None
    vocabulary_size: int | None = None
    min_count: int | None = None
    keyed: bool | None = None
    encoding: str = UTF8

    def read(self, workspace: Workspace = IN_MEMORY) -> TrainingText:
        words = self.vocabulary
        if isinstance(words, str | PathLike):
            words = read_word_list(words, encoding=self.encoding)
        listed = None if words is None else " ".join(words).split()
        choice = VocabularyChoice(listed, self.vocabulary_size, self.min_count)
        blocks = text_blocks(self.train, keyed=self.keyed, encoding=self.encoding)
        return encode_text(blocks, choice, workspace)

    def read_held_out(self, vocabulary: Vocabulary) -> Integers | None:
        if self.held_out is None:
            return None
        text = open_text(self.held_out, keyed=self.keyed, encoding=self.encoding)
        return add_markers(vocabulary.encode(text.words), text.ids, text.offsets)


class Trainer:
    """Makes models of any method and of any order up to `order`, from the first `words` words of
    the text or from all of it. The vocabulary is that of the whole text either way."""

    def __init__(
        self,
        data: TrainingData,
        order: int,
        words: int | None = None,
        workspace: Workspace = IN_MEMORY,
        counted: SharedCounts | None = None,
    ) -> None:
        check_order(order)
        self._data, self._order, self.words = data, order, words
        self._workspace, self._counted = workspace, counted

    def train(self, smoothing: str, order: int, cutoffs: Sequence[int] = ()) -> NgramModel:
        smoother = parse_smoothing(smoothing)  # before any counting, in case it is misspelt
        check_cutoffs(cutoffs, order)
        with limited_jobs(self._workspace.threads):
            model = estimate_model(self.counts, smoother, order, self._held_out)
            return cut_off(model, self.counts.counts, cutoffs, self._workspace)

    @cached_property
    def counts(self) -> NgramCounts:
        if self._counted is not None:
            return self._counted.open(self._workspace)
        # No name is kept for the text, so that counting can free it as soon as it is done with it.
        return count_ngrams(
            self._data.read(self._workspace).first(self.words), self._order, self._workspace
        )

    @cached_property
    def _held_out(self) -> Integers | None:
        return self._data.read_held_out(self.counts.vocabulary)

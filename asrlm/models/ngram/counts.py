"""Counts every n-gram of a text, one order at a time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.compute.shared_arrays import SharedArray
from asrlm.core.compute.workspace import Workspace
from asrlm.core.errors import AsrlmError
from asrlm.core.models.trie import Trie, suffix_links
from asrlm.core.progress import progress
from asrlm.core.sentences.vocabulary import END_ID, START_ID, Vocabulary
from asrlm.models.ngram.runs import Extensions, Runs, unigram_runs
from asrlm.models.ngram.shards import extensions
from asrlm.models.ngram.training_text import TrainingText, word_counts

SAMPLE_EVERY = 10
SAMPLE_SENTENCES = 10_000


@dataclass(frozen=True)
class NgramCounts:
    """All that any smoother needs to know of a text, for any order up to that of the trie."""

    vocabulary: Vocabulary
    trie: Trie
    counts: Integers  # how often each entry occurs
    links: Integers  # the entry without its first word
    sample: Integers  # the stream of evenly spaced sentences, for a method that holds some out
    workspace: Workspace

    @property
    def sentence_end(self) -> bool:
        """Whether `</s>` was counted."""
        return bool(self.counts[END_ID])


@dataclass(frozen=True)
class SharedCounts:
    """Counts in files, for the workers of a cluster to map."""

    words: SharedArray
    arrays: tuple[SharedArray, ...]

    @staticmethod
    def of(counts: NgramCounts, folder: Path) -> "SharedCounts":
        arrays = (*counts.trie, counts.counts, counts.links, counts.sample)
        shared = tuple(SharedArray.of(array, folder) for array in arrays)
        return SharedCounts(SharedArray.of_words(counts.vocabulary, folder), shared)

    def open(self, workspace: Workspace) -> NgramCounts:
        *trie, counts, links, sample = (array.open() for array in self.arrays)
        vocabulary = Vocabulary(self.words.open_words())
        return NgramCounts(vocabulary, Trie(*trie), counts, links, sample, workspace)


def check_order(order: int) -> None:
    if not 1 <= order <= limits.ORDER:
        raise AsrlmError(f"the order is {order}", remedy=f"Choose one from 1 to {limits.ORDER}.")


def count_ngrams(
    text: TrainingText, order: int, workspace: Workspace, *, sentence_end: bool = True
) -> NgramCounts:
    vocabulary, stream = text
    unigrams = word_counts(stream, len(vocabulary))
    unigrams[END_ID] *= sentence_end
    if unigrams.sum() == unigrams[START_ID]:
        raise AsrlmError("the text has no words", remedy="Give one sentence on each line.")
    sample = _sample_sentences(stream, max(SAMPLE_EVERY, unigrams[START_ID] // SAMPLE_SENTENCES))
    with progress("Counting n-grams", order + 1) as advance:
        words, counts, children = (workspace.growing(np.int32) for _ in range(3))
        words.append(np.arange(len(vocabulary)))
        counts.append(unigrams)
        children.append(np.array([len(words)]))
        level_starts, runs = [0, len(words)], unigram_runs(stream, unigrams, workspace)
        advance(1)

        for length in range(1, order):
            offsets, positions = workspace.growing(np.int32), workspace.growing(np.int32)
            offsets.append(np.zeros(1))
            blocks = extensions(stream, runs, length, len(vocabulary).bit_length(), workspace)
            for block in blocks if sentence_end else map(Extensions.without_ends, blocks):
                children.append(len(words) + np.cumsum(block.branches))
                words.append(block.words)
                counts.append(block.counts)
                if length + 1 < order:
                    offsets.append(
                        len(positions) + np.cumsum(block.counts * (block.words != END_ID))
                    )
                    positions.append(block.positions)
            if len(words) > limits.NGRAMS:
                cause = f"the text has more than {limits.NGRAMS:,} n-grams"
                raise AsrlmError(cause, remedy="Use a lower order or less text.")
            level_starts.append(len(words))
            runs = Runs(offsets.finish(), positions.finish())
            advance(1)

        del text, stream
        trie = Trie(np.array(level_starts), words.finish(), children.finish())
        occurrences = counts.finish()
        links = suffix_links(trie, workspace)
    return NgramCounts(vocabulary, trie, occurrences, links, sample, workspace)


@kernel
def _sample_sentences(stream: Integers, every: int) -> Integers:
    sample = np.empty(0, np.int32)
    for filling in (False, True):  # the first pass only measures
        size = sentence = 0
        for word in stream:
            if word == START_ID:
                sentence = sentence % every + 1
            if sentence == every:
                if filling:
                    sample[size] = word
                size += 1
        if not filling:
            sample = np.empty(size, np.int32)
    return sample

"""An HMM's probabilities are relative frequencies: of counts where the text shows the states, and
of expected counts where it does not (Baum-Welch). Only the finished model is smoothed."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Floats, Integers, row_blocks
from asrlm.core.compute.kernels import kernel, parallel_map
from asrlm.core.errors import AsrlmError, check_at_least
from asrlm.core.models.hmm import STOP, Hmm
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, END_ID, MARKERS, START_ID, Vocabulary
from asrlm.formats.text.tagged_text import is_tagged
from asrlm.models.hmm.model import TOKENS_PER_BLOCK, HmmModel
from asrlm.models.hmm.trellis import forward_backward
from asrlm.models.ngram.training_text import TrainingText, word_counts

ITERATIONS = 50
NEGLIGIBLE = 1e-60  # added to each expected count: arithmetic near underflow is very slow


class Counts(NamedTuple):
    transitions: Floats
    emissions: Floats


def check_settings(states: int, iterations: int) -> None:
    if not 1 <= states <= limits.HMM_STATES:
        remedy = f"It can have from 1 to {limits.HMM_STATES:,}."
        raise AsrlmError(f"the HMM would have {states:,} states", remedy=remedy)
    check_at_least(1, iterations, "iterations")


def train_hmm(
    text: TrainingText,
    states: int,
    *,
    iterations: int = ITERATIONS,
    seed: int = 0,
    smoothed: bool = True,
) -> HmmModel:
    check_settings(states, iterations)
    words = text.vocabulary[len(MARKERS) :]
    if words and all(map(is_tagged, words)):
        remedy = "Use its tags with `--hmm tagged`, or take them out of the text."
        raise AsrlmError("every token is word/TAG, so the model would know no word", remedy=remedy)
    with progress("Baum-Welch", iterations) as advance:
        for step in islice(baum_welch(text, states, seed), iterations):
            counts = step[1]
            advance(1)
    return _model(counts, text.vocabulary, [END, *map(str, range(1, states + 1))], smoothed)


def count_hmm(text: TrainingText, tags: Corpus, *, smoothed: bool = True) -> HmmModel:
    """`tags` has a tag in the place of each word of the text."""
    check_settings(len(tags.words), 1)
    counts = _no_counts(len(text.vocabulary), len(tags.words))
    emitted = text.stream != START_ID
    path = np.full(len(text.stream), STOP)
    path[emitted & (text.stream != END_ID)] = tags.ids + 1
    np.add.at(counts.transitions, (np.roll(path, 1)[emitted], path[emitted]), 1)
    np.add.at(counts.emissions, (text.stream[emitted], path[emitted]), 1)
    return _model(counts, text.vocabulary, [END, *tags.words], smoothed)


def baum_welch(text: TrainingText, states: int, seed: int) -> Iterator[tuple[float, Counts]]:
    """Each round's ln P(text) and expected counts, from a random start."""
    starts = np.append(np.flatnonzero(text.stream == START_ID), len(text.stream))
    blocks = [text.stream[starts[a] : starts[b]] for a, b in row_blocks(starts, TOKENS_PER_BLOCK)]
    counts = _random_counts(text, states, np.random.default_rng(seed))
    while True:
        expect = partial(forward_backward, *relative_frequencies(counts))
        counts, log_probability = _no_counts(len(text.vocabulary), states), 0.0
        for words, (posteriors, moves, score) in zip(
            blocks, parallel_map(expect, blocks), strict=True
        ):
            _add_rows(counts.emissions, words, posteriors)
            counts.transitions[:] += moves
            log_probability += score
        yield log_probability, counts


def relative_frequencies(counts: Counts) -> tuple[Floats, Floats]:
    a = counts.transitions + NEGLIGIBLE
    b = counts.emissions + NEGLIGIBLE
    b[:, STOP], b[START_ID], b[END_ID] = 0, 0, 0
    b[END_ID, STOP] = 1
    return a / a.sum(axis=1, keepdims=True), b / b.sum(axis=0)


def _model(counts: Counts, vocabulary: Vocabulary, tags: list[str], smoothed: bool) -> HmmModel:
    tables = relative_frequencies(smooth(counts) if smoothed else counts)
    for table in tables:
        table[table < math.sqrt(NEGLIGIBLE)] = 0  # what was added only for speed
    return HmmModel(Hmm(vocabulary, tags, *tables))


def smooth(counts: Counts) -> Counts:
    """Each state gets one more transition, and 1 + N_1 more words, all spread evenly.

    N_1 is its count of the words that occur once in the text. So open classes, such as names,
    expect words that they have not seen, and closed ones hardly do.
    """
    seen_once = np.isclose(counts.emissions.sum(axis=1), 1)
    novelty = 1 + counts.emissions[seen_once].sum(axis=0)
    words, states = counts.emissions.shape
    return Counts(counts.transitions + 1 / states, counts.emissions + novelty / (words - 2))


def _no_counts(words: int, states: int) -> Counts:
    if words * states > limits.HMM_EMISSIONS:
        raise AsrlmError(
            f"{states:,} states by {words:,} words is past the limit of {limits.HMM_EMISSIONS:,}",
            remedy="Use fewer states, or limit the vocabulary.",
        )
    return Counts(np.zeros((states + 1, states + 1)), np.zeros((words, states + 1)))


def _random_counts(text: TrainingText, states: int, random: np.random.Generator) -> Counts:
    """States that start alike stay alike, so each gets a very uneven share of each word."""
    counts = _no_counts(len(text.vocabulary), states)
    occurrences = word_counts(text.stream, len(text.vocabulary))[:, None]
    return Counts(
        random.uniform(1, 2, counts.transitions.shape),
        occurrences * random.lognormal(0, 2, counts.emissions.shape),
    )


@kernel
def _add_rows(table: Floats, rows: Integers, values: Floats) -> None:
    for index, row in enumerate(rows):
        for column in range(table.shape[1]):
            table[row, column] += values[index, column]

"""How sparse a text's n-grams are: the reason for smoothing."""

from dataclasses import dataclass

import numpy as np

from asrlm.core.compute.arrays import Integers, ranges
from asrlm.core.compute.workspace import IN_MEMORY
from asrlm.core.models.trie import ABSENT, match_ngrams
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import END_ID, START_ID, UNKNOWN, UNKNOWN_ID, canonical
from asrlm.models.ngram.count_view import CountView
from asrlm.models.ngram.counts import NgramCounts, check_order, count_ngrams
from asrlm.models.ngram.smoothing.base import CountsOfCounts, LowerOrders
from asrlm.models.ngram.smoothing.good_turing import (
    GoodTuring,
    adjusted_counts,
    fit_line,
    turing_counts,
)
from asrlm.models.ngram.training import TrainingData

RARE = 5


@dataclass(frozen=True, kw_only=True)
class CountOfCount:
    count: int  # r
    ngrams: int  # N_r
    turing: float  # r* from the raw N_r
    adjusted: float  # r* as Good-Turing smoothing uses it


@dataclass(frozen=True, kw_only=True)
class OrderStatistics:
    """N-grams are those of `<s> words </s>`; `<s>` alone is none."""

    order: int
    tokens: int
    types: int
    seen_once: float  # of the types
    seen_under_five: float  # of the types
    unseen_expected: float  # Good-Turing's N_1 / N: the share of new n-grams in more such text
    test_tokens: int | None
    test_unseen: int | None  # of those tokens
    slope: float | None  # of the line fitted to ln N_r against ln r, which takes two values of r
    intercept: float | None
    counts_of_counts: list[CountOfCount]


@dataclass(frozen=True, kw_only=True)
class TextStatistics:
    sentences: int
    tokens: int  # words, without the markers
    types: int
    orders: list[OrderStatistics]  # those that the sentences are long enough for


def text_statistics(
    data: TrainingData, order: int, test: Corpus | None = None, *, sentence_end: bool = True
) -> TextStatistics:
    check_order(order)
    counts = count_ngrams(data.read(), order, IN_MEMORY, sentence_end=sentence_end)
    view = CountView(counts, order, LowerOrders.COUNTS, None)
    tested = [(None, None)] * order if test is None else _unseen(counts, test)
    tables = {n: view.counts_of_counts(n) for n in range(1, order + 1)}
    orders = [_describe(n, t, *tested[n - 1]) for n, t in tables.items() if len(t.counts)]
    sentences = int(counts.counts[START_ID])
    return TextStatistics(
        sentences=sentences,
        tokens=orders[0].tokens - sentences * sentence_end,
        types=orders[0].types - sentence_end,
        orders=orders,
    )


def _describe(
    order: int, table: CountsOfCounts, test_tokens: int | None, test_unseen: int | None
) -> OrderStatistics:
    types, tokens = int(table.frequencies.sum()), int(table.counts @ table.frequencies)
    slope, intercept = fit_line(table) if len(table.counts) > 1 else (None, None)
    columns = (*table, turing_counts(table), adjusted_counts(table, GoodTuring.confidence))
    return OrderStatistics(
        order=order,
        tokens=tokens,
        types=types,
        seen_once=table.of(1) / types,
        seen_under_five=int(table.frequencies[table.counts < RARE].sum()) / types,
        unseen_expected=table.of(1) / tokens,
        test_tokens=test_tokens,
        test_unseen=test_unseen,
        slope=slope,
        intercept=intercept,
        counts_of_counts=[
            CountOfCount(count=r, ngrams=n, turing=turing, adjusted=adjusted)
            for r, n, turing, adjusted in zip(*(c.tolist() for c in columns), strict=True)
        ],
    )


def _unseen(counts: NgramCounts, test: Corpus) -> list[tuple[int, int]]:
    """For each order, how many n-grams the test text has, and how many of them are new."""
    ids = counts.vocabulary.encode(test.words)
    is_spelt_unknown = np.array([canonical(word) == UNKNOWN for word in test.words], np.bool_)
    ids[(ids == UNKNOWN_ID) & ~(is_spelt_unknown & (counts.counts[UNKNOWN_ID] > 0))] = ABSENT
    stream = add_markers(ids, test.ids, test.offsets)
    places: Integers = ranges(np.zeros(len(test), np.int64), test.lengths + 2)
    result = []
    for earlier, entries in enumerate(match_ngrams(counts.trie, stream)):
        fits = (
            (places >= earlier) & (stream != START_ID) & ((stream != END_ID) | counts.sentence_end)
        )
        result.append((int(fits.sum()), int((fits & (entries == ABSENT)).sum())))
    return result

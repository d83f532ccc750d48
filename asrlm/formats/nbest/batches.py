"""Cuts a stream of hypotheses into batches of whole lists, so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from asrlm.core.errors import StrPath
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists

HYPOTHESES_PER_BATCH = 50_000


class ScatteredError(Exception):
    """The hypotheses of one utterance are not together, so batches would part them."""


def in_batches(hypotheses: Iterable[Hypothesis], path: StrPath) -> Iterator[NBestLists]:
    """Only eight bytes for each utterance outlast its batch."""
    seen = np.empty(0, np.int64)  # hashes, sorted
    columns: list[str] = []
    for batch in _cut(hypotheses):
        lists = NBestLists.of(batch, path, columns)
        hashes = np.sort(np.fromiter(map(hash, lists.utterances), np.int64))
        places = np.searchsorted(seen, hashes)
        if len(seen) and (seen.take(places, mode="clip") == hashes).any():
            raise ScatteredError
        seen, columns = np.insert(seen, places, hashes), list(lists.columns)
        yield lists


def _cut(hypotheses: Iterable[Hypothesis]) -> Iterator[list[Hypothesis]]:
    batch: list[Hypothesis] = []
    for _, group in groupby(hypotheses, lambda hypothesis: hypothesis.utterance):
        if len(batch) >= HYPOTHESES_PER_BATCH:
            yield batch
            batch = []
        batch.extend(group)
    yield batch

"""`<s>` and `</s>` in running text: other toolkits write them, and our models add their own."""

import numpy as np

from asrlm.core.compute.arrays import Flags, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, END_ID, START, START_ID, canonical


def find_marker(sentences: Corpus, marker: str) -> Flags | None:
    """Which tokens are this marker, or None if none is."""
    if "<" not in "".join(sentences.words):
        return None
    matches = [i for i, word in enumerate(sentences.words) if canonical(word) == marker]
    return np.isin(sentences.ids, matches) if matches else None


def strip_markers(sentences: Corpus) -> Corpus:
    """Drop a `<s>` that opens a sentence and a `</s>` that closes one."""
    for marker, side, step in ((START, slice(None, -1), 0), (END, slice(1, None), -1)):
        if (is_marker := find_marker(sentences, marker)) is not None:
            at_edge = np.zeros_like(is_marker)
            at_edge[sentences.offsets[side][sentences.lengths > 0] + step] = True
            sentences = sentences.without(is_marker & at_edge)
    return sentences


@kernel
def add_markers(word_ids: Integers, ids: Integers, offsets: Integers) -> Integers:
    """The token stream `<s> words </s> <s> words </s> ...`, with each id put through `word_ids`."""
    stream = np.empty(offsets[-1] - offsets[0] + 2 * (len(offsets) - 1), np.int32)
    at = 0
    for sentence in range(len(offsets) - 1):
        stream[at] = START_ID
        for token in range(offsets[sentence], offsets[sentence + 1]):
            at += 1
            stream[at] = word_ids[ids[token]]
        stream[at + 1] = END_ID
        at += 2
    return stream

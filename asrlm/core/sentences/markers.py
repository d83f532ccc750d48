"""`<s>` and `</s>` in running text: other toolkits write them, and our models add their own."""

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, END_ID, START, START_ID, canonical


def without_markers(
    sentences: Corpus, path: StrPath | None = None, lines: Integers | None = None
) -> Corpus:
    """Drop a `<s>` that opens a sentence and a `</s>` that closes one, and refuse any other."""
    if "<" not in "".join(sentences.words):
        return sentences
    for marker, side, step in ((START, slice(None, -1), 0), (END, slice(1, None), -1)):
        spellings = [i for i, word in enumerate(sentences.words) if canonical(word) == marker]
        if not spellings:
            continue
        is_marker = np.isin(sentences.ids, spellings)
        is_inner = is_marker.copy()
        is_inner[sentences.offsets[side][sentences.lengths > 0] + step] = False
        if is_inner.any():
            sentence = int(np.searchsorted(sentences.offsets, is_inner.argmax(), "right")) - 1
            raise AsrlmError(
                f"the marker {marker} stands inside a sentence",
                path=path,
                line=sentence + 1 if lines is None else int(lines[sentence]),
                remedy="Put one sentence on each line; the markers are added for you.",
            )
        sentences = sentences.without(is_marker)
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

"""The errors on hot words, apart from those on all others (Le et al., 2021).

A word is listed if it is in any of its utterance's phrases. A substitution or a deletion counts on
the side of the reference's word, and an insertion on the side of the inserted word.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Flags, offsets_of
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.hot_words import HotWords, comparable
from asrlm.metrics.edits import DELETION, INSERTION, MATCH
from asrlm.metrics.wer import AlignedTranscripts, ListedErrors, WordErrors, alignments_of

COMMONEST = 10


def split_errors(
    aligned: AlignedTranscripts, hot_words: HotWords
) -> tuple[ListedErrors, WordErrors]:
    """Those of the listed words, and those of the others."""
    hot_words.check_ids(aligned.utterances)
    operations, offsets, _ = aligned.alignments
    was_said, was_heard = operations != INSERTION, operations != DELETION
    said = _Side(aligned.references, aligned.utterances, operations[was_said] == MATCH, hot_words)
    heard = _Side(aligned.hypotheses, aligned.utterances, operations[was_heard] == MATCH, hot_words)
    is_listed = np.zeros(len(operations), np.bool_)
    is_listed[was_heard] = heard.is_listed
    is_listed[was_said] = said.is_listed

    def errors(among: Flags) -> WordErrors:
        counts = alignments_of(operations[among], offsets_of(among)[offsets]).counts
        return WordErrors.pooled(counts, aligned.error_unit)

    listed = ListedErrors(
        **vars(errors(is_listed)),
        precision=heard.share_right,
        recall=said.share_right,
        missed=said.commonest_wrong(),
        made_up=heard.commonest_wrong(),
    )
    return listed, errors(~is_listed)


class _Side:
    def __init__(
        self, texts: Corpus, utterances: Sequence[str], is_right: Flags, hot_words: HotWords
    ) -> None:
        keys = np.array([*map(comparable, texts.words)], object)[texts.ids].tolist()
        flags: list[bool] = []
        self._wrong: Counter[str] = Counter()
        for utterance, (first, stop) in zip(utterances, pairwise(texts.offsets), strict=True):
            phrases, words = hot_words.of(utterance), tuple(keys[first:stop])
            flags += map(phrases.words.__contains__, words)
            for start, phrase in phrases.matches(words):
                if not is_right[first + start : first + start + len(phrase)].all():
                    self._wrong[phrases.spellings[phrase]] += 1
        self.is_listed = np.array(flags, np.bool_)
        self.share_right = float(is_right[self.is_listed].mean()) if any(flags) else None

    def commonest_wrong(self) -> dict[str, int]:
        return dict(sorted(self._wrong.items(), key=lambda item: (-item[1], item[0]))[:COMMONEST])

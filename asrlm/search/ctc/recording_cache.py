"""The words of one utterance are likely to recur in the others of its recording.

If the first pass made n known words of those others, and c(w) of them are w, the model's unigram
P(w) adapts to

    Q(w) = (c(w) + m P(w)) / (n + m),    m = PRIOR_WORDS + n

and the model is rescaled by Q(w) / P(w) (Kneser, Peters and Klakow, 1997), with no normalising.
The log of that ratio is the score column `cache`. Unknown words are not counted: most are
misspelled, and the cache would spread the mistake.
"""

from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, row_sums
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.notes import note
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.sentences.vocabulary import UNKNOWN_ID
from asrlm.search.fusion.server import scores_without_context

CACHE = "cache"
PRIOR_WORDS = 1000  # m also grows with n, so that the model always keeps half of the say


def shares_recordings(first_pass: Transcripts) -> bool:
    """Whether the ids put any two utterances in one recording."""
    contexts = Contexts.earlier_utterances(first_pass)
    return bool((contexts.starts < contexts.stops).any())


class RecordingCache:
    def __init__(self, first_pass: Transcripts, model: LanguageModel[Any]) -> None:
        self._first_pass, self._vocabulary = first_pass, model.vocabulary
        self._unigrams = np.exp(scores_without_context(model))
        self._ids = model.vocabulary.encode(first_pass.texts.words)
        # The contexts of a recording all start at its first utterance.
        self._recordings = Contexts.earlier_utterances(first_pass).starts.tolist()
        members: dict[int, list[Integers]] = {}
        for row, recording in enumerate(self._recordings):
            members.setdefault(recording, []).append(self._known_words(row))
        if len(members) == len(self._recordings):
            note("no two ids name one recording, as talk-1 and talk-2 do, so `cache` is always 0")
        self._counts = {
            recording: np.unique(np.concatenate(words), return_counts=True)
            for recording, words in members.items()
        }

    def word_scores(self, utterance: str) -> Floats:
        """ln Q(w) / P(w) in this utterance, by word id."""
        row = self._first_pass.rows[utterance]
        words, counts = self._counts[self._recordings[row]]
        own = np.searchsorted(words, self._known_words(row))
        counts = counts - np.bincount(own, minlength=len(words))
        heard = counts.sum()
        prior = PRIOR_WORDS + heard
        scores = np.full(len(self._vocabulary), np.log(prior / (heard + prior)))
        scores[words] += np.log1p(counts / (prior * self._unigrams[words]))
        return scores

    def scores(self, lists: NBestLists) -> Floats:
        """For each text, the sum over its words."""
        texts = lists.texts
        ids, bounds = self._vocabulary.encode(texts.words)[texts.ids], texts.offsets[lists.offsets]
        by_utterance = zip(lists.utterances, np.split(ids, bounds[1:-1]), strict=True)
        scores = [self.word_scores(utterance)[words] for utterance, words in by_utterance]
        return row_sums(np.concatenate(scores), texts.offsets)

    def _known_words(self, row: int) -> Integers:
        texts = self._first_pass.texts
        ids = self._ids[texts.ids[texts.offsets[row] : texts.offsets[row + 1]]]
        known: Integers = ids[ids != UNKNOWN_ID]
        return known

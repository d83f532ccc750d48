"""Parts of the LibriSpeech lists, for models that are too slow for all of them."""

from collections.abc import Iterable

from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis, NBestLists


def lists_at(whole: NBestLists, places: Iterable[int]) -> NBestLists:
    return NBestLists.of(
        Hypothesis(whole.utterances[at], whole.texts[row], {ACOUSTIC: whole.columns[ACOUSTIC][row]})
        for at in places
        for row in range(whole.offsets[at], whole.offsets[at + 1])
    )

"""The terms by which a respelling is judged. Each is 0 for a text that the recogniser wrote."""

import math
from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, offsets_of
from asrlm.core.models.interfaces import Scorer
from asrlm.core.sentences.hot_words import HotWords
from asrlm.search.features.counts import Oovs
from asrlm.search.features.hot_words import SHORT_LIST
from asrlm.search.respelling.sites import Sites
from asrlm.search.terms import Term, model_term
from asrlm.search.tuning.close_calls import from_rank_1

RESPELLINGS, LETTER_EDITS = "respellings", "letter_edits"
LARGEST_GAIN = 50.0  # so that a probability of zero leaves a number

# The default weights without a model and with one, as tuned on LibriSpeech's dev-clean.
DEFAULTS = {
    RESPELLINGS: (-16.0, -6.6),
    "respelled_letters": (1.9, 0.9),  # that are written: a long phrase seldom matches by chance
    "respelled_spaces": (-0.2, -3.1),  # that are added or dropped
    LETTER_EDITS: (-2.4, -1.8),
    "sound_edits": (-2.9, -2.6),
    "respelled_oovs": (None, 3.7),  # the replaced words that the first model does not know
    "respelled_lm": (None, 0.8),  # its gain in ln P, which is low where it finds them common
}


def respelling_terms(hot_words: HotWords, models: Sequence[Scorer]) -> list[Term]:
    """In a short list, each phrase is the likelier to be spoken."""
    weights = {name: each[bool(models)] for name, each in DEFAULTS.items()}
    odds = {RESPELLINGS: round(math.log(max(1, SHORT_LIST / max(1, hot_words.usual_size))), 1)}
    return [
        Term(name, default=weight + odds.get(name, 0), in_nats=True)
        for name, weight in weights.items()
        if weight is not None
    ]


def respelling_columns(sites: Sites, oovs: Oovs | None) -> dict[str, Floats]:
    """`oovs` are those of the first model, if there is one. The lists have its column."""
    lists, counts, replaced = sites.lists, [], []
    for site in sites.sites:
        counts.append((0, 0, 0, 0, 0))
        replaced.append((0, 0))
        first = int(lists.texts.offsets[len(counts) - 1]) - site.start
        for edit in site.edits:
            spaces = abs(edit.stop - edit.start - len(edit.words))
            counts.append((1, edit.letters, spaces, edit.letter_edits, edit.sound_edits))
            replaced.append((first + edit.start, first + edit.stop))
    columns = list(np.array(counts, float).T)
    if oovs:
        unknown = offsets_of(oovs.word_scores(lists.texts.words, "")[lists.texts.ids] > 0)
        gains = from_rank_1(lists.columns[model_term(0)], lists.offsets)
        columns.append(np.diff(unknown[np.array(replaced)])[:, 0].astype(float))
        columns.append(np.nan_to_num(gains).clip(-LARGEST_GAIN, LARGEST_GAIN))
    return dict(zip(DEFAULTS, columns, strict=False))

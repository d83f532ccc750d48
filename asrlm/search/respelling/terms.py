"""The terms by which a respelling is judged. Each is 0 for a text that the recogniser wrote."""

import math

from asrlm.core.sentences.hot_words import HotWords
from asrlm.search.terms import Term

USUAL_SIZE = 100  # of the lists that the defaults suit
RESPELLINGS, LETTER_EDITS, SOUND_EDITS = "respellings", "letter_edits", "sound_edits"
LETTERS, SPACES = "respelled_letters", "respelled_spaces"
REPLACED_OOVS, LM_GAIN = "respelled_oovs", "respelled_lm"

# The default weights without a model and with one, as tuned on LibriSpeech's dev-clean.
DEFAULTS = {
    RESPELLINGS: (-16.0, -6.6),
    LETTERS: (1.9, 0.9),  # that are written: a long phrase seldom matches by chance
    SPACES: (-0.2, -3.1),  # that are added or dropped
    LETTER_EDITS: (-2.4, -1.8),
    SOUND_EDITS: (-2.9, -2.6),
    REPLACED_OOVS: (None, 3.7),  # the replaced words that the first model does not know
    LM_GAIN: (None, 0.8),  # its gain in ln P, which is low where it finds them common
}


def respelling_terms(hot_words: HotWords, *, has_model: bool) -> list[Term]:
    """In a short list, each phrase is the likelier to be spoken."""
    weights = {name: each[has_model] for name, each in DEFAULTS.items()}
    odds = {RESPELLINGS: round(math.log(max(1, USUAL_SIZE / max(1, hot_words.usual_size))), 1)}
    return [
        Term(name, default=weight + odds.get(name, 0), in_nats=True)
        for name, weight in weights.items()
        if weight is not None
    ]

"""A hidden Markov model of sentences, as arrays."""

from typing import NamedTuple

from asrlm.core.compute.arrays import Floats
from asrlm.core.sentences.vocabulary import Vocabulary

STOP = 0  # the state that emits `</s>` and nothing else; every sentence also starts from it


class Hmm(NamedTuple):
    vocabulary: Vocabulary
    tags: list[str]  # a name for each state
    transitions: Floats  # [i, j] is P(state j | state i)
    emissions: Floats  # [w, j] is P(word w | state j)

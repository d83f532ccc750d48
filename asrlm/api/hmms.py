"""Training an HMM on files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from asrlm.core.errors import AsrlmError, quote
from asrlm.formats.tagged_text import read_tagged, tag_of, word_of
from asrlm.models.hmm.model import HmmModel
from asrlm.models.hmm.training import check_settings, count_hmm, train_hmm
from asrlm.models.ngram.training import TrainingData

TAGGED = "tagged"


def train_hmm_on(
    paths: Sequence[Path], data: TrainingData, states: str, *, iterations: int, seed: int
) -> HmmModel:
    """`states` is a number, or `tagged` for the tags of `word/TAG` text."""
    if states == TAGGED:
        tokens = read_tagged(paths, keyed=data.keyed, encoding=data.encoding)
        words = replace(data, train=tokens.respell(word_of))
        return count_hmm(words.read(), tokens.respell(tag_of))
    if not states.isdecimal():
        remedy = f"Give --hmm a number of states, or `{TAGGED}` for word/TAG text."
        raise AsrlmError(f"{quote(states)} is not a whole number", remedy=remedy)
    check_settings(int(states), iterations)
    return train_hmm(data.read(), int(states), iterations=iterations, seed=seed)

"""Training an HMM on files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.sentences.vocabulary import MARKERS
from asrlm.formats.models.hmm import check_hmm_name
from asrlm.formats.text.tagged_text import read_tagged, tag_of, word_of
from asrlm.models.hmm.model import HmmModel
from asrlm.models.hmm.training import check_settings, count_hmm, train_hmm
from asrlm.models.ngram.training import TrainingData

TAGGED = "tagged"


@dataclass(frozen=True)
class HmmSize:
    states: int  # without the stop state
    vocabulary_size: int  # without the markers, as `--vocabulary-size` counts

    def __str__(self) -> str:
        return f"{self.states:,} states, {self.vocabulary_size:,} words"


def train_hmm_file(
    paths: Sequence[Path], out: Path, states: str, *, iterations: int, seed: int, **reading: Any
) -> HmmSize:
    """`states` is a number, or `tagged` for `word/TAG` text. `reading` goes to `TrainingData`."""
    check_hmm_name(out)
    model = _train(paths, TrainingData(train=paths, **reading), states, iterations, seed)
    model.save(out)
    return HmmSize(len(model.hmm.tags) - 1, len(model.vocabulary) - len(MARKERS))


def _train(
    paths: Sequence[Path], data: TrainingData, states: str, iterations: int, seed: int
) -> HmmModel:
    if states == TAGGED:
        tokens = read_tagged(paths, keyed=data.keyed, encoding=data.encoding)
        words = replace(data, train=tokens.respell(word_of))
        return count_hmm(words.read(), tokens.respell(tag_of))
    if not states.isdecimal():
        remedy = f"Give --hmm a number of states, or `{TAGGED}` for word/TAG text."
        raise AsrlmError(f"{quote(states)} is not a whole number", remedy=remedy)
    check_settings(int(states), iterations)
    return train_hmm(data.read(), int(states), iterations=iterations, seed=seed)

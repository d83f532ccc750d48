"""Where the models of an experiment are made."""

import copy
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from asrlm.core.compute.workspace import Workspace
from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import Scorer
from asrlm.models.ngram.counts import SharedCounts
from asrlm.models.ngram.training import Trainer, TrainingData
from asrlm.models.ngram.training_text import Sample, TrainingText

if TYPE_CHECKING:
    from asrlm.experiment.plan import Experiment, ModelPlan, OwnText

TextPart = tuple[int | None, Sample | None]  # of a text: how many words, and which


class ModelFactory:
    """What models are made from. It keeps the counts of one part of the text at a time, and
    each model for as long as a later row needs it."""

    def __init__(
        self,
        experiment: "Experiment",
        workspace: Workspace,
        out: Path | None,
        counted: Mapping[TextPart, SharedCounts] | None = None,
    ) -> None:
        """`counted` has the counts that another process made."""
        self._data, self.encoding, plans = experiment.data, experiment.encoding, experiment.plans()
        self._cleaned = experiment.cleaned
        self.out, self._workspace, self._counted = out, workspace, counted or {}
        self._order = max((getattr(plan, "order", 1) for plan in plans), default=1)
        self._uses_left = Counter(map(id, plans))
        self._kept: dict[int, Scorer] = {}
        self._trainers: dict[TextPart, Trainer] = {}
        self._whole: list[TrainingText] = []  # kept while samples are drawn from it

    @property
    def data(self) -> TrainingData:
        if self._data is None:
            remedy = "Give it with --train, or in a recipe as `train` under [data]."
            raise AsrlmError("there is a model to train, but no training text", remedy=remedy)
        return self.without_references(self._data)

    def without_references(self, data: TrainingData) -> TrainingData:
        return next((clean for text, clean in self._cleaned if text == data), data)

    def model(self, plan: "ModelPlan") -> Scorer:
        key = id(plan)  # rows that share a model share its plan
        model = self._kept.pop(key) if key in self._kept else plan.build(self)
        self._uses_left[key] -= 1
        if self._uses_left[key] > 0:
            self._kept[key] = model
        return model

    def for_own_text(self, own: "OwnText") -> "ModelFactory":
        other = copy.copy(self)
        other._data, other._order = own.data, getattr(own.plan, "order", 1)
        other._counted, other._trainers, other._whole = {}, {}, []
        return other

    def trainer(self, part: TextPart) -> Trainer:
        """Each part has the vocabulary of the whole text."""
        if part not in self._trainers:
            read = partial(_read, self.data, self._workspace, self._whole, *part)
            counted = self._counted.get(part)
            self._trainers = {part: Trainer(self.data, self._order, read, self._workspace, counted)}
        return self._trainers[part]


def _read(
    data: TrainingData,
    workspace: Workspace,
    kept: list[TrainingText],
    words: int | None,
    sample: Sample | None,
) -> TrainingText:
    whole = kept.pop() if kept else data.read(workspace)
    if sample:
        kept.append(whole)
    return whole.part(words, sample)

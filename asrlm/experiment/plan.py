"""An experiment, ready to run: which models to try on which data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from asrlm.core.errors import AsrlmError, check_at_least, choose, quote
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.experiment.factory import ModelFactory, TextPart
from asrlm.formats.models.pretrained import is_hub_name
from asrlm.formats.plugins import is_plugin_name, plugin_digest
from asrlm.formats.sources import TranscriptSource
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.ngram.counts import check_order
from asrlm.models.ngram.smoothing import Smoothing, parse_smoothing
from asrlm.models.ngram.training import TrainingData
from asrlm.models.ngram.training_text import Sample
from asrlm.report.rows import BONUS_ONLY
from asrlm.search.sources import HypothesisSource, Source
from asrlm.search.sources.kinds import Request
from asrlm.search.space import FIRST_PASS

RESERVED_NAMES = ("", FIRST_PASS, BONUS_ONLY, "first_pass", "bonus_only")


class ModelPlan(Protocol):
    """A frozen dataclass that says how to get a model. One that is made of other models lists
    their plans as `parts`, and gets them from `ModelFactory.model`."""

    def inputs(self, factory: ModelFactory) -> object:
        """All that the model depends on, for the cache. Files must be given as `Path`s."""

    def build(self, factory: ModelFactory) -> Scorer: ...


@dataclass(frozen=True)
class NgramPlan:
    smoothing: Smoothing
    order: int
    words: int | None = None
    sample: Sample | None = None
    method: str = ""  # what tables call the smoothing

    def __post_init__(self) -> None:
        parse_smoothing(self.smoothing)
        check_order(self.order)
        check_at_least(1, self.words, "words")

    @property
    def part(self) -> TextPart:
        return self.words, self.sample

    def inputs(self, factory: ModelFactory) -> object:
        return self, factory.data, _code_of(self.smoothing)

    def build(self, factory: ModelFactory) -> Scorer:
        return factory.trainer(self.part).train(self.smoothing, self.order)


@dataclass(frozen=True)
class OwnText:
    """A model that trains on a text of its own, in place of the experiment's."""

    plan: ModelPlan
    data: TrainingData

    def inputs(self, factory: ModelFactory) -> object:
        return self.plan.inputs(factory.for_own_text(self))

    def build(self, factory: ModelFactory) -> Scorer:
        return self.plan.build(factory.for_own_text(self))


@dataclass(frozen=True)
class GivenModel:
    source: ModelSource

    def inputs(self, factory: ModelFactory) -> object:
        if is_hub_name(self.source):
            return object()  # a name has no checksum; such a model caches its own scores
        return self, factory.encoding, _code_of(self.source)

    def build(self, factory: ModelFactory) -> Scorer:
        return open_model(self.source, encoding=factory.encoding)


@dataclass(frozen=True)
class RowPlan:
    """A row of the table. Several models get a weight each."""

    name: str
    models: tuple[ModelPlan, ...]
    deciding: Deciding = field(default_factory=Deciding)
    repeat_of: str | None = None  # the row that this one repeats on another sample of text


@dataclass(frozen=True)
class Shortlist:
    """Cuts lattices down to their best paths, under these models or else their own scores."""

    size: int
    models: tuple[ModelPlan, ...] = ()

    def __post_init__(self) -> None:
        check_at_least(1, self.size, "list_size")


@dataclass(frozen=True, kw_only=True)
class Condition:
    dev: HypothesisSource
    dev_ref: TranscriptSource
    test: HypothesisSource
    test_ref: TranscriptSource
    options: SourceOptions
    deciding: Deciding  # for every row, beside what a row says itself
    dev_first_pass: Path | None = None  # if `options.first_pass` covers only the test set
    dev_hot_words: Path | None = None  # and the same for `options.hot_words`
    shortlist: Shortlist | None = None
    speakers: TranscriptSource | None = None  # utterance id -> speaker

    @property
    def models(self) -> tuple[ModelPlan, ...]:
        return self.shortlist.models if self.shortlist else ()

    def sources(self, shared: Request | None = None) -> tuple[Source, Source]:
        """The dev set and the test set."""
        if self.dev_first_pass and not self.options.first_pass:
            cause = "the dev set has a first-pass file, but the test set has none"
            raise AsrlmError(cause, remedy="Give both --dev-first-pass and --first-pass.")
        for_dev = replace(self.options, first_pass=self.dev_first_pass or self.options.first_pass)
        if self.dev_hot_words:
            if self.options.hot_words is None:
                cause = "the dev set has hot words, but the test set has none"
                raise AsrlmError(cause, remedy="Give both --dev-hot-words and --hot-words.")
            for_dev = replace(for_dev, hot_words=self.dev_hot_words)
        request = replace(shared or Request(), deciding=self.deciding)
        dev = Source(self.dev, self.dev_ref, for_dev, request)
        test = Source(self.test, self.test_ref, self.options, request)
        return dev.beside(test), test.beside(dev)

    def inputs(self, shared: Request) -> object:
        """For the cache. A network's name says neither its weights nor their precision."""
        network = shared.networks.get(self.options.acoustic_model)
        return self, network and network.recogniser.digest


@dataclass(frozen=True, kw_only=True)
class Experiment:
    rows: Sequence[RowPlan]
    conditions: Mapping[str, Condition]
    data: TrainingData | None
    encoding: str
    seed: int = 0
    title: str = ""
    note: str = ""
    baseline: str | None = None  # the row that the others are tested against
    cleaned: Sequence[tuple[TrainingData, TrainingData]] = ()  # each text, and it less references

    def __post_init__(self) -> None:
        if not self.rows:
            raise AsrlmError("there is no model to compare", remedy="Give --train, --lm or both.")
        check_at_least(0, self.seed, "the seed")
        [(name, times)] = Counter(row.name for row in self.rows).most_common(1)
        if times > 1:
            cause = f"{times} models are named {quote(name)}"
            raise AsrlmError(cause, remedy="List each once, or give them different names.")
        if taken := [row.name for row in self.rows if row.name.strip() in RESERVED_NAMES]:
            cause = f"a row cannot be named {quote(taken[0])}"
            raise AsrlmError(cause, remedy="Give it a name that the table does not have already.")
        if self.baseline not in (None, "first_pass", "bonus_only"):
            names = [row.name for row in self.rows if row.repeat_of is None]
            choose(str(self.baseline), [*names, FIRST_PASS, BONUS_ONLY], "baseline row")

    def plans(self) -> list[ModelPlan]:
        """Each model's plan, once for every use."""
        plans = [plan for row in self.rows for plan in row.models]
        plans += [plan for condition in self.conditions.values() for plan in condition.models]
        distinct = {id(plan): plan for plan in plans}.values()
        parts = [part for plan in distinct for part in getattr(plan, "parts", ())]
        return plans + parts

    def texts(self) -> list[TrainingData]:
        """Each text that a model trains on, once."""
        texts = [self.data, *(plan.data for plan in self.plans() if isinstance(plan, OwnText))]
        return _once_each(texts)

    def tuning_texts(self) -> list[TrainingData]:
        """Each text that a mixture's weights are tuned on, once."""
        return _once_each([getattr(plan, "tune_on", None) for plan in self.plans()])


def _once_each(texts: Sequence[TrainingData | None]) -> list[TrainingData]:
    return [text for at, text in enumerate(texts) if text and text not in texts[:at]]


def _code_of(name: object) -> object:
    """For the cache. A plugin that has no digest is opaque, as an object in memory is."""
    return (plugin_digest(str(name)) or object()) if is_plugin_name(name) else None

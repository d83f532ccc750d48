"""Plans for n-grams of pieces, HMMs and networks, and for models made of those of earlier rows."""

from dataclasses import dataclass
from typing import Any

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, check_at_least, choose, quote
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.ngrams import UnitOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.experiment.cache import Fingerprints
from asrlm.experiment.factory import ModelFactory
from asrlm.experiment.plan import ModelPlan, NgramPlan, OwnText, RowPlan
from asrlm.experiment.row_plans import short_count
from asrlm.formats.listing import list_text
from asrlm.formats.models.pretrained import is_hub_name
from asrlm.models.hmm.training import check_settings, train_hmm
from asrlm.models.mixture.cache import CacheSettings
from asrlm.models.mixture.model import Mixture
from asrlm.models.mixture.parts import mixable
from asrlm.models.neural.loading import load_neural, train_neural
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.ngram import pruning
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.pieces import PieceData, PieceModel
from asrlm.models.ngram.training import TrainingData
from asrlm.models.ngram.training_text import Sample


@dataclass(frozen=True)
class PiecePlan:
    ngram: NgramPlan
    units: UnitOptions

    def inputs(self, factory: ModelFactory) -> object:
        has_no_checksum = is_hub_name(self.units.tokenizer)
        return object() if has_no_checksum else (self.units, self.ngram.inputs(factory))

    def build(self, factory: ModelFactory) -> Scorer:
        data = PieceData.of(factory.data, self.units)
        ngram: Any = OwnText(self.ngram, data).build(factory)
        return PieceModel(ngram, data.cutter)


def of_pieces(row: RowPlan, units: UnitOptions) -> RowPlan:
    ngram: Any = row.models[0]
    name = f"{row.name} of {'subwords' if units.tokenizer else 'characters'}"
    return RowPlan(name, (PiecePlan(ngram, units),))


@dataclass(frozen=True)
class HmmPlan:
    states: int
    iterations: int
    seed: int
    words: int | None
    sample: Sample | None = None

    def __post_init__(self) -> None:
        check_settings(self.states, self.iterations)
        check_at_least(1, self.words, "words")

    def inputs(self, factory: ModelFactory) -> object:
        return self, factory.data

    def build(self, factory: ModelFactory) -> Scorer:
        text = factory.data.read().part(self.words, self.sample)
        return train_hmm(text, self.states, iterations=self.iterations, seed=self.seed)


@dataclass(frozen=True)
class NeuralPlan:
    """Training is long, so the model and its checkpoints are kept in the output folder."""

    settings: NeuralSettings
    device: str

    def inputs(self, factory: ModelFactory) -> object:
        return self, factory.data

    def build(self, factory: ModelFactory) -> Scorer:
        data = factory.data
        listing = list_text(data.train, data.held_out)
        key, file = Fingerprints(listing).key(self.inputs(factory)), None
        if factory.out is not None and key is not None:
            name = f"{self.settings.unit}-{self.settings.architecture}-{key[:12]}.safetensors"
            file = factory.out / "models" / name
            if file.exists():
                return load_neural(file)
        return train_neural(data, self.settings, device=self.device, out=file).model


@dataclass(frozen=True)
class MixturePlan:
    """With no text to tune on, each condition tunes the weights on its dev references."""

    parts: tuple[ModelPlan, ...]
    names: tuple[str, ...]
    cache: CacheSettings | None
    tune_on: TrainingData | None

    def inputs(self, factory: ModelFactory) -> object:
        return self, self._text(factory), [part.inputs(factory) for part in self.parts]

    def build(self, factory: ModelFactory) -> Scorer:
        models = map(mixable, map(factory.model, self.parts), self.names)
        mixture = Mixture(list(models), self.cache)
        text = self._text(factory)
        return mixture if text is None else mixture.tuned(Corpus.join(text.blocks()))

    def _text(self, factory: ModelFactory) -> TrainingData | None:
        return self.tune_on and factory.without_references(self.tune_on)


@dataclass(frozen=True)
class PrunedPlan:
    parts: tuple[ModelPlan]
    source: str  # the row that is pruned
    by: str
    size: int

    def __post_init__(self) -> None:
        choose(self.by, ("entropy", "count"), "way to prune")

    def inputs(self, factory: ModelFactory) -> object:
        reads_text = self.by == "count" and not isinstance(self.parts[0], OwnText)
        return self, self.parts[0].inputs(factory), reads_text and factory.data

    def build(self, factory: ModelFactory) -> Scorer:
        model = pruning.prunable(factory.model(self.parts[0]), self.source)
        by_entropy = self.by == "entropy"
        worth = pruning.worth_by_entropy(model) if by_entropy else self._counts(model, factory)
        return pruning.prune_to_size(model, worth, self.size)

    def _counts(self, model: NgramModel, factory: ModelFactory) -> Floats:
        """In the part of the text that the model was trained on."""
        [plan] = self.parts
        if isinstance(plan, OwnText):
            factory, plan = factory.for_own_text(plan), plan.plan
        if not isinstance(plan, NgramPlan):
            return pruning.worth_by_count(model, factory.data.blocks())
        return (
            factory.trainer(plan.part).counts.counts[: len(model.tables.trie.words)].astype(float)
        )


def mixture_row(
    names: list[str], earlier: list[RowPlan], cache: int | None, tune_on: TrainingData | None
) -> RowPlan:
    parts = tuple(_sole_model(name, earlier) for name in names)
    settings = None if cache is None else CacheSettings.of_size(cache)
    name = ", ".join(names + [f"cache of {cache}"] * bool(cache))
    return RowPlan(f"mix({name})", (MixturePlan(parts, tuple(names), settings, tune_on),))


def pruned_rows(name: str, earlier: list[RowPlan], sizes: list[int], by: str) -> list[RowPlan]:
    parts = (_sole_model(name, earlier),)
    return [
        RowPlan(f"{name} ({short_count(size)} by {by})", (PrunedPlan(parts, name, by, size),))
        for size in sizes
    ]


def _sole_model(name: str, earlier: list[RowPlan]) -> ModelPlan:
    by_name = {row.name: row.models for row in earlier}
    first, *others = by_name[choose(name, by_name, "earlier model")]
    if others or isinstance(first, MixturePlan):
        cause = f"the row {quote(name)} is itself made of several models"
        raise AsrlmError(cause, remedy="Name the rows of those models.")
    return first

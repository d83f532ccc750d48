"""Models and weights as callers give them: paths or objects, and one or several."""

from collections.abc import Sequence

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.interfaces import Scorer
from asrlm.core.weights import Weights
from asrlm.formats.weights import read_weights
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.names import in_order_of
from asrlm.search.sources import Source

Models = ModelSource | Sequence[ModelSource]


def as_weights(weights: Weights | StrPath | None) -> Weights | None:
    return weights if isinstance(weights, Weights | None) else read_weights(weights)


def as_models(lm: Models) -> list[ModelSource]:
    return [*lm] if isinstance(lm, Sequence) and not isinstance(lm, str) else [lm]


def open_models(lm: Models, encoding: str) -> list[Scorer]:
    return [open_model(source, encoding=encoding) for source in as_models(lm)]


def models_for(source: Source, lm: Models, weights: Weights | None = None) -> list[Scorer]:
    """In the order of the weights. A bad source is refused before the models load, and bad models
    or weights before a network runs."""
    source.check()
    models = in_order_of(weights, open_models(lm, source.options.encoding))
    if weights is not None:
        source.check_weights(weights, models)
    return models


def given_weights(
    weights: Weights | StrPath | None, models: int, has_dev: bool, has_dev_ref: bool
) -> Weights:
    if has_dev_ref and not has_dev:
        raise AsrlmError("there are dev references, but no dev set", remedy="Give it with --dev.")
    if has_dev and weights is not None:
        raise AsrlmError("weights are both given and to be tuned", remedy="Drop them or --dev.")
    if has_dev:
        return Weights()
    if len((given := as_weights(weights) or Weights()).lm_weights) != models:
        cause = f"{models} language model(s), but {len(given.lm_weights)} LM weight(s)"
        remedy = "Give one --lm-weight for each --lm, or tune them: --dev and --dev-ref."
        raise AsrlmError(cause, remedy=remedy)
    return given

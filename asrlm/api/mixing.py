"""From several models to one: their mixture, or one merged n-gram model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from asrlm.api.arguments import as_models
from asrlm.core.display import Result
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.options import with_keywords
from asrlm.core.options.models import MixingOptions
from asrlm.formats.files import check_output, format_suffix
from asrlm.formats.listing import text_files
from asrlm.formats.models import mixture as mixture_file
from asrlm.formats.models.mixture import CacheEntry, MixtureFile, ModelEntry
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import open_text
from asrlm.metrics.perplexity import Perplexity, measure_perplexity
from asrlm.models.loading import ModelSource, model_files, open_model
from asrlm.models.mixture.cache import CacheSettings
from asrlm.models.mixture.merging import merge_ngrams
from asrlm.models.mixture.model import CACHE_NAMES, Mixture
from asrlm.models.mixture.parts import mixable
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.report.table import Table


@dataclass(frozen=True)
class Mixing(Result):
    model: Mixture | NgramModel = field(repr=False)
    names: list[str]
    mixture_weights: list[float]
    tuning_text: Perplexity | None  # under the model that was written

    def _parts(self) -> list[str | Table]:
        pairs = zip(self.names, self.mixture_weights, strict=True)
        table = Table(["model", "weight"], [[name, f"{w:.4f}"] for name, w in pairs])
        return [table, f"On the tuning text: {self.tuning_text}"] if self.tuning_text else [table]


@with_plugins
@with_keywords
def mix(
    models: ModelSource | Sequence[ModelSource],
    *,
    out: StrPath | None = None,
    options: MixingOptions,
) -> LanguageModel[Any]:
    """Interpolate models word by word. `weight` has one for each model, then for each cache; or
    they are fitted to `tune_on`. The mixture has them as `weights`.

    `out` is a .toml file that names the models' files. Or it is an .arpa or .asrlm file, and the
    n-gram model that is merged into it is also what comes back.
    """
    return mix_models(as_models(models), out, options).model


def mix_models(
    sources: Sequence[ModelSource], out: StrPath | None, options: MixingOptions
) -> Mixing:
    tune_on, weights, encoding = options.tune_on, options.weights, options.encoding
    settings = None if options.cache is None else CacheSettings.of_size(options.cache)
    if not sources:
        raise AsrlmError("there is no model to mix", remedy="Give at least one.")
    paths = [str(source) for source in sources if isinstance(source, str | os.PathLike)]
    own = [str(s) if isinstance(s, str | os.PathLike) else type(s).__name__ for s in sources]
    names = [*own, *(CACHE_NAMES if settings else ())]
    if weights:
        _check_weights(weights, names, len(sources))
    merging = out is not None and _is_for_merging(out, has_cache=settings is not None)
    if out is not None and not merging and len(paths) < len(sources):
        remedy = "Save the models and give their paths, or leave out `out`."
        raise AsrlmError("a mixture's file can only name files", path=out, remedy=remedy)
    read = [*text_files(tune_on), *model_files(paths, encoding=encoding)]
    check_output(out, inputs=read, suffixes=[".toml", ".arpa", ".asrlm"])
    text = None if tune_on is None else open_text(tune_on, keyed=options.keyed, encoding=encoding)

    pairs = zip(sources, own, strict=True)
    models = [mixable(open_model(source, encoding=encoding), name) for source, name in pairs]
    ngrams = [model for model in models if isinstance(model, NgramModel)]
    if merging and len(ngrams) < len(models):
        other = next(name for name, model in zip(own, models, strict=True) if model not in ngrams)
        remedy = "Write the mixture to a .toml file, which --lm takes."
        raise AsrlmError("only ARPA and .asrlm n-gram models merge", path=other, remedy=remedy)
    mixture = Mixture(models, settings, weights or None)
    if text is not None:
        mixture = mixture.tuned(text)

    result = merge_ngrams(ngrams, mixture.weights) if merging else mixture
    perplexity = measure_perplexity(result, text) if text else None
    if out is not None and isinstance(result, NgramModel):
        result.save(out)
    elif out is not None:
        entries = list(map(ModelEntry, paths, mixture.weights))
        cached = None
        if settings:
            cached = CacheEntry(settings.size, settings.half_life, *mixture.weights[-2:])
        mixture_file.write_mixture(out, MixtureFile(entries, cached))
    return Mixing(result, names, mixture.weights, perplexity)


def _check_weights(weights: list[float], names: list[str], models: int) -> None:
    if len(weights) != len(names):
        cause = f"expected {len(names)} weights, but found {len(weights)}"
        raise AsrlmError(cause, remedy=f"Give --weight once for each of: {', '.join(names)}.")
    mixture_file.check_weights(weights, models)


def _is_for_merging(out: StrPath, *, has_cache: bool) -> bool:
    if format_suffix(out) == mixture_file.SUFFIX:
        return False
    if format_suffix(out) not in (".arpa", ".asrlm"):
        remedy = "End it in .toml for a mixture, or in .arpa or .asrlm for one merged model."
        raise AsrlmError("the name does not say which format to write", path=out, remedy=remedy)
    if has_cache:
        remedy = "Write the mixture to a .toml file, which --lm takes."
        raise AsrlmError("a cache cannot be stored as n-grams", path=out, remedy=remedy)
    check_model_name(out)
    return True

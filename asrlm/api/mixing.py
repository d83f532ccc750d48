"""From several model files to one: a description of their mixture, or one merged n-gram model."""

from collections.abc import Sequence
from dataclasses import dataclass

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files import UTF8, check_output, format_suffix
from asrlm.formats.listing import text_files
from asrlm.formats.models import mixture as mixture_file
from asrlm.formats.models.mixture import CacheEntry, MixtureFile, ModelEntry
from asrlm.formats.sources import open_text
from asrlm.metrics.perplexity import Perplexity, measure_perplexity
from asrlm.models.loading import load_model, model_files
from asrlm.models.mixture.cache import CacheSettings
from asrlm.models.mixture.merging import merge_ngrams
from asrlm.models.mixture.model import CACHE_NAMES, Mixture
from asrlm.models.mixture.parts import mixable
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.report.table import Table


@dataclass(frozen=True)
class Mixing:
    names: list[str]
    mixture_weights: list[float]
    tuning_text: Perplexity | None  # under the model that was written

    def __str__(self) -> str:
        pairs = zip(self.names, self.mixture_weights, strict=True)
        table = Table(["model", "weight"], [[name, f"{w:.4f}"] for name, w in pairs]).as_text()
        return f"{table}\n\nOn the tuning text: {self.tuning_text}" if self.tuning_text else table


def mix_files(
    paths: Sequence[str],
    out: StrPath,
    *,
    cache: int | None = None,
    tune_on: StrPath | None = None,
    weights: Sequence[float] = (),
    keyed: bool | None = None,
    encoding: str = UTF8,
) -> Mixing:
    settings = None if cache is None else CacheSettings.of_size(cache)
    names = [*paths, *(CACHE_NAMES if settings else ())]
    _check_weights(names, len(paths), list(weights), tuning=tune_on is not None)
    merging = _is_for_merging(out, has_cache=settings is not None)
    read = [*text_files(tune_on), *model_files(paths, encoding=encoding)]
    check_output(out, inputs=read, suffixes=[".toml", ".arpa", ".asrlm"])
    text = None if tune_on is None else open_text(tune_on, keyed=keyed, encoding=encoding)

    models = [mixable(load_model(path, encoding=encoding), path) for path in paths]
    ngrams = [model for model in models if isinstance(model, NgramModel)]
    if merging and len(ngrams) < len(models):
        other = next(p for p, model in zip(paths, models, strict=True) if model not in ngrams)
        remedy = "Write the mixture to a .toml file, which --lm takes."
        raise AsrlmError("only ARPA and .asrlm n-gram models merge", path=other, remedy=remedy)
    mixture = Mixture(models, settings, weights or None)
    if text is not None:
        mixture = mixture.tuned(text)

    written: Mixture | NgramModel = mixture
    if merging:
        written = merge_ngrams(ngrams, mixture.weights)
        written.save(out)
    else:
        entries = list(map(ModelEntry, paths, mixture.weights))
        cached = None
        if settings:
            cached = CacheEntry(settings.size, settings.half_life, *mixture.weights[-2:])
        mixture_file.write_mixture(out, MixtureFile(entries, cached))
    return Mixing(names, mixture.weights, measure_perplexity(written, text) if text else None)


def _check_weights(names: list[str], models: int, weights: list[float], *, tuning: bool) -> None:
    if weights and tuning:
        raise AsrlmError("--weight and --tune-on both set the weights", remedy="Give one of them.")
    if weights and len(weights) != len(names):
        cause = f"expected {len(names)} weights, but found {len(weights)}"
        raise AsrlmError(cause, remedy=f"Give --weight once for each of: {', '.join(names)}.")
    if weights:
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

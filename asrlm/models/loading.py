"""Everything that `--lm` takes."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.interfaces import LanguageModel, Scorer
from asrlm.core.options.ngrams import UnitOptions
from asrlm.formats import grammars
from asrlm.formats.files import UTF8, format_suffix, is_file, read_head
from asrlm.formats.models import binary as binary_model
from asrlm.formats.models import hmm, mixture, tensors
from asrlm.formats.models.arpa.reader import read_arpa
from asrlm.formats.models.pretrained import is_pretrained
from asrlm.formats.models.tokenizers import file_of
from asrlm.formats.plugins import (
    PluginFiles,
    from_plugin,
    is_plugin_name,
    plugin_files,
    using_plugins,
)
from asrlm.models import kenlm_model
from asrlm.models.hmm.model import HmmModel
from asrlm.models.neural.loading import load_neural
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.pieces import with_given_unit, with_stored_unit
from asrlm.models.pretrained.loading import load_pretrained

ModelSource = StrPath | Scorer
WITH_UNIT = re.compile(r"(.+?):(unit|tokeni[sz]er)=(.*)")


class ModelFormat(NamedTuple):
    recognises: Callable[[StrPath], bool]
    load: Callable[[StrPath, str], Scorer]  # given the path and the encoding
    parts: Callable[[StrPath, str], list[Path]] = lambda path, encoding: []  # other files it reads


def _known_by(*suffixes: str, magic: bytes | None = None) -> Callable[[StrPath], bool]:
    return lambda path: (
        format_suffix(path) in suffixes or bool(magic and read_head(path, len(magic)) == magic)
    )


def _load_grammar(path: StrPath, encoding: str) -> Scorer:
    from asrlm.models.grammar.model import GrammarModel  # which brings in SciPy

    return GrammarModel(grammars.read_grammar(path, encoding=encoding))


def _load_mixture(path: StrPath, encoding: str) -> Scorer:
    from asrlm.models.mixture.cache import CacheSettings
    from asrlm.models.mixture.model import Mixture
    from asrlm.models.mixture.parts import mixable

    @cache
    def load_once(place: str) -> LanguageModel[Any]:
        if not mixture.is_mixture(place):
            return mixable(load_model(place, encoding=encoding), place)
        return mixed(place)

    def mixed(path: StrPath) -> Mixture:
        file = mixture.read_mixture(path)
        cache = file.cache
        settings = CacheSettings(cache.size, cache.half_life, path) if cache else None
        models = [load_once(entry.lm) for entry in file.models]
        return Mixture(models, settings, file.weights)

    mixture.mixed_models(path)  # which refuses a mixture that contains itself
    return mixed(path)


def _folder_parts(path: StrPath, encoding: str) -> list[Path]:
    return sorted(file for file in Path(path).glob("[!.]*") if file.is_file())


def _mixture_parts(path: StrPath, encoding: str) -> list[Path]:
    named = mixture.mixed_models(path)
    models = [name for name in named if not mixture.is_mixture(name)]
    files = [Path(name) for name in named if not is_plugin_name(name)]
    return files + [part for model in models for part in _parts_of(model, encoding=encoding)]


def split_unit(name: StrPath) -> tuple[StrPath, UnitOptions]:
    """`FILE:unit=char` and `FILE:tokenizer=NAME` say what an n-gram counts."""
    if not (match := _with_unit(name)):
        return name, UnitOptions()
    file, key, value = match.groups()
    if key == "unit" or not value:
        return file, UnitOptions(unit=value)
    return file, UnitOptions(tokenizer=value)


def _with_unit(name: StrPath) -> re.Match[str] | None:
    return None if is_plugin_name(name) or is_file(name) else WITH_UNIT.fullmatch(str(name))


def _load_with_unit(name: StrPath, encoding: str) -> Scorer:
    file, units = split_unit(name)
    return with_given_unit(load_model(file, encoding=encoding), units, file)


def _unit_parts(name: StrPath, encoding: str) -> list[Path]:
    file, units = split_unit(name)
    return [Path(file), *map(file_of, units.files())]


FORMATS = [
    ModelFormat(lambda name: bool(_with_unit(name)), _load_with_unit, _unit_parts),
    ModelFormat(
        is_plugin_name,
        lambda name, _: from_plugin(str(name), "score"),
        lambda name, _: plugin_files(str(name)),
    ),
    ModelFormat(is_pretrained, lambda path, _: load_pretrained(path), _folder_parts),
    ModelFormat(hmm.is_hmm, lambda path, _: HmmModel(hmm.read_hmm(path))),
    ModelFormat(mixture.is_mixture, _load_mixture, _mixture_parts),
    ModelFormat(
        _known_by(".asrlm", magic=binary_model.MAGIC),
        lambda path, _: with_stored_unit(NgramModel(binary_model.read_binary_model(path)), path),
    ),
    ModelFormat(_known_by(magic=kenlm_model.MAGIC), lambda path, _: kenlm_model.KenlmModel(path)),
    ModelFormat(tensors.is_tensor_file, lambda path, _: load_neural(path)),
    ModelFormat(grammars.is_grammar, _load_grammar, grammars.imported_files),
    # ARPA files have any name and may open with any prose, so they come last.
    ModelFormat(
        lambda _: True, lambda path, encoding: NgramModel(read_arpa(path, encoding=encoding))
    ),
]


def load_model(path: StrPath, *, encoding: str = UTF8, plugin: PluginFiles = ()) -> Scorer:
    """Load a model of any kind. All but a few are also a `LanguageModel`.

    `plugin` is a Python file to run, or several, in which `py:NAME` then names a class.
    """
    with using_plugins(plugin):
        model = next(format for format in FORMATS if format.recognises(path)).load(path, encoding)
    # Weights know their models by it. A link keeps its own name.
    origin = Path(path if is_plugin_name(path) else os.path.abspath(split_unit(path)[0]))  # noqa: PTH100
    getattr(model, "__dict__", {})["loaded_from"] = origin
    return model


def _parts_of(source: ModelSource, *, encoding: str = UTF8) -> list[Path]:
    """The other files that loading this model reads, which a cache must watch too."""
    if not isinstance(source, str | os.PathLike):
        return []
    if not (
        is_plugin_name(source) or _with_unit(source) or is_file(source) or is_pretrained(source)
    ):
        return []
    return next(format for format in FORMATS if format.recognises(source)).parts(source, encoding)


def model_files(sources: Iterable[ModelSource], *, encoding: str = UTF8) -> list[StrPath]:
    """Every file that loading these models reads, and that no output may replace."""
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    files = [path for path in paths if not (is_plugin_name(path) or _with_unit(path))]
    return [*files, *(part for path in paths for part in _parts_of(path, encoding=encoding))]


def open_model(source: ModelSource, *, encoding: str = UTF8) -> Scorer:
    if isinstance(source, str | os.PathLike):
        return load_model(source, encoding=encoding)
    if not isinstance(source, Scorer):
        remedy = "Give a path, or an object with the method score(sentences, contexts=None)."
        raise AsrlmError(f"a {type(source).__name__} is not a model", remedy=remedy)
    return source

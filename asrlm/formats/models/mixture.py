"""A mixture's description in TOML: which models, and with what weights."""

import json
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

from asrlm.core import limits
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.notes import note
from asrlm.formats.files import check_exists, format_suffix, write_lines
from asrlm.formats.files.structured import read_toml, validate
from asrlm.formats.plugins import is_plugin_name

VERSION = 1
SUFFIX = ".toml"


@dataclass(frozen=True)
class ModelEntry:
    lm: str  # in the file, a path from the file's own folder, or a plugin's `py:NAME`
    weight: float


@dataclass(frozen=True)
class CacheEntry:
    size: int
    half_life: float
    unigram_weight: float
    bigram_weight: float


@dataclass(frozen=True)
class MixtureFile:
    models: list[ModelEntry]
    cache: CacheEntry | None = None

    @property
    def weights(self) -> list[float]:
        cached = [self.cache.unigram_weight, self.cache.bigram_weight] if self.cache else []
        return [model.weight for model in self.models] + cached


def is_mixture(path: StrPath) -> bool:
    return format_suffix(path) == SUFFIX and not is_plugin_name(path)


def check_weights(weights: list[float], models: int, path: StrPath | None = None) -> None:
    """The first `models` weights are those of models; any others are a cache's."""
    if not (math.isfinite(sum(weights)) and sum(weights[:models]) > 0 and min(weights) >= 0):
        remedy = "Weights must be 0 or more, and at least one model's must be above 0."
        raise AsrlmError(f"cannot mix with the weights {weights}", path=path, remedy=remedy)
    if abs(sum(weights) - 1) > 1e-4:
        note(f"the mixture's weights sum to {sum(weights):.6g}, so they are divided by that")


def read_mixture(path: StrPath) -> MixtureFile:
    mixture = validate(read_toml(path), MixtureFile, VERSION, path)
    check_weights(mixture.weights, len(mixture.models), path)
    folder = Path(path).resolve().parent
    models = [
        model
        if is_plugin_name(model.lm)
        else replace(model, lm=str(_in_real_folder(folder / model.lm)))
        for model in mixture.models
    ]
    for model in models:
        try:
            if not is_plugin_name(model.lm):
                check_exists(model.lm)
        except AsrlmError as error:
            remedy = f"{error.remedy} Its paths start at its own folder."
            raise AsrlmError(
                f"it names {model.lm}, which is missing", path=path, remedy=remedy
            ) from None
    return replace(mixture, models=models)


def _in_real_folder(path: Path) -> Path:
    """One spelling for each file. Its own name stays, since that tells its format."""
    return path.parent.resolve() / path.name


def write_mixture(path: StrPath, mixture: MixtureFile) -> None:
    lines = ["# A mixture for `--lm`. Paths start at this file's folder."]
    lines.append(f"format_version = {VERSION}")
    for model in mixture.models:
        name = model.lm if is_plugin_name(model.lm) else _seen_from(path, Path(model.lm))
        quoted = json.dumps(name, ensure_ascii=False)
        lines += ["", "[[models]]", f"lm = {quoted}", f"weight = {model.weight!r}"]
    if mixture.cache:
        lines += ["", "[cache]", *(f"{k} = {v!r}" for k, v in vars(mixture.cache).items())]
    write_lines(path, lines)


def _seen_from(mixture: StrPath, model: Path) -> str:
    return Path(os.path.relpath(_in_real_folder(model), Path(mixture).resolve().parent)).as_posix()


def mixed_models(path: StrPath) -> list[str]:
    """The models that a mixture names, and those of any mixtures among them: each once."""
    files: dict[str, None] = {}
    depths: dict[Path, int] = {}

    def depth_of(mixture: Path, within: tuple[Path, ...]) -> int:
        if (place := mixture.resolve()) in within:
            remedy = "Name only other models."
            raise AsrlmError("the mixture contains itself", path=mixture, remedy=remedy)
        if len(within) + depths.get(place, 1) > limits.MIXTURE_DEPTH:
            cause = f"mixtures lie more than {limits.MIXTURE_DEPTH} deep inside each other"
            raise AsrlmError(cause, path=path, remedy="Name their models in one mixture.")
        if place not in depths:
            named = [model.lm for model in read_mixture(mixture).models]
            nested = [depth_of(Path(file), (*within, place)) for file in named if is_mixture(file)]
            depths[place] = 1 + max(nested, default=0)
            files.update(dict.fromkeys(named))
        return depths[place]

    depth_of(Path(path), ())
    return list(files)

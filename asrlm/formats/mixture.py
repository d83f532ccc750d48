"""A mixture's description in TOML: which models, and with what weights."""

import json
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.notes import note
from asrlm.formats.files import check_exists, format_suffix, write_lines
from asrlm.formats.structured import check_version, read_toml, validate

VERSION = 1
SUFFIX = ".toml"


@dataclass(frozen=True)
class ModelEntry:
    lm: str  # in the file, a path from the file's own folder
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


def check_weights(weights: list[float], models: int, path: StrPath | None = None) -> None:
    """The first `models` weights are those of models; any others are a cache's."""
    if not (math.isfinite(sum(weights)) and sum(weights[:models]) > 0 and min(weights) >= 0):
        remedy = "Weights must be 0 or more, and at least one model's must be above 0."
        raise AsrlmError(f"cannot mix with the weights {weights}", path=path, remedy=remedy)
    if abs(sum(weights) - 1) > 1e-4:
        note(f"the mixture's weights sum to {sum(weights):.6g}, so they are divided by that")


def read_mixture(path: StrPath) -> MixtureFile:
    document = read_toml(path)
    check_version(document, VERSION, path)
    mixture = validate(document, MixtureFile, path)
    check_weights(mixture.weights, len(mixture.models), path)
    folder = Path(path).resolve().parent
    models = [replace(model, lm=str(folder / model.lm)) for model in mixture.models]
    for model in models:
        try:
            check_exists(model.lm)
        except AsrlmError as error:
            remedy = f"{error.remedy} Its paths start at its own folder."
            raise AsrlmError(
                f"it names {model.lm}, which is missing", path=path, remedy=remedy
            ) from None
    return replace(mixture, models=models)


def write_mixture(path: StrPath, mixture: MixtureFile) -> None:
    lines = ["# A mixture for `--lm`. Paths start at this file's folder."]
    lines.append(f"format_version = {VERSION}")
    for model in mixture.models:
        source = Path(model.lm).parent.resolve() / Path(model.lm).name
        relative = Path(os.path.relpath(source, Path(path).resolve().parent))
        # A model in another tree altogether does not move with this file.
        name = source if relative.parts[-len(source.parts) + 1 :] == source.parts[1:] else relative
        quoted = json.dumps(name.as_posix(), ensure_ascii=False)
        lines += ["", "[[models]]", f"lm = {quoted}", f"weight = {model.weight!r}"]
    if mixture.cache:
        lines += ["", "[cache]", *(f"{k} = {v!r}" for k, v in vars(mixture.cache).items())]
    write_lines(path, lines)


def mixed_files(path: StrPath, within: tuple[Path, ...] = ()) -> list[Path]:
    """The models that a mixture names, and those of any mixtures among them."""
    if (place := Path(path).resolve()) in within:
        raise AsrlmError("the mixture contains itself", path=path, remedy="Name only other models.")
    files = [Path(model.lm) for model in read_mixture(path).models]
    nested = [file for file in files if format_suffix(file) == SUFFIX]
    return files + [inner for file in nested for inner in mixed_files(file, (*within, place))]

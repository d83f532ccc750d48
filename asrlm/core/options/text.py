"""The options for reading text, and for training on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from asrlm.core.errors import StrPath
from asrlm.core.options import Group, option

TRAINING = "Training text"


@dataclass(frozen=True, kw_only=True)
class FileOptions(Group):
    encoding: str = option("utf-8", "NAME", "The encoding of the text files.")


@dataclass(frozen=True, kw_only=True)
class TextOptions(FileOptions):
    keyed: bool | None = option(None, None, "Whether lines start with an id (default: recognised).")


@dataclass(frozen=True, kw_only=True)
class PreparingOptions(TextOptions):
    case: str = option("lower", "lower|upper|keep", "The letter case.")
    language: str = option("en", "CODE", "Whose rules of case, sentences and numbers apply.")
    numbers: str = option("keep", "keep|words", "`words` writes numbers and symbols as spoken.")
    by_line: bool = option(False, None, "A line break ends a sentence too, as in transcripts.")


@dataclass(frozen=True, kw_only=True)
class TrainingOptions(TextOptions):
    vocabulary: Path | Iterable[str] | None = option(
        None, "FILE", "Keep these words, one a line; others are <unk>.", TRAINING
    )
    vocabulary_size: int | None = option(None, "N", "Keep the N commonest words.", TRAINING)
    min_count: int | None = option(None, "N", "Keep words seen at least N times.", TRAINING)
    held_out: Path | StrPath | Iterable[StrPath] | Mapping[str, str] | None = option(
        None,
        "TEXT",
        "Fits Jelinek-Mercer's weights, or tells a network when to stop (default: part of the "
        "training text).",
        TRAINING,
    )

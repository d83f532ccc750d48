"""The options for making one n-gram model, which `train` and `why` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath, choose
from asrlm.core.options import Group, option, whole_numbers
from asrlm.core.options.text import TrainingOptions

LARGE_TEXT = "Large text and clusters"


@dataclass(frozen=True, kw_only=True)
class UnitOptions(Group):
    """What an n-gram counts."""

    unit: str = option("word", "word|char", "Count words, or characters.")
    tokenizer: str | Path | None = option(
        None, "hf:NAME|FILE", "Count the subwords of a tokenizer.json or a SentencePiece model."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if choose(self.unit, ("word", "char"), "unit") == "char" and self.tokenizer:
            cause = "a model counts characters or a tokeniser's subwords, not both"
            raise AsrlmError(cause, remedy="Leave out --unit or --tokenizer.")
        if self.tokenizer and not str(self.tokenizer).startswith("hf:"):
            object.__setattr__(self, "tokenizer", Path(self.tokenizer))

    @property
    def cuts_words(self) -> bool:
        return self.unit == "char" or bool(self.tokenizer)


@dataclass(frozen=True, kw_only=True)
class NgramOptions(TrainingOptions):
    smoothing: str | Any = option(  # or a smoother
        "modified-kneser-ney",
        "NAME",
        "One of the methods below, or py:NAME. Parameters follow a colon: additive:k=0.01.",
    )
    order: int = option(3, "N", "The length of the longest n-grams.")
    sentence_end: bool = option(True, None, "Whether </s> counts. Textbooks leave it out.")
    prune: str | Sequence[int] | None = option(
        None, "0,0,1", "For each order, drop n-grams seen this often or less."
    )
    memory: str | int | None = option(
        None, "SIZE", "A limit such as 500M or 4G (default: half the machine's).", LARGE_TEXT
    )
    temp: Path | StrPath | None = option(
        None, "DIR", "The folder for temporary files. A cluster's workers must see it.", LARGE_TEXT
    )
    scheduler: str | Any = option(  # or a Dask client
        None, "ADDRESS|local", "A Dask scheduler to send the work to; local starts one.", LARGE_TEXT
    )

    @property
    def cutoffs(self) -> Sequence[int]:
        return whole_numbers(self.prune or (), "--prune 0,0,1")

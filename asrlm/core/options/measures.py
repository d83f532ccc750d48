"""The options of `wer`, besides those for counting errors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, check_at_least, choose
from asrlm.core.options import Group, comma_separated, option

GROUPINGS = ("speaker", "utterance", "length", "frequency")


@dataclass(frozen=True, kw_only=True)
class SideOptions(Group):
    """For reading the references and the transcripts, and for pairing them."""

    missing: str = option(
        "error", "error|deleted", "What a reference with no hypothesis counts as."
    )
    join: str | None = option(None, "recording|all", "Join segments in time order before aligning.")
    format: str | None = option(
        None,
        "NAME[,NAME]",
        "Of both sides, or of REF,HYP (default: recognised). `plain` lines have no ids.",
    )
    encoding: str = option("utf-8", "NAME[,NAME]", "The encoding of both sides, or of REF,HYP.")

    @property
    def reference_encoding(self) -> str:
        """Which is also that of any further file."""
        return self.encoding.split(",")[0].strip()


@dataclass(frozen=True, kw_only=True)
class Measures(Group):
    """What to measure besides the pooled counts."""

    cer: bool = option(False, None, "Also count character errors.")
    by: list[str] | Sequence[str] = option(
        (), "GROUP", "Counts by speaker, utterance, length or frequency."
    )
    train: list[Path] | StrPath | Iterable[StrPath] | Mapping[str, str] | None = option(
        None, "TEXT", "Gives the words' frequencies."
    )
    speakers: Path | StrPath | Mapping[str, str] | None = option(
        None, "FILE", "`id speaker` lines (default: read from the ids)."
    )
    confusions: int = option(0, "N", "Show the N commonest errors of each kind.")
    interval: bool = option(False, None, "Add a 95% interval.")
    seed: int = option(0, "N", "The seed of the sign-flip test.")
    show_alignment: bool = option(False, None, "Show each utterance's alignment.")

    def __post_init__(self) -> None:
        super().__post_init__()
        units = (choose(unit, GROUPINGS, "grouping") for unit in comma_separated(self.by))
        object.__setattr__(self, "by", tuple(dict.fromkeys(units)))
        if ("frequency" in self.by) != (self.train is not None):
            remedy = "Give both: a word's frequency is its count in that text."
            raise AsrlmError("--by frequency and --train go together", remedy=remedy)
        check_at_least(0, self.confusions, "confusions")
        check_at_least(0, self.seed, "the seed")

"""What a user may need to say about a source of hypotheses."""

from dataclasses import dataclass
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.formats.files import UTF8


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None  # None: recognise it from the file
    encoding: str = UTF8
    manifest: Path | None = None  # gives the ids of NeMo's lists
    labels: Path | None = None  # what the columns of emissions spell
    blank: str | int | None = None  # the blank's label or column; None: known by its name

    # For lattices. Files are `Path`s, by which the cache of a recipe knows them.
    words: Path | None = None  # the table of word ids
    old_lm: Path | None = None  # the n-gram whose scores are within Kaldi's graph costs
    first_pass: Path | None = None  # the recogniser's own transcripts
    skip_bad: bool = False
    beam: float | None = None  # None: search exactly
    nbest: int | None = None  # models other than n-grams score this many paths
    frame_shift: float | None = None  # the seconds in a Kaldi transition id; None: no times

    def __post_init__(self) -> None:
        if self.frame_shift is not None:
            check_frame_shift(self.frame_shift)
        for name in ("beam", "nbest"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise AsrlmError(f"{name} is {value}", remedy="It must be above 0.")


def check_frame_shift(seconds: float) -> None:
    if not 0 < seconds < 1:
        cause = f"a frame cannot last {seconds:g} seconds"
        raise AsrlmError(cause, remedy="Write 20 ms as 0.02.")

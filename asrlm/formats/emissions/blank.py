"""Fits labels to the columns of emissions. Label files seldom say which column is the blank."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.errors import AsrlmError, quote, suggest
from asrlm.core.hypotheses.emissions import Labels
from asrlm.core.notes import note
from asrlm.formats.emissions.labels import LabelFile

BLANK_NAMES = (
    *("<blank>", "<blk>", "<ctc_blank>", "[blank]", "<|blank|>"),
    *("<pad>", "[pad]", "<eps>", ""),
)
DOUBTFUL_BLANK_NAMES = ("_", "-")  # which may also be letters
ENOUGH_FRAMES = 200  # to tell whether the blank is where it should be
RARE_BLANK, COMMON_BLANK = 0.05, 0.2  # as shares of the frames that it wins


def fit_labels(
    file: LabelFile, samples: Sequence[Floats], blank: str | int | None, path: Path | None
) -> Labels:
    """Find the blank: the given label or column, or a label with one of its usual names. Labels
    that leave it out are one fewer than the columns, and then it comes last unless it is given."""
    names, columns = list(file.names), samples[0].shape[1]
    if isinstance(blank, str) and blank.isdecimal():
        blank = int(blank)
    given = file.blank if blank is None else _column_of(blank, names)
    column = given
    if is_left_out := columns == len(names) + 1 and not _lists_blank(file, blank):
        if column is None:
            column = len(names)
            note(f"no label is the blank, so it is taken to be the last column, {column}")
        names.insert(column, BLANK_NAMES[0])
    check_columns(columns, len(names), path)
    winners = np.concatenate([frames.argmax(axis=1) for frames in samples])
    shares = np.bincount(winners, minlength=columns) / max(len(winners), 1)
    if column is None:
        column = _likeliest_blank(names, shares)
    if column is None or not 0 <= column < columns:
        cause = "no label is named like a blank" if column is None else f"no column {column}"
        remedy = f"Give the blank's label or its column, 0 to {columns - 1}, with --blank."
        raise AsrlmError(cause, path=path, remedy=remedy)
    if given is None and is_left_out and _blank_seems_first(winners, shares):
        cause = "no label is the blank, and the first column looks more like it than the last"
        remedy = f"Give --blank 0 if it is the first, or --blank {column} if it is the last."
        raise AsrlmError(cause, path=path, remedy=remedy)
    if given is None and len(winners) >= ENOUGH_FRAMES:
        _check_blank(shares, column, path, is_guess=is_left_out)
    return Labels(names=tuple(names), blank=column, frame_shift=file.frame_shift or None)


def check_columns(columns: int, labels: int, path: Path | None) -> None:
    if columns != labels:
        remedy = "Give the labels of the same network, and arrays shaped (frames, labels)."
        if 0 < columns - labels <= 4:
            remedy += " A vocab.json may lack the labels that are in its added_tokens.json."
        cause = f"the scores have {columns} columns, but there are {labels} labels"
        raise AsrlmError(f"{cause}, the blank included", path=path, remedy=remedy)


def _lists_blank(file: LabelFile, blank: str | int | None) -> bool:
    """Whether one of the labels is the blank. A column past the last label says that none is."""
    if file.blank is not None or isinstance(blank, str):
        return True
    usual = (*BLANK_NAMES, "_") if blank is None else BLANK_NAMES
    return blank != len(file.names) and bool(_named(file.names, usual))


def _column_of(blank: str | int, names: list[str]) -> int:
    if isinstance(blank, int):
        return blank
    if blank not in names:
        remedy = suggest(blank, names) or "Give --blank one of the labels, or a column."
        raise AsrlmError(f"no label {quote(blank)}", remedy=remedy)
    return names.index(blank)


def _named(names: Sequence[str], usual: Sequence[str]) -> list[int]:
    lowered = [name.lower() for name in names]
    return [lowered.index(name) for name in usual if name in lowered]


def _likeliest_blank(names: Sequence[str], shares: Floats) -> int | None:
    """A CTC network says "blank" in many frames, which settles it where two labels are named so."""
    named = _named(names, BLANK_NAMES + DOUBTFUL_BLANK_NAMES)
    heard = [column for column in named[1:] if shares[column] >= COMMON_BLANK]
    return heard[0] if heard and shares[named[0]] < RARE_BLANK else next(iter(named), None)


def _blank_seems_first(winners: Integers, shares: Floats) -> bool:
    """A blank wins many frames, and comes back after other labels. A few frames can show that."""
    frames = np.flatnonzero(winners == 0)
    comes_back = len(frames) > 2 and (np.diff(frames) > 1).any()
    return bool(comes_back and shares[0] > max(1 / 3, 2 * shares[-1]))


def _check_blank(shares: Floats, blank: int, path: Path | None, is_guess: bool) -> None:
    commonest = int(shares.argmax())
    if shares[blank] < RARE_BLANK and (is_guess or shares[commonest] >= COMMON_BLANK):
        raise AsrlmError(
            f"column {blank} is taken for the blank, but it seldom wins a frame",
            path=path,
            remedy=f"Column {commonest} wins the most: if that is the blank, give --blank "
            f"{commonest}, and else --blank {blank}.",
        )

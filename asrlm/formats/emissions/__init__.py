"""Emissions in NumPy's files: an `.npz` of one array for each utterance, an `.npy` named after its
utterance, or a folder of those. An array is (frames, labels), of logits or log probabilities."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.hypotheses.emissions import Emissions
from asrlm.core.sentences.transcripts import as_id
from asrlm.formats.emissions.blank import check_columns, fit_labels
from asrlm.formats.emissions.frames import log_probabilities, reading
from asrlm.formats.emissions.labels import LabelSource, read_labels
from asrlm.formats.files import UTF8, check_exists, create, read_head
from asrlm.formats.files.pipes import is_pipe, on_disk
from asrlm.formats.listing import files_under

SUFFIXES = (".npy", ".npz")
NO_IDS = ("arr_0", "logits", "log_probs", "logprobs", "emission", "emissions")  # keys in an .npz
SAMPLED_UTTERANCES = 5
UNFIT_FOR_NAME = re.compile(r'^\.|[%/\\:*?"<>|\x00-\x1f]')  # on some system; saved as %XX

EmissionSource = StrPath | Sequence[StrPath] | Mapping[str, Any] | NDArray[Any]
_Readers = dict[str, tuple[Callable[[], Any], Path | None]]


def holds_emissions(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Mapping | np.ndarray)
    path = Path(source)
    if not os.path.isdir(path):  # noqa: PTH112
        return _suffix(path) in SUFFIXES
    return any(file.suffix.lower() in SUFFIXES for file in path.iterdir())


def labels_beside(path: Path) -> Path:
    """Where the labels of saved emissions are kept."""
    is_array_file = path.suffix.lower() in SUFFIXES
    return path.with_suffix(".labels.json") if is_array_file else path / "labels.json"


def open_emissions(
    source: EmissionSource,
    labels: LabelSource | None = None,
    *,
    blank: str | int | None = None,
    frame_shift: float | None = None,
    encoding: str = UTF8,
) -> Emissions:
    if isinstance(source, Mapping | np.ndarray):
        path, readers = None, _readers_in_memory(source)
    else:
        paths = _paths(source)
        path, readers = paths[0], _readers(paths)
    labels = _find_labels(path) if labels is None else labels
    samples = list(islice(_readable(readers, path), SAMPLED_UTTERANCES))
    width = mode(sample.shape[1] for sample in samples)  # so that an odd array fails alone
    file = read_labels(labels, encoding, width)
    fitted = fit_labels(file, [s for s in samples if s.shape[1] == width], blank, path)
    if frame_shift is not None:
        fitted = replace(fitted, frame_shift=frame_shift)

    def read(utterance: str) -> Floats:
        frames = log_probabilities(utterance, *readers[utterance])
        check_columns(frames.shape[1], len(fitted.names), readers[utterance][1])
        return frames

    return Emissions({utterance: partial(read, utterance) for utterance in readers}, fitted, path)


def files_of(source: StrPath | Sequence[StrPath], labels: LabelSource | None = None) -> list[Path]:
    """The files that `open_emissions` reads: the arrays, and then their labels."""
    paths = _paths(source)
    labels = _find_labels(paths[0]) if labels is None else labels
    return _array_files(paths) + ([Path(labels)] if isinstance(labels, str | os.PathLike) else [])


def file_of(folder: Path, utterance: str, suffix: str) -> Path:
    return folder / (UNFIT_FOR_NAME.sub(lambda unfit: f"%{ord(unfit[0]):02X}", utterance) + suffix)


def write_frames(path: Path, frames: Floats) -> None:
    with create(path) as stream:
        np.lib.format.write_array(stream, frames, allow_pickle=False)


def write_archive(path: Path, files: Mapping[str, Path]) -> None:
    """Pack each utterance's `.npy` into one `.npz`."""
    with create(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for utterance, file in files.items():
            archive.write(file, f"{utterance}.npy")


def _find_labels(path: Path | None) -> Path:
    if path is not None:
        saved = [labels_beside(path), labels_beside(path.parent)]
        for file in saved[: 2 if path.suffix.lower() == ".npy" else 1]:
            if file.is_file():
                return file
    remedy = "Give the network's vocab.json with --labels, or in a recipe as `labels`"
    remedy += "." if path is None else f", or copy it to {labels_beside(path)}."
    raise AsrlmError("emissions do not say what their columns spell", path=path, remedy=remedy)


def _readers_in_memory(source: Any) -> _Readers:
    arrays = source if isinstance(source, Mapping) else {"1": source}
    return {_checked_id(as_id(key), None): (partial(arrays.get, key), None) for key in arrays}


def _suffix(path: Path) -> str:
    """A pipe's name says nothing, so its first bytes do."""
    if not is_pipe(path):
        return path.suffix.lower()
    return {b"\x93NUM": ".npy", b"PK\x03\x04": ".npz"}.get(read_head(path, 4), "")


def _paths(source: StrPath | Sequence[StrPath]) -> list[Path]:
    return [Path(source)] if isinstance(source, str | os.PathLike) else list(map(Path, source))


def _array_files(paths: list[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        check_exists(path)
        if not holds_emissions(path):
            cause = "this is not .npy or .npz, as the other inputs are"
            raise AsrlmError(cause, path=path, remedy="Decode sound and emissions apart.")
        found = files_under(path) if path.is_dir() else [path]
        files += [file for file in found if _suffix(file) in SUFFIXES]
    return files


def _readers(paths: list[Path]) -> _Readers:
    readers: _Readers = {}
    for file in _array_files(paths):
        for utterance, read in _arrays_in(file).items():
            if utterance in readers:
                cause = f"the utterance {quote(utterance)} is also in {readers[utterance][1]}"
                raise AsrlmError(cause, path=file, remedy="Give each utterance an id of its own.")
            readers[_checked_id(utterance, file)] = (read, file)
    return readers


def _arrays_in(file: Path) -> dict[str, Callable[[], Any]]:
    """A damaged file counts as one utterance, whose error comes when it is read."""
    stem = "_".join(unquote(file.stem).split())
    if _suffix(file) == ".npy":
        return {stem: partial(np.load, on_disk(file), allow_pickle=False)}
    with suppress(AsrlmError), reading(file):
        with zipfile.ZipFile(on_disk(file)) as members:
            keys = [name.removesuffix(".npy") for name in members.namelist()]
        if len(keys) == 1:
            return {stem if keys[0] in NO_IDS else keys[0]: partial(_only_array, file)}
        archive = np.load(on_disk(file), allow_pickle=False)
        return {key: partial(archive.__getitem__, key) for key in archive}
    return {stem: partial(_only_array, file)}


def _only_array(file: Path) -> Any:
    """Leaves no file open, as a folder may hold more of them than a process can."""
    with np.load(on_disk(file), allow_pickle=False) as archive:
        return archive[archive.files[0]]


def _checked_id(utterance: str, path: Path | None) -> str:
    if utterance.split() != [utterance]:
        cause = f"the utterance id {quote(utterance)} is empty or has a space in it"
        raise AsrlmError(cause, path=path, remedy="Make each id one word.")
    return utterance


def _readable(readers: _Readers, path: Path | None) -> Iterator[Floats]:
    """The arrays that can be read. If none can, the first one's error is raised."""
    if not readers:
        raise AsrlmError("no utterances", path=path, remedy="Save an array for each utterance.")
    found = False
    for utterance, reader in readers.items():
        with suppress(AsrlmError):
            yield log_probabilities(utterance, *reader)
            found = True
    if not found:
        utterance, reader = next(iter(readers.items()))
        yield log_probabilities(utterance, *reader)

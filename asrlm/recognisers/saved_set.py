"""A folder of saved emissions is read as one set, so it holds one network's work on one set.

A hidden file in it has a digest of the network and of each recording. A later run may repeat all
or part of that set, or add to the whole of it.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from urllib.parse import unquote

from filelock import FileLock, Timeout

from asrlm.core.errors import AsrlmError, quote
from asrlm.formats.audio import Recording
from asrlm.formats.emissions import SUFFIXES, labels_beside
from asrlm.formats.emissions.labels import read_labels
from asrlm.formats.files import read_text
from asrlm.formats.files.pipes import on_disk
from asrlm.formats.files.structured import parse_json, plain, validate, write_json
from asrlm.formats.listing import files_in
from asrlm.recognisers.encoders import SUFFIX

FILE_NAME, LOCK = ".sources.json", ".asrlm-lock"
VERSION = 1


@dataclass(frozen=True, kw_only=True)
class SavedSet:
    network: str
    recordings: dict[str, str]  # by utterance

    @staticmethod
    def of(network: str, recordings: Mapping[str, Recording]) -> "SavedSet":
        digest = cache(_digest)
        parts = {u: f"{digest(r.path)} {r.offset:f} {r.duration:f}" for u, r in recordings.items()}
        return SavedSet(network=network, recordings=parts)

    @staticmethod
    def read(folder: Path) -> "SavedSet":
        path = folder / FILE_NAME
        return validate(parse_json(read_text(path), path), SavedSet, VERSION, path)

    @property
    def name(self) -> str:
        """For a folder that no other set or network gets."""
        whole = repr((self.network, sorted(self.recordings.items())))
        return sha256(whole.encode()).hexdigest()[:32]

    def joined_to(self, folder: Path) -> "SavedSet":
        """What the folder will hold once this set is saved to it. A mix is refused."""
        if not folder.exists():
            return self
        held = [unquote(file.stem) for file in files_in(folder, (*SUFFIXES, SUFFIX), nested=True)]
        path, labels = folder / FILE_NAME, labels_beside(folder)
        if not held and (not labels.exists() or read_labels(labels).network):
            return self
        if not path.is_file():
            raise _refusal(folder, "it holds the emissions of sound that it has no record of")
        saved = SavedSet.read(folder)
        if saved.network != self.network:
            raise _refusal(folder, "it holds the emissions of another network")
        if self.recordings.items() <= saved.recordings.items():
            return saved
        for utterance in held:
            if self.recordings.get(utterance, "") != saved.recordings.get(utterance):
                cause = f"it holds the emissions of other sound, such as {quote(utterance)}"
                raise _refusal(folder, cause)
        return self

    @contextmanager
    def saving_to(self, folder: Path) -> Iterator[None]:
        """Two runs that both found the folder empty would mix their files, so it is locked."""
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / LOCK).acquire(blocking=False)
        except Timeout:
            remedy = "Wait until it ends, or save to another folder."
            raise AsrlmError("another run is writing here", path=folder, remedy=remedy) from None
        with lock:
            record = plain(self.joined_to(folder))
            write_json(folder / FILE_NAME, {"format_version": VERSION, **record})
            yield


def _digest(path: Path) -> str:
    try:
        with on_disk(path).open("rb") as file:
            return file_digest(file, "sha256").hexdigest()[:32]
    except OSError:  # it is named when it is decoded
        return "unreadable"


def _refusal(folder: Path, cause: str) -> AsrlmError:
    return AsrlmError(cause, path=folder, remedy="Save to another folder, or delete this one.")

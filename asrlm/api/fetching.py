"""Downloading the data of the shipped recipes."""

from pathlib import Path

from asrlm.core.errors import StrPath, choose
from asrlm.datasets.librispeech import fetch_librispeech
from asrlm.experiment.recipe.tables import data_root


def fetch(
    name: str, *, only: str | None = None, data: StrPath | None = None, mirror: str | None = None
) -> list[Path]:
    """Bring what is missing under the data root. Returns the files and folders that are there."""
    choose(name, ["librispeech"], "data set")
    return fetch_librispeech(data_root(data), only=only, mirror=mirror)

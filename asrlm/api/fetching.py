"""Bringing the data of the shipped recipes."""

from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, choose
from asrlm.datasets.librispeech import fetch_librispeech
from asrlm.experiment.recipe.tables import data_root
from asrlm.experiment.shipped import copy_demo_data


def fetch(
    name: str, *, only: str | None = None, data: StrPath | None = None, mirror: str | None = None
) -> list[Path]:
    """Bring what is missing under the data root. Returns the files and folders that are there."""
    if choose(name, ["demo", "librispeech"], "data set") == "demo":
        if only or mirror:
            cause = "the demo's data is one part, and comes with the package"
            raise AsrlmError(cause, remedy="Leave out --only and --mirror.")
        return [copy_demo_data(data_root(data) / "demo")]
    return fetch_librispeech(data_root(data), only=only, mirror=mirror)

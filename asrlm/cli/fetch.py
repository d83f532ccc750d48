from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import DataRoot, Json
from asrlm.core.errors import choose


def fetch(
    name: Annotated[str, Argument(metavar="librispeech", help="The data to download.")],
    only: Annotated[
        str | None, Option(metavar="nbest|text", help="Just the lists, or just the text (1.4 GiB).")
    ] = None,
    data: DataRoot = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A folder on another server with the same files.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Download the data of the LibriSpeech recipes. What is already there stays.

    Example: asrlm fetch librispeech --only nbest
    """
    from asrlm.datasets.librispeech import fetch_librispeech
    from asrlm.experiment.recipe.files import data_root
    from asrlm.formats.files.structured import to_json

    choose(name, ["librispeech"], "data set")
    paths = fetch_librispeech(data_root(data), only=only, mirror=mirror)
    print(to_json({"files": paths}) if as_json else "\n".join(map(str, paths)))

"""Taking files out of a tar.gz, a block at a time."""

import re
import shutil
import tarfile
import zlib
from collections.abc import Mapping
from gzip import BadGzipFile
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.progress import progress


def unpack(archive: Path, folder: Path, places: Mapping[str, str]) -> None:
    """`places` maps a pattern of names to where such a file goes. Only plain files that match are
    taken, so none can land outside the folder."""
    try:
        with tarfile.open(archive, "r:gz") as members, progress("Unpacking files") as advance:
            for member in members:
                advance(1)
                for pattern, place in places.items():
                    match = re.fullmatch(pattern, member.name)
                    if match and member.isfile() and (content := members.extractfile(member)):
                        target = folder / match.expand(place)
                        target.parent.mkdir(parents=True, exist_ok=True)
                        with target.open("wb") as file:
                            shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, BadGzipFile, zlib.error) as error:
        raise AsrlmError("this is not a whole archive", path=archive) from error

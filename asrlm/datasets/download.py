"""Downloads, which appear under their name only when whole."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from asrlm.core.errors import AsrlmError
from asrlm.core.progress import progress

MEBIBYTE = 1 << 20
TIMEOUT_SECONDS = 60
TRY_AGAIN = "Check the connection and try again, or name another server with --mirror."


def scratch_folder(parent: Path) -> TemporaryDirectory[str]:
    """It is on the disk of `parent`, so what is made in it moves there in one step."""
    parent.mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(prefix=".partial-", dir=parent)


def download(url: str, target: Path, *, md5: str | None = None) -> None:
    with scratch_folder(target.parent) as scratch:
        partial = Path(scratch, target.name)
        try:
            _receive(url, partial)
        except requests.RequestException as error:
            raise AsrlmError(_cause(error), path=url, remedy=TRY_AGAIN) from error
        if md5 and (found := md5_of(partial)) != md5:
            cause = f"the download has MD5 {found}, and should have {md5}"
            raise AsrlmError(cause, path=url, remedy=TRY_AGAIN)
        partial.replace(target)


def md5_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _receive(url: str, path: Path) -> None:
    as_stored = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=as_stored, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        total = int(length) / MEBIBYTE if length.isdecimal() else None
        with path.open("wb") as file, progress(f"Downloading {path.name}, MiB", total) as advance:
            for chunk in response.iter_content(MEBIBYTE):
                advance(file.write(chunk) / MEBIBYTE)


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut off"
    origin: BaseException = error
    while deeper := origin.__cause__ or origin.__context__:  # the plainest message is the first
        origin = deeper
    return f"cannot download ({origin})"

"""Downloads that retry, resume, and check what came."""

import hashlib
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO, NamedTuple

import requests
from requests.adapters import HTTPAdapter
from requests.exceptions import ChunkedEncodingError
from urllib3.util import Retry

from asrlm.core.errors import AsrlmError
from asrlm.core.progress import progress

MEBIBYTE = 1 << 20
CHUNK_BYTES = 1 << 16
TIMEOUT_SECONDS = 60
BUSY = (429, 500, 502, 503, 504)
RETRY = Retry(4, backoff_factor=1, status_forcelist=BUSY, raise_on_status=False)
RESUMES = 10
TRY_AGAIN = "Check the connection and try again, or name another server with --mirror."


class Download(NamedTuple):
    server: str  # the address of its folder
    name: str
    megabytes: float | None
    md5: str | None = None

    @property
    def url(self) -> str:
        return f"{self.server}/{self.name}"

    def at(self, mirror: str | None) -> "Download":
        return self._replace(server=mirror.rstrip("/")) if mirror else self

    def into(self, folder: Path) -> Path:
        file = folder / self.name
        try:
            _receive(self.url, file)
        except requests.RequestException as error:
            raise AsrlmError(_cause(error), path=self.url, remedy=TRY_AGAIN) from error
        if self.md5 and (found := md5_of(file)) != self.md5:
            cause = f"the download has MD5 {found}, and should have {self.md5}"
            raise AsrlmError(cause, path=self.url, remedy=TRY_AGAIN)
        return file


def md5_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _receive(url: str, path: Path) -> None:
    adapter = HTTPAdapter(max_retries=RETRY)
    with requests.Session() as session, path.open("wb") as file:
        session.mount("http://", adapter)
        session.mount("https://", adapter)
        # `RETRY` covers a request up to its headers. A body that breaks off is asked for again.
        for resumes_left in reversed(range(RESUMES + 1)):
            try:
                _receive_rest(session, url, file)
                break
            except (ChunkedEncodingError, requests.ConnectionError):
                if not (resumes_left and file.tell()):
                    raise


def _receive_rest(session: requests.Session, url: str, file: BinaryIO) -> None:
    headers = {"Accept-Encoding": "identity", "Range": f"bytes={file.tell()}-"}
    with session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:  # it sends the whole file
            file.truncate(file.seek(0))
        length = response.headers.get("Content-Length", "")
        total = int(length) / MEBIBYTE if length.isdecimal() else None
        with progress(f"Downloading {Path(file.name).name}, MiB", total) as advance:
            for chunk in response.iter_content(CHUNK_BYTES):
                advance(file.write(chunk) / MEBIBYTE)


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, ChunkedEncodingError):
        return "the download was cut off"
    origin: BaseException = error
    while deeper := origin.__cause__ or origin.__context__:  # the plainest message is the first
        origin = deeper
    return f"cannot download ({origin.args[-1] if origin.args else origin})"

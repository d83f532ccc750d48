"""A mirror on loopback. Every fetch names it, so the real addresses are never tried."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from asrlm.datasets import download
from asrlm.datasets.librispeech import audio, hot_words, lists, text
from tests.datasets import stand_in


class Handler(BaseHTTPRequestHandler):
    """As the real servers do, it sends each request on to another address."""

    def do_GET(self):
        folder, _, name = self.path.rpartition("/")
        if folder == "/mirror":
            self.send_response(302)
            self.send_header("Location", f"/store/{name}")
            return self.end_headers()
        server, start = self.server, int(self.headers["Range"].strip("bytes=-"))
        server.requests.append((name, start))
        if (mishap := server.mishaps.pop(0) if server.mishaps else None) == "hang up":
            return None
        if mishap == "busy" or (content := server.files.get(name)) is None:
            return self.send_error(503 if mishap else 404)
        rest = content[start:] if server.knows_ranges else content
        self.send_response(206 if server.knows_ranges else 200)
        self.send_header("Content-Length", len(rest))
        self.end_headers()
        return self.wfile.write(rest[: len(rest) // 2] if mishap == "cut" else rest)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.mishaps, server.knows_ranges = {}, [], [], True
        server.url = f"http://127.0.0.1:{server.server_port}/mirror"
        monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, cli, monkeypatch):
    monkeypatch.delenv("ASRLM_DATA", raising=False)
    return lambda *flags: cli("fetch", "librispeech", "--mirror", f"{server.url}/", *flags)


@pytest.fixture
def serve_audio(server, monkeypatch):
    """Puts a set on the server, and makes asrlm expect it."""

    def serve(name, content):
        server.files[f"{name}.tar.gz"] = content
        count, megabytes = len(stand_in.utterances(name)), audio.SETS[name][1]
        monkeypatch.setitem(audio.SETS, name, (count, megabytes, hashlib.md5(content).hexdigest()))

    return serve


@pytest.fixture
def tiny(server, serve_audio, monkeypatch):
    """The server has the stand-in, and asrlm expects that."""
    server.files[lists.ARCHIVE.name] = stand_in.repository(stand_in.LISTS)
    for name in stand_in.SETS:
        files = stand_in.lists_of(name).items()
        listing = "".join(f"{hashlib.sha256(c).hexdigest()}  {file}\n" for file, c in files)
        monkeypatch.setitem(lists.SET_DIGESTS, name, hashlib.sha256(listing.encode()).hexdigest())

    monkeypatch.setattr(text, "BOOK_WORDS", 200)
    for constant, content in {
        "CORPUS": stand_in.CORPUS,
        "VOCABULARY": stand_in.VOCABULARY,
        "TRAINING_SET": stand_in.audio_archive("train-clean-100"),
    }.items():
        server.files[(real := getattr(text, constant)).name] = content
        monkeypatch.setattr(text, constant, real._replace(md5=hashlib.md5(content).hexdigest()))

    for name in audio.SETS:
        serve_audio(name, stand_in.audio_archive(name))

    server.files |= stand_in.as_published(texts := stand_in.hot_words())
    for place, real in hot_words.FILES.items():
        digest = hashlib.sha256(texts[place].encode()).hexdigest()
        monkeypatch.setitem(hot_words.FILES, place, real._replace(sha256=digest))

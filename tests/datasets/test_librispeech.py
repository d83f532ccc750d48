"""`asrlm fetch`, against a server on loopback. The real addresses are never tried."""

import gzip
import hashlib
import io
import random
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from asrlm.datasets import download, librispeech
from asrlm.datasets.librispeech import CORPUS, LISTS_ARCHIVE
from asrlm.experiment.recipe import read_recipe
from asrlm.experiment.shipped import shipped_recipes

SETS = ["dev_clean", "dev_other", "test_clean", "test_other"]
RANK = "logdir/output.1/1best_recog"
TINY_SET = {
    f"{RANK}/score": b"1-1-1 tensor(-1.5)\n",
    f"{RANK}/text": b"1-1-1 RED FOX\n",
    "reference.txt": b"1-1-1 RED OWL\n",
}
TINY_LISTS = {f"{name}/{file}": content for name in SETS for file, content in TINY_SET.items()}
LINES = [f"LINE {number:03}" for number in range(500)]
TINY_CORPUS = gzip.compress("\n".join(LINES).encode())


def repository(lists):
    """An archive as GitHub makes one, with files given by their place under nbest/."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=1) as archive:
        for place, content in lists.items():
            name = f"inference/{place}".replace("/sclite/", "/score_wer/")
            if place.endswith("/reference.txt"):
                name = f"ground_truth/{Path(place).parent}/text"
            member = tarfile.TarInfo(f"repository-commit/{name if '/' in place else place}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def tree(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if (content := self.server.files.get(self.path.rpartition("/")[2])) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", len(content) + self.server.bytes_withheld)
        self.end_headers()
        return self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.bytes_withheld = {}, [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(librispeech, "LISTS_SERVER", server.url)
        monkeypatch.setattr(librispeech, "CORPUS_SERVER", server.url)
        monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def tiny(server, monkeypatch):
    """The server has tiny data, and asrlm expects that."""
    listing = "".join(f"{hashlib.sha256(c).hexdigest()}  {n}\n" for n, c in TINY_SET.items())
    digest = hashlib.sha256(listing.encode()).hexdigest()
    monkeypatch.setattr(librispeech, "SET_DIGESTS", dict.fromkeys(SETS, digest))
    monkeypatch.setattr(librispeech, "CORPUS_MD5", hashlib.md5(TINY_CORPUS).hexdigest())
    monkeypatch.setattr(librispeech, "BOOK_WORDS", 100)
    monkeypatch.delenv("ASRLM_DATA", raising=False)
    server.files = {LISTS_ARCHIVE: repository(TINY_LISTS), CORPUS: TINY_CORPUS}


def test_the_real_lists_pass_the_pinned_digests(shared, server, cli):
    lists = tree(shared / "librispeech/nbest")
    server.files[LISTS_ARCHIVE] = repository(lists)
    assert cli("fetch", "librispeech", "--only", "nbest", "--data", "root").status == 0
    fetched = tree("root/librispeech/nbest")
    assert fetched.keys() == {name for name in lists if not name.endswith("/token")}
    assert all(content == lists[name] for name, content in fetched.items())
    assert server.requests == [f"/{LISTS_ARCHIVE}"]


@pytest.mark.parametrize(
    "recipe", [f"librispeech/{name}" for name in ("smoothing", "data-size", "mixtures", "pruning")]
)
def test_fetch_brings_every_file_of_a_recipe(recipe, tiny, cli):
    assert "asrlm fetch librispeech" in cli("run", recipe).err
    assert len(cli("fetch", "librispeech", "--json").json["files"]) == 8
    experiment, *_ = read_recipe(shipped_recipes()[recipe])
    assert experiment.conditions["other"].test == Path("data/librispeech/nbest/test_other")


def test_books_are_disjoint_shuffled_samples_and_the_same_each_time(tiny, cli):
    for root in ("one", "two"):
        assert cli("fetch", "librispeech", "--only", "text", "--data", root).status == 0
    fetched = tree("one/librispeech")
    books = [
        gzip.decompress(fetched[f"text/books-{n}.txt.gz"]).decode().splitlines() for n in "1234"
    ]
    assert [len(book) for book in books] == [50] * 4
    assert len({line for book in books for line in book} & set(LINES)) == 200
    assert books[0] != sorted(books[0])
    assert len(fetched) == 5
    assert fetched == tree("two/librispeech")


def test_only_what_is_missing_is_fetched(tiny, server, cli):
    cli("fetch", "librispeech")
    before = tree("data")
    Path("data/librispeech/text/books-3.txt.gz").unlink()
    Path("data/librispeech/text/books-1.txt.gz").write_bytes(b"mine")
    assert cli("fetch", "librispeech").status == 0
    assert tree("data") == before | {"librispeech/text/books-1.txt.gz": b"mine"}
    assert len(server.requests) == 2


def test_the_size_is_told_before_any_download(tiny, server, cli):
    server.files.clear()
    _, size, error = cli("fetch", "librispeech").err.splitlines()
    assert "1.4 GiB" in size and "--only nbest" in size
    assert LISTS_ARCHIVE in error and "404" in error


def test_a_mirror_replaces_both_servers(tiny, server, cli):
    assert cli("fetch", "librispeech", "--mirror", f"{server.url}/copy/").status == 0
    assert server.requests == [f"/copy/{LISTS_ARCHIVE}", f"/copy/{CORPUS}"]


@pytest.mark.parametrize(
    ("part", "content", "withheld", "cause"),
    [
        (
            "nbest",
            repository(TINY_LISTS | {f"test_other/{RANK}/score": b"1-1-1 0\n"}),
            0,
            "differs",
        ),
        ("nbest", repository({}), 0, "dev_clean differs"),
        ("nbest", repository(TINY_LISTS)[:200], 0, "not a whole archive"),
        ("nbest", b"<html>Sign in to this network</html>", 0, "not a whole archive"),
        ("text", TINY_CORPUS[:100], 50, "cut off"),
        ("text", gzip.compress(b"ANOTHER TEXT"), 0, "MD5"),
        ("text", None, 0, "404"),
    ],
    ids=["changed", "empty", "short", "web page", "cut off", "other text", "absent"],
)
def test_a_bad_download_leaves_nothing(part, content, withheld, cause, tiny, server, cli):
    server.files, server.bytes_withheld = dict.fromkeys(server.files, content), withheld
    run = cli("fetch", "librispeech", "--only", part)
    assert run.status == 2
    assert server.url in run.err and cause in run.err and "try again" in run.err
    assert not list(Path("data/librispeech", part).iterdir())


def test_a_server_that_hangs_up_gives_one_message(tiny, cli, monkeypatch):
    monkeypatch.setattr(Handler, "do_GET", lambda handler: None)
    run = cli("fetch", "librispeech", "--only", "nbest")
    assert run.status == 2
    assert "cannot download (Remote end closed connection" in run.err


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_download_is_retried_and_resumed(server, monkeypatch, tmp_path, knows_ranges):
    content, cut = random.Random(0).randbytes(3 * download.CHUNK_BYTES), download.CHUNK_BYTES

    def busy_then_cut_off_then_whole(handler):
        server.requests.append(int(handler.headers["Range"].strip("bytes=-")))
        if len(server.requests) == 1:
            return handler.send_error(503)
        rest = content[server.requests[-1] :] if knows_ranges else content
        handler.send_response(206 if knows_ranges else 200)
        handler.send_header("Content-Length", len(rest))
        handler.end_headers()
        return handler.wfile.write(rest[:cut] if len(server.requests) == 2 else rest)

    monkeypatch.setattr(Handler, "do_GET", busy_then_cut_off_then_whole)
    download.download(server.url, tmp_path / "file")
    assert (tree(tmp_path), server.requests) == ({"file": content}, [0, 0, cut])


def test_other_files_of_the_archive_are_left_out(tiny, server, cli):
    others = {"README.md": b"", f"dev_clean/{RANK}/token": b"", "dev_clean/../../text": b""}
    server.files[LISTS_ARCHIVE] = repository(TINY_LISTS | others)
    cli("fetch", "librispeech", "--only", "nbest")
    assert tree(".") == {f"data/librispeech/nbest/{n}": c for n, c in TINY_LISTS.items()}


@pytest.mark.parametrize("name", ["nbest/dev_other/reference.txt", f"text/{CORPUS}"])
def test_a_different_copy_is_refused_and_kept(name, tiny, cli, write):
    mine = write(f"data/librispeech/{name}", "mine")
    run = cli("fetch", "librispeech")
    assert run.status == 2 and "away, and fetch again" in run.err
    assert mine.read_text() == "mine"


def test_a_misspelt_name_is_refused_before_any_request(tiny, server, cli):
    assert "Did you mean 'librispeech'" in cli("fetch", "librispeach").err
    assert "Did you mean 'nbest'" in cli("fetch", "librispeech", "--only", "n-best").err
    assert not server.requests

"""`asrlm fetch`, against a mirror on loopback."""

import gzip
import json
import random
import shutil
import tracemalloc
from pathlib import Path

import pytest

from asrlm.datasets import download
from asrlm.datasets.archives import unpack
from asrlm.datasets.librispeech import PARTS, audio, lists, text
from tests.datasets import stand_in
from tests.datasets.stand_in import LISTS, RANK, archive, keyed, repository

ROOT = Path("data/librispeech")


def tree(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def texts(folder):
    return {n: gzip.decompress(c).decode() for n, c in tree(folder).items() if n.endswith(".gz")}


def test_the_real_lists_and_hot_words_come_out_as_those_of_our_results(shared, server, fetch):
    """So they pass the pinned digests, and the rule gives the same lists for dev."""
    ours, hot_words = tree(shared / "librispeech/nbest"), texts(shared / "librispeech/hot-words")
    server.files = {lists.ARCHIVE.name: repository(ours), **stand_in.as_published(hot_words)}
    assert fetch("--only", "hot-words").status == 0
    assert tree(ROOT / "nbest") == {n: c for n, c in ours.items() if not n.endswith("/token")}
    assert texts(ROOT / "hot-words") == hot_words


@pytest.mark.parametrize("place", audio.SAMPLES, ids="/".join)
def test_a_sample_has_the_utterances_of_our_results(place, shared):
    sample = audio.SAMPLES[place]
    whole, ours = (
        shared.joinpath("librispeech", *folder, "reference.txt").read_text().splitlines()
        for folder in (("nbest", sample.of_set.replace("-", "_")), place)
    )
    assert len(whole) == audio.SETS[sample.of_set][0]
    assert sample.among(line.split()[0] for line in whole) == [line.split()[0] for line in ours]


def test_audio_comes_in_its_own_layout_and_as_samples(tiny, fetch):
    assert fetch("--only", "audio").status == 0
    sets = {n: content for name in audio.SETS for n, content in stand_in.audio_of(name).items()}
    assert tree(ROOT / "audio") == sets
    for place, ids in {
        "emissions/tune": ["9-900-0000", "9-900-0001"],
        "lattices/eval": ["10-1000-0000", "10-1000-0001"],
        "speech/dev_other": stand_in.utterances("dev-other"),
    }.items():
        sound = {f"audio/{utterance}.flac": utterance.encode() for utterance in ids}
        assert tree(ROOT / place) == {"reference.txt": keyed(ids), **sound}


def test_a_dev_list_has_its_own_rare_words_and_100_drawn_ones(tiny, fetch):
    assert fetch("--only", "hot-words").status == 0
    made = texts(ROOT / "hot-words")
    assert made.items() >= stand_in.hot_words().items()
    with_owl, without, *_ = map(json.loads, made["dev_other.jsonl.gz"].splitlines())
    assert (with_owl["utterance"], without["utterance"]) == ("3-300-0000", "3-300-0001")
    assert "owl" in with_owl["phrases"] and len(without["phrases"]) == 100
    assert {*with_owl["phrases"], *without["phrases"]} <= set(stand_in.RARE)


def test_transcripts_come_only_when_asked_for_and_without_their_sound(tiny, server, fetch):
    assert fetch().status == 0
    before = tree(ROOT)
    assert "6,389 MB" in fetch("--only", "transcripts").err
    assert {n: gzip.decompress(c) for n, c in tree(ROOT).items() if n not in before} == {
        "text/librispeech-vocab.txt.gz": stand_in.VOCABULARY,
        "text/train-clean-100.txt.gz": b"THE RED OWL\nRED\n" * 2,
    }


def test_books_are_disjoint_shuffled_samples_and_the_same_each_time(tiny, fetch):
    for root in ("one", "two"):
        assert len(fetch("--only", "text", "--data", root, "--json").json["files"]) == 4
    fetched = texts("one/librispeech")
    books = [fetched[f"text/books-{n}.txt.gz"].splitlines() for n in "1234"]
    assert [len(book) for book in books] == [50] * 4
    assert len({line for book in books for line in book} & set(stand_in.LINES)) == 200
    assert books[0] != sorted(books[0], key=stand_in.LINES.index)
    assert len(fetched) == 5
    assert tree("one") == tree("two")


def test_only_what_is_missing_is_fetched(tiny, server, fetch):
    fetch()
    before, asked = tree(ROOT), server.requests.copy()
    assert len(set(asked)) == len(asked) == 14
    (ROOT / "text/books-3.txt.gz").unlink()
    (ROOT / "text/books-1.txt.gz").write_bytes(b"mine")
    shutil.rmtree(ROOT / "emissions/eval")
    assert fetch().status == 0
    assert tree(ROOT) == before | {"text/books-1.txt.gz": b"mine"}
    (ROOT / "text" / text.CORPUS.name).unlink()
    assert fetch()[::2] == (0, "")
    assert server.requests == asked


def test_a_users_own_copy_of_a_set_is_used(tiny, server, fetch, write):
    for name, content in stand_in.audio_of("test-clean").items():
        write(ROOT / "audio" / name, content)
    assert "audio (981 MB)" in fetch("--only", "audio").err
    assert len(server.requests) == 3
    assert (ROOT / "emissions/tune/audio/9-900-0000.flac").is_file()


def test_the_sizes_are_told_before_any_download(server, fetch):
    sizes, error = fetch().err.splitlines()
    assert "nbest (of unknown size), text (1,507 MB)" in sizes
    assert "audio (1,328 MB)" in sizes and "--only" in sizes
    assert lists.ARCHIVE.name in error and "404" in error


def test_the_docs_name_every_download_and_no_two_share_a_name():
    page = (Path(__file__).parents[2] / "data/README.md").read_text(encoding="utf-8")
    found, steps = set(), [step for part in PARTS.values() for step in part()]
    for step in steps:
        if isinstance(step.source, download.Download):
            found.add(step.source)
        else:
            steps += step.source
    assert len({each.name for each in found}) == len(found) == 16
    assert [each.name for each in found if each.name not in page] == []


@pytest.mark.parametrize(
    ("part", "content", "cause"),
    [
        ("nbest", repository(LISTS | {f"test_other/{RANK}/score": b"1-1-1 0\n"}), "differs"),
        ("nbest", repository({}), "dev_clean differs"),
        ("nbest", repository(LISTS)[:200], "not a whole archive"),
        ("nbest", b"<html>Sign in to this network</html>", "not a whole archive"),
        ("hot-words", b"<html>Sign in to this network</html>", "differs"),
        ("hot-words", b"\xff\xfe", "not UTF-8"),
        ("audio", stand_in.audio_archive("dev-other"), "MD5"),
        ("text", gzip.compress(b"ANOTHER TEXT"), "MD5"),
        ("text", None, "404"),
    ],
    ids=["changed", "empty", "short", "page", "page 2", "binary", "other set", "other", "absent"],
)
def test_a_bad_download_leaves_nothing(part, content, cause, tiny, server, fetch):
    server.files = dict.fromkeys(server.files, content)
    run = fetch("--only", part)
    assert run.status == 2
    assert server.url in run.err and cause in run.err and "try again" in run.err
    assert not list((ROOT / part).iterdir())


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [("cut", "cut off"), ("busy", "503"), ("hang up", "cannot download (Remote end closed")],
)
def test_a_server_that_always_fails_gives_one_message(mishap, cause, tiny, server, fetch):
    server.mishaps = [mishap] * 100
    server.files = dict.fromkeys(server.files, bytes(1 << 18))
    run = fetch("--only", "text")
    assert run.status == 2 and cause in run.err.splitlines()[-1]
    assert not tree(ROOT)


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_download_is_retried_and_resumed_through_redirects(
    knows_ranges, tiny, server, serve_audio, fetch, monkeypatch
):
    monkeypatch.setattr(download, "CHUNK_BYTES", 1000)
    files = stand_in.audio_of("dev-clean", lambda u: random.Random(u).randbytes(1000))
    serve_audio("dev-clean", archive({f"LibriSpeech/{name}": c for name, c in files.items()}))
    server.mishaps, server.knows_ranges = ["busy", "cut"], knows_ranges
    assert fetch("--only", "audio").status == 0
    starts = [start for name, start in server.requests if name == "dev-clean.tar.gz"]
    assert starts[:2] == [0, 0] and len(starts) == 3 and starts[2] >= 2000
    assert tree(ROOT / "audio").items() >= files.items()


def test_other_files_of_an_archive_are_left_out(tiny, server, serve_audio, fetch):
    others = {"README.md": b"", f"dev_clean/{RANK}/token": b"", "dev_clean/../../text": b""}
    server.files[lists.ARCHIVE.name] = repository(LISTS | others)
    fetch("--only", "nbest")
    assert tree(".") == {f"{ROOT}/nbest/{name}": content for name, content in LISTS.items()}

    files = stand_in.audio_of("dev-clean") | {"dev-clean/1/100/../../../../0.flac": b""}
    serve_audio("dev-clean", archive({f"LibriSpeech/{name}": c for name, c in files.items()}))
    assert fetch("--only", "audio").status == 0
    assert not list(Path().rglob("0.flac"))


def test_a_large_file_is_unpacked_in_little_memory(write, tmp_path):
    packed = write("large.tar.gz", archive({"large": bytes(30_000_000)}))
    tracemalloc.start()
    unpack(packed, tmp_path, {"large": "unpacked"})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (tmp_path / "unpacked").stat().st_size == 30_000_000 and peak < 3_000_000


@pytest.mark.parametrize(
    "name",
    [
        "nbest/dev_other/reference.txt",
        f"text/{text.CORPUS.name}",
        "hot-words/test_clean.jsonl.gz",
        "audio/test-clean/9/900/9-900.trans.txt",
    ],
)
def test_a_different_copy_is_refused_and_kept(name, tiny, server, fetch, write):
    mine = write(ROOT / name, gzip.compress(b"mine"))
    run = fetch()
    assert run.status == 2 and "away, and fetch again" in run.err
    assert gzip.decompress(mine.read_bytes()) == b"mine" and not server.requests


def test_a_wrong_name_or_option_is_refused_before_any_request(server, fetch, cli):
    assert "Did you mean 'librispeech'" in cli("fetch", "librispeach", "--mirror", server.url).err
    assert "Did you mean 'nbest'" in fetch("--only", "n-best").err
    assert "Leave out" in cli("fetch", "demo", "--mirror", server.url).err
    assert not server.requests

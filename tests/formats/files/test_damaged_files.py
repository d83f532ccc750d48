"""Every reader: files as people save them give the clean result, and damaged ones our own error."""

import bz2
import gzip
import lzma
import tracemalloc
from contextlib import suppress

import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st

import asrlm
from asrlm.core import limits
from asrlm.experiment.recipe import read_recipe
from asrlm.formats.sources import open_text
from asrlm.formats.text.word_lists import read_word_list
from asrlm.formats.weights import read_weights
from tests.formats.nbest import writers
from tests.formats.transcripts import samples
from tests.samples import MODEL_M


def lists(path):
    found = asrlm.read_hypotheses(path).lists
    scores = {name: column.tolist() for name, column in found.columns.items()}
    return found.utterances, list(found.texts), scores, list(asrlm.rescore(found).transcripts)


def transcripts(path):
    read = dict(asrlm.read_transcripts(path))
    return read, asrlm.wer(path, read)


def model_scores(path):
    model = asrlm.load_model(path)
    return model.score(["red fox", "fox owl"]).tolist(), model.advance(model.start(), "red")


RECIPE = """\
[data]
train = "r.toml"
[[models]]
smoothing = "katz"
order = [2, 3]
[conditions.test]
dev = "r.toml"
dev_ref = "r.toml"
test = "r.toml"
test_ref = "r.toml"
"""
WEIGHTS = '{\n "format_version": 1,\n "lm_weights": [0.5],\n "column_weights": {"old_lm": 2}\n}\n'
READERS = {
    **{f"{name} lists": (files, lists) for name, files in writers.EVERY_FORMAT.items()},
    **{f"{name} transcripts": ({"r": t}, transcripts) for name, t in samples.EVERY_FORMAT.items()},
    "arpa": ({"m.arpa": MODEL_M}, model_scores),
    "text": ({"t.txt": "red fox\ncafé\n"}, lambda path: list(open_text(path))),
    "vocabulary": ({"v.txt": "red 3\ncafé 1\n"}, read_word_list),
    "weights": ({"w.json": WEIGHTS}, read_weights),
    "recipe": ({"r.toml": RECIPE}, lambda path: read_recipe(path, path.parent)[0].rows),
}
WAYS_OF_SAVING = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "trailing spaces": lambda data: data.replace(b"\n", b"  \n"),
    "trailing tabs": lambda data: data.replace(b"\n", b"\t\n"),
    "no last newline": lambda data: data.rstrip(b"\n"),
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
}
SPACED = ["kaldi", "espnet", "srilm", "srilm 1.0", "srilm 2.0", "pocketsphinx"]
SPACED = [f"{n} lists" for n in SPACED] + [
    f"{n} transcripts" for n in ("text", "trn", "stm", "ctm")
]


@pytest.mark.parametrize("name", READERS)
def test_files_as_people_save_them(name, write):
    files, read = READERS[name]
    clean = read(writers.saved(files, write))
    tabs = {"tabs": lambda data: data.replace(b" ", b"\t")} if name in SPACED else {}
    for way, save in (WAYS_OF_SAVING | tabs).items():
        changed = {file: save(text.encode()) for file, text in files.items()}
        assert read(writers.saved(changed, write)) == clean, way


@pytest.mark.parametrize("name", [name for name in READERS if name.endswith("lists")])
def test_lists_whose_files_are_named_as_compressed(name, write):
    files, read = READERS[name]
    clean = read(writers.saved(files, lambda file, text: write(f"clean/{file}", text)))
    packed = {f"{file}.gz": gzip.compress(text.encode()) for file, text in files.items()}
    assert read(writers.saved(packed, write)) == clean


JUNK = [b"", b"\n", b" ", b"\t", b"\0", b"\xff", b"-", b"9" * 400, b"1e999", b"nan", b"null", b"0"]
JUNK += [bytes([byte]) for byte in b'{}[]()"/\\@;,:=*'] + [b"\\ud800", b"[" * 5000, b"\xc2\xb2"]
edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([0, 0, 1, 1, 2, 5, 20, 10**6]),
        st.sampled_from(JUNK) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=3,
)


def garbled(data, changes):
    for place, removed, inserted in changes:
        at = int(place * len(data))
        data = data[:at] + inserted + data[at + removed :]
    return data


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=25)
@given(changes=edits, which=st.integers(0, 5), packed=st.sampled_from([False] * 5 + [True]))
def test_a_cut_or_garbled_file_loads_or_raises_our_error(name, write, changes, which, packed):
    files, read = READERS[name]
    victim = list(files)[which % len(files)]
    data = gzip.compress(files[victim].encode(), mtime=0) if packed else files[victim].encode()
    with suppress(asrlm.AsrlmError):
        read(writers.saved(files | {victim: garbled(data, changes)}, write))


@given(changes=edits, with_right_digest=st.booleans())
def test_a_garbled_binary_model_loads_or_raises_our_error(
    model_m, write, changes, with_right_digest
):
    path = model_m.with_suffix(".asrlm")
    asrlm.load_model(model_m).save(path)
    body, digest = garbled(path.read_bytes()[:-8], changes), path.read_bytes()[-8:]
    path.unlink()
    write(path.name, body + (xxhash.xxh3_64_digest(body) if with_right_digest else digest))
    with suppress(asrlm.AsrlmError):
        scores = model_scores(path)
        assert with_right_digest or scores == model_scores(model_m)


@pytest.mark.parametrize("count", [10**12, 10**9])
def test_a_header_that_promises_too_much_allocates_nothing(count, write, model_m):
    asrlm.load_model(model_m)  # so that compiling is not measured
    path = write("big.arpa", MODEL_M.replace("ngram 2=3", f"ngram 2={count}"))
    tracemalloc.start()
    with pytest.raises(asrlm.AsrlmError, match=f"{count:,} (n-|bi)grams declared"):
        asrlm.load_model(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 1000)
    with pytest.raises(asrlm.AsrlmError, match="longer than 1,000 characters"):
        asrlm.read_transcripts(write("r.txt", "u1 a\nu2 " + "a " * 1000))

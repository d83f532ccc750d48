"""The opener lists the files that it reads, and outputs and cache keys go by that list."""

import hashlib
import json
import sys
from pathlib import Path

import pytest

import asrlm
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.experiment.shipped import DEMO_DATA
from asrlm.search.sources import Source
from tests.samples import jsonl
from tests.stored.formulas import STORED

opened = []
sys.addaudithook(lambda event, details: event == "open" and opened and opened.append(details[0]))


@pytest.fixture
def kaldi_lists(write):
    write("n/ac_cost", "u1-1 1\nu1-2 2\n")
    write("n/lm_cost", "u1-1 1\nu1-2 1\n")
    return write("n/text", "u1-1 red fox\nu1-2 fox red\n").parent


def espnet(write, name, text):
    """A folder whose `logdir` is a symbolic link."""
    write(f"store/{name}/output.1/1best_recog/text", f"u1 {text}\n")
    store = write(f"store/{name}/output.1/1best_recog/score", "u1 -1.0\n").parents[2]
    folder = store.parents[1] / name
    folder.mkdir()
    (folder / "logdir").symlink_to(store)
    return folder


def test_the_list_has_exactly_the_files_that_are_read(kaldi_lists, write, tmp_path):
    write("tree/1/2/1-2.trans.txt", "u1 red fox\n")
    write("tree/1/2/u1.flac", "not read")
    sources = [
        Source(kaldi_lists, tmp_path / "tree"),
        Source(espnet(write, "A", "red fox"), write("ref.txt", "u1 red fox\n")),
        Source(DEMO_DATA / "lattices", DEMO_DATA / "lattices-reference.txt"),
        Source(STORED / "emissions"),
        Source(
            STORED / "emissions.npz", None, SourceOptions(labels=STORED / "emissions/labels.json")
        ),
    ]
    for source in sources:
        listed = set(source.files())
        opened[:] = [None]
        source.open()[0].first_pass()
        read = {Path(name) for name in opened if isinstance(name, str | Path)}
        opened.clear()
        roots = (tmp_path, DEMO_DATA, STORED)
        assert listed == {file for file in read if any(map(file.is_relative_to, roots))}


@pytest.mark.parametrize("command", ["rescore n", "tune n --ref ref.txt"])
@pytest.mark.parametrize("name", ["text", "ac_cost"])
def test_an_output_never_replaces_a_file_within_an_input(cli, kaldi_lists, write, command, name):
    write("ref.txt", "u1 red fox\n")
    before = (kaldi_lists / name).read_bytes()
    status, _, err = cli(*command.split(), "-o", f"n/{name}")
    assert (status, (kaldi_lists / name).read_bytes()) == (2, before)
    assert "would replace an input" in err


def test_an_output_never_replaces_a_lattice_or_saved_labels(cli, write):
    lattice = write("lattices/x.slf.gz", (DEMO_DATA / "lattices/call0403.slf.gz").read_bytes())
    write("em/a.npy", (STORED / "emissions/a%2F1.npy").read_bytes())
    labels = write("em/labels.json", (STORED / "emissions/labels.json").read_bytes())
    write("ref.txt", "a red fox\n")
    before = lattice.read_bytes(), labels.read_bytes()
    assert cli("rescore", "lattices", "-o", lattice).status == 2
    assert cli("tune", "em", "--ref", "ref.txt", "-o", labels).status == 2
    assert (lattice.read_bytes(), labels.read_bytes()) == before


def test_a_key_covers_the_files_behind_a_symbolic_link(write, model_m, tmp_path):
    texts = {"A": "i need a boom", "B": "i need a room"}
    recipe = '[[models]]\nlm = "m.arpa"\n'
    write("ref.txt", "u1 i need a room\n")
    for name, text in texts.items():
        espnet(write, name, text)
        recipe += f'[conditions.{name}]\ndev = "{name}"\ntest = "{name}"\n'
        recipe += 'dev_ref = "ref.txt"\ntest_ref = "ref.txt"\n'

    def rates():
        results = asrlm.run_recipe(write("r.toml", recipe), data=tmp_path, out=tmp_path / "out")
        return [comparison.rows[0].wer for comparison in results.conditions.values()]

    assert rates() == rates() == [0.25, 0]
    write("store/B/output.1/1best_recog/text", "u1 i need\n")
    assert rates() == [0.25, 0.5]


def test_a_model_in_memory_is_never_taken_from_the_cache(write, tmp_path):
    class Prefers:
        def score(self, sentences, contexts=None):
            return [-1.0 if text == self.text else -9.0 for text in sentences]

    sets = {}
    for role in ("dev", "test"):
        lists = jsonl((role, "fox red", -1.0), (role, "red fox", -2.0))
        sets |= {role: write(f"{role}.jsonl", lists), f"{role}_ref": {role: "red fox"}}
    rates = []
    for Prefers.text in ("red fox", "fox red"):
        rates.append(asrlm.compare(**sets, lm=Prefers(), out=tmp_path / "out").rows[0].wer)
    assert rates == [0, 1]


def test_results_give_digests_and_short_names_in_place_of_paths_and_words(write, tmp_path):
    sets = {}
    for role in ("dev", "test"):
        lists = write(f"{role}/lists.jsonl", jsonl((role, "red fox", -1.0), (role, "owl", -2.0)))
        sets |= {role: asrlm.read_hypotheses(lists), f"{role}_ref": {role: "red fox"}}
    models = [write(f"{name}/m.asrlm", (STORED / "bigram.asrlm").read_bytes()) for name in "ab"]
    asrlm.compare(**sets, lm=models, train=["red heron"], smoothing="additive", out=tmp_path / "o")

    record = json.loads((tmp_path / "o/results.json").read_text())["provenance"]
    assert record["input_sha256"] == {
        name: hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
        for name in ("a/m.asrlm", "b/m.asrlm", "dev/lists.jsonl", "test/lists.jsonl")
    }
    assert not any(word in json.dumps(record) for word in ("owl", "heron", "fox"))
    written = [file for file in (tmp_path / "o").rglob("*") if file.is_file()]
    assert not [file for file in written if tmp_path.name.encode() in file.read_bytes()]


def test_options_go_with_a_space_and_later_ones_with_a_copy():
    space = asrlm.read_hypotheses(DEMO_DATA / "lattices", beam=5, missing="deleted")
    copy = Source(space, None, SourceOptions(nbest=3)).space()
    assert (copy.options.beam, copy.options.nbest, space.options.nbest) == (5, 3, None)
    assert Source(copy).files() == Source(DEMO_DATA / "lattices").files()
    references = {**space.first_pass(), "unheard": "two words"}
    assert asrlm.rescore(space, ref=references).evaluation.deletions == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skip_bad": True}, "read already"),
        ({"format": "jsonl"}, "read already"),
        ({"beam": 3}, "--beam is for lattices, and these are n-best lists"),
    ],
)
def test_an_open_space_refuses_options_that_it_cannot_follow(options, message):
    with pytest.raises(asrlm.AsrlmError, match=message):
        asrlm.rescore(asrlm.read_hypotheses(STORED / "lists.jsonl"), **options)

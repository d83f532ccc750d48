"""Each command's help has an example that can be pasted."""

import gzip
import re
import shlex

import pytest

from asrlm.cli.main import COMMANDS
from asrlm.models.ngram.smoothing import SMOOTHERS
from tests.samples import MODEL_M, jsonl
from tests.stored.formulas import STORED
from tests.surface import commands

LISTS, REFERENCE = jsonl(("u1", "fox red", -1), ("u1", "red fox", -2)), "u1 red fox\n"
FILES = {
    "domain.txt": "red fox\n" * 3,
    **dict.fromkeys(["model.arpa", "model.arpa.gz", "books.arpa", "calls.arpa"], MODEL_M),
    **dict.fromkeys(["dev.jsonl", "test.jsonl"], LISTS),
    **dict.fromkeys(["dev.txt", "test.txt", "reference.txt", "output.txt"], REFERENCE),
    **dict.fromkeys(["book.txt", "text.txt", "train.txt", "sentences.txt", "yes.txt"], "red fox\n"),
    "tagger.hmm": (STORED / "tagger.hmm").read_bytes(),
    **dict.fromkeys(["a.txt", "b.txt", "c.txt"], REFERENCE),
    "no.txt": "fox\n",
    "weights.json": '{"lm_weights": [1.0]}',
    "calls.cfg": "S -> 'red' 'fox'",
    "calls.pcfg": "S -> 'red' 'fox' [1.0]",
    "commands.gram": "#JSGF V1.0;\ngrammar g;\npublic <s> = red fox;",
}
# These take seconds, or need real data. Their examples are only parsed.
SLOW = {"compare", "decode", "demo", "fetch", "run", "train-neural"}
ALL = {name.removeprefix("asrlm "): command for name, command in commands() if name != "asrlm"}


@pytest.mark.parametrize("name", ALL)
def test_the_example_works(cli, write, name):
    [example] = re.findall(r"Example: asrlm (.*)", cli(*name.split(), "--help").out)
    assert example.startswith(name)
    arguments = shlex.split(example)
    if name in SLOW:
        assert ALL[name].make_context(name, arguments[1:]).args == []
        return
    for file in FILES.keys() & re.sub(r"-o \S+", "", example).split():
        write(file, gzip.compress(FILES[file].encode()) if file.endswith(".gz") else FILES[file])
    done = cli(*arguments)
    assert done.status == 0, done.err


def test_commands_are_grouped_by_task(cli):
    sections = cli("--help").out.split("\n\n")[-len(COMMANDS) :]
    assert [section.partition(":")[0] for section in sections] == list(COMMANDS)
    listed = re.findall(r"^  (\S+)", "\n".join(sections), re.MULTILINE)
    assert sorted(listed) == sorted(name for name in ALL if " " not in name)


def test_options_for_lattices_emissions_and_clusters_stand_apart(cli):
    sections = re.findall(r"^(\S.*):\n((?: .*\n)+)", cli("compare", "--help").out, re.MULTILINE)
    flags = {name: re.findall(r"^  (--[\w-]+)", rows, re.MULTILINE) for name, rows in sections}
    assert {"--words", "--beam", "--dev-first-pass"} < set(flags["Lattices"])
    assert flags["Emissions"] == ["--labels", "--blank", "--frame-shift"]
    assert flags["Large text and clusters"] == ["--scheduler", "--temp"]


@pytest.mark.parametrize("name", ["train", "compare"])
def test_the_smoothing_methods_are_listed(cli, name):
    assert cli(name, "--help").out.partition("Smoothing methods:")[2].split() == list(SMOOTHERS)

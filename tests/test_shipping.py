"""The commands of "Shipping a model" in docs/other-tools.md give models that score as ours does."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import asrlm
from asrlm.formats.files import read_lines

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "asrlm/demo"


@pytest.fixture(scope="module")
def model():
    return asrlm.train_ngram(DEMO / "train.txt.gz", order=3)


@pytest.fixture(scope="module")
def sentences():
    """Backwards too, so that many words back off, and one with an unknown word."""
    texts = [line.split()[1:] for _, line in read_lines(DEMO / "test-reference.txt")][:100]
    return [" ".join(words) for words in [*texts, *map(reversed, texts), ["zyzzyva"], []]]


@pytest.fixture
def run_documented(model, tmp_path, monkeypatch):
    """Runs the page's one command that starts so, in a folder with `model.arpa`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    model.save("model.arpa")

    def run(start):
        lines = (ROOT / "docs/other-tools.md").read_text(encoding="utf-8").splitlines()
        [command] = [line for line in lines if line.startswith(start)]
        subprocess.run(["bash", "-c", command], check=True)

    return run


def test_kenlms_quantised_trie_is_small_and_scores_closely(run_documented, model, sentences):
    kenlm = pytest.importorskip("kenlm")
    if not shutil.which("build_binary"):
        pytest.skip(
            "needs KenLM's build_binary (.ci/install-build-binary .venv/bin/python .venv/bin)"
        )
    run_documented("build_binary ")
    theirs = np.log(10) * np.array(list(map(kenlm.Model("model.trie").score, sentences)))
    tokens = np.array([len(sentence.split()) + 1 for sentence in sentences])
    differences = abs(theirs - model.score(sentences)) / tokens
    assert differences.max() < 0.1
    assert differences.mean() < 0.01
    assert asrlm.load_model("model.trie").score(sentences) == pytest.approx(theirs, abs=1e-3)
    assert Path("model.trie").stat().st_size < Path("model.arpa").stat().st_size / 3


def test_g_fst_gives_our_scores_along_its_back_off_paths(run_documented, model, sentences):
    pytest.importorskip("kaldilm")
    if not shutil.which("fstprint"):
        pytest.skip("needs OpenFst (apt install libfst-tools)")
    run_documented("python -m kaldilm ")
    printed = subprocess.check_output(["fstprint", "--isymbols=words.txt", "G.fst"], text=True)
    rows, arcs = [line.split("\t") for line in printed.splitlines()], defaultdict(dict)
    for state, *rest in rows:
        target, word, _, *cost = rest if len(rest) > 1 else (None, "</s>", None, *rest)
        arcs[state][word] = target, sum(map(float, cost))

    def score(sentence):
        state, total = rows[0][0], 0.0
        words = [word if word in model.vocabulary else "<unk>" for word in sentence.split()]
        for word in [*words, "</s>"]:
            while word not in arcs[state]:
                state, cost = arcs[state]["#0"]
                total -= cost
            state, cost = arcs[state][word]
            total -= cost
        return total

    assert list(map(score, sentences)) == pytest.approx(model.score(sentences), abs=1e-3)

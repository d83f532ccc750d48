import random

import pytest

from tests.samples import jsonl

RECIPE = """
[data]
train = "train.txt"

[[models]]
smoothing = ["katz", "kneser-ney"]
order = 2

[conditions.small]
dev = "dev.jsonl"
dev_ref = "dev.txt"
test = "test.jsonl"
test_ref = "test.txt"
"""


@pytest.fixture
def study(write, tmp_path, monkeypatch):
    """A folder with a recipe and its data: words count upward, and the recogniser mishears one."""
    rng = random.Random(0)

    def sentence():
        first = rng.randrange(20)
        return [f"w{first + step}" for step in range(rng.randint(3, 6))]

    # With five words, a sentence that is also a reference would be left out of training.
    write("train.txt", "".join(" ".join(sentence()[:4]) + "\n" for _ in range(200)))
    for name in ("dev", "test"):
        references, hypotheses = {f"{name}{n}": sentence() for n in range(120)}, []
        for utterance, words in references.items():
            rivals = [[*words[:-1], f"w{rng.randrange(30)}"] for _ in range(3)]
            scored = [(utterance, " ".join(text), rng.gauss(0, 1)) for text in [words, *rivals]]
            hypotheses += sorted(scored, key=lambda hypothesis: -hypothesis[2])
        write(f"{name}.jsonl", jsonl(*hypotheses))
        write(f"{name}.txt", "".join(f"{u} {' '.join(words)}\n" for u, words in references.items()))
    monkeypatch.setattr("asrlm.report.plots.TOPICS", {})  # slow, and tested with the report
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASRLM_DATA", str(tmp_path))
    return write("recipe.toml", RECIPE)

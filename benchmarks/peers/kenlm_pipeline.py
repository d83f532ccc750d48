"""LMPLZ TEXT ARPA DEV TEST: what one row of `compare` takes with KenLM and a grid of weights."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import kenlm
import numpy as np
from rapidfuzz.distance import Levenshtein

lmplz, text, arpa, dev, test = sys.argv[1:]
subprocess.run([lmplz, "-o", "4", "-S", "2G", "--text", text, "--arpa", arpa], check=True)
model = kenlm.Model(arpa)


def table(files):
    lines = (line.partition(" ") for file in files for line in file.read_text().splitlines())
    return {utterance: rest for utterance, _, rest in lines}


def measure(folder):
    """Acoustic score, LM score, words and errors, each by utterance and rank."""
    references, rows = table([Path(folder, "reference.txt")]), []
    for rank in range(1, 11):
        texts, scores = (
            table(Path(folder).glob(f"logdir/*/{rank}best_recog/{name}"))
            for name in ("text", "score")
        )
        rows.append(
            [
                (
                    float(scores[u].strip("tensor()")),
                    model.score(texts[u]) * np.log(10),
                    len(texts[u].split()),
                    Levenshtein.distance(reference.split(), texts[u].split()),
                )
                for u, reference in references.items()
            ]
        )
    return np.array(rows).T, list(references.values())


def errors(columns, weight, bonus):
    acoustic, lm, words, wrong = columns
    return wrong[np.arange(len(wrong)), (acoustic + weight * lm + bonus * words).argmax(1)].sum()


(on_dev, _), (on_test, references) = measure(dev), measure(test)
grid = product(np.linspace(0, 1, 21), np.linspace(-2, 2, 17))
best = min(grid, key=lambda weights: errors(on_dev, *weights))
words = sum(len(reference.split()) for reference in references)
perplexity = 10 ** (-sum(map(model.score, references)) / (words + len(references)))
print(json.dumps({"wer": errors(on_test, *best) / words, "perplexity": perplexity}))

"""MODEL TEXT: the same as kenlm_perplexity.py, from the same Python strings."""

import json
import math
import sys
import time
from pathlib import Path

import asrlm

model = asrlm.load_model(sys.argv[1])
model.score(["<unk>"])  # loads the kernels
text = Path(sys.argv[2]).read_text()
sentences = text.splitlines()
start = time.perf_counter()
total = model.score(sentences).sum()
seconds = time.perf_counter() - start
tokens = text.count(" ") + 2 * len(sentences)
print(json.dumps({"perplexity": math.exp(-total / tokens), "tokens": tokens, "seconds": seconds}))

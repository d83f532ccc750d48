"""MODEL TEXT: the perplexity by the kenlm module, and the seconds that scoring alone took."""

import json
import sys
import time
from pathlib import Path

import kenlm

model = kenlm.Model(sys.argv[1])
text = Path(sys.argv[2]).read_text()
sentences = text.splitlines()
start = time.perf_counter()
total = sum(map(model.score, sentences))
seconds = time.perf_counter() - start
tokens = text.count(" ") + 2 * len(sentences)
print(json.dumps({"perplexity": 10 ** (-total / tokens), "tokens": tokens, "seconds": seconds}))

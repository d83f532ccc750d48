"""REF HYP: the error counts by jiwer, of `id words...` lines in the same order."""

import json
import sys
from pathlib import Path

import jiwer

references, hypotheses = (
    [line.partition(" ")[2] for line in Path(name).read_text().splitlines()]
    for name in sys.argv[1:]
)
result = jiwer.process_words(references, hypotheses)
print(json.dumps({"errors": result.substitutions + result.deletions + result.insertions}))

"""pyctcdecode_ctc.py EMISSIONS LABELS ARPA [HOT_WORDS]: the texts, and their CPU time."""

import gzip
import json
import sys
import time
from pathlib import Path

import numpy as np
from pyctcdecode import build_ctcdecoder

emissions, labels, model, *lists = sys.argv[1:]
arrays = {utterance: frames.astype(np.float32) for utterance, frames in np.load(emissions).items()}
columns = json.loads(Path(labels).read_text())
# The weights are the best of a grid on the `tune` half.
decoder = build_ctcdecoder(sorted(columns, key=columns.get), model, alpha=0.3, beta=0.0)
decoder.decode(next(iter(arrays.values())))

records = (json.loads(line) for path in lists for line in gzip.open(path))  # noqa: SIM115
phrases = {each["utterance"]: [text.upper() for text in each["phrases"]] for each in records}

start = time.process_time()
texts = {
    utterance: decoder.decode(
        frames, beam_width=100, hotwords=phrases.get(utterance), hotword_weight=15
    )
    for utterance, frames in arrays.items()
}
print(json.dumps({"seconds": time.process_time() - start, "texts": texts}))

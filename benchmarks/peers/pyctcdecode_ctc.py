"""pyctcdecode_ctc.py EMISSIONS LABELS ARPA: the texts, and the CPU time that they took."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from pyctcdecode import build_ctcdecoder

emissions, labels, model = sys.argv[1:]
arrays = {utterance: frames.astype(np.float32) for utterance, frames in np.load(emissions).items()}
columns = json.loads(Path(labels).read_text())
# The weights are the best of a grid on the `tune` half.
decoder = build_ctcdecoder(sorted(columns, key=columns.get), model, alpha=0.3, beta=0.0)
decoder.decode(next(iter(arrays.values())))

start = time.process_time()
texts = {utterance: decoder.decode(frames, beam_width=100) for utterance, frames in arrays.items()}
print(json.dumps({"seconds": time.process_time() - start, "texts": texts}))

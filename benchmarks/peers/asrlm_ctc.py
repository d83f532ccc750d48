"""asrlm_ctc.py EMISSIONS LABELS MODEL WEIGHTS: the texts, and the CPU time that they took."""

import json
import os
import sys
import time

import numpy as np

import asrlm

os.environ["ASRLM_JOBS"] = "1"
emissions, labels, model, weights = sys.argv[1:]
arrays = {utterance: frames.astype(np.float32) for utterance, frames in np.load(emissions).items()}
options = {"labels": labels, "lm": asrlm.load_model(model), "weights": weights}
asrlm.decode(next(iter(arrays.values())), **options)  # loads the kernels and indexes the model

start = time.process_time()
texts = dict(asrlm.decode(arrays, **options).transcripts)
print(json.dumps({"seconds": time.process_time() - start, "texts": texts}))

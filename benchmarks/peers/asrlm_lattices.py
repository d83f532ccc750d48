"""ARCHIVE WORDS MODEL WEIGHT WARM_UP: the totals, and the CPU time of reading and rescoring."""

import json
import os
import sys
import time

import asrlm

os.environ["ASRLM_JOBS"] = "1"
archive, words, path, weight, warm_up = sys.argv[1:]
options = {"lm": asrlm.load_model(path), "weights": asrlm.Weights(lm_weights=(float(weight),))}
# This loads the kernels and indexes the model.
asrlm.rescore(asrlm.read_hypotheses(warm_up, words=words), **options)

start = time.process_time()
best = asrlm.rescore(asrlm.read_hypotheses(archive, words=words), **options).best
seconds = time.process_time() - start
print(json.dumps({"seconds": seconds, "best": {key: vars(one) for key, one in best.items()}}))

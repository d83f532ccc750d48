"""asrlm_hot_words.py EMISSIONS LABELS MODEL WEIGHTS LISTS LONG_LIST: CPU times of the search."""

import json
import os
import sys
import time
from dataclasses import replace

import numpy as np

import asrlm
from asrlm.formats.hot_words import open_hot_words

os.environ["ASRLM_JOBS"] = "1"
emissions, labels, path, weights, lists, long_list = sys.argv[1:]
arrays = {utterance: frames.astype(np.float32) for utterance, frames in np.load(emissions).items()}
first, model = dict([next(iter(arrays.items()))]), asrlm.load_model(path)
tuned = asrlm.read_weights(weights)
columns = {name: weight for name, weight in tuned.column_weights.items() if name != "hot_words"}
plain = replace(tuned, column_weights=columns)


def seconds(source, weights, hot_words):
    start = time.process_time()
    asrlm.decode(source, labels=labels, lm=model, weights=weights, hot_words=hot_words)
    return time.process_time() - start


# These load the kernels and index the model.
seconds(first, plain, None)
seconds(first, tuned, ["warm"])
# As for the peer, the file is read beforehand, and each utterance's list is built in its turn.
times = {
    "short": seconds(arrays, tuned, open_hot_words(lists)),
    "none": seconds(arrays, plain, None),
}
start = time.process_time()
seconds(first, plain, phrases := open_hot_words(long_list))
build = time.process_time() - start
print(json.dumps({**times, "long": seconds(arrays, plain, phrases), "build": build}))

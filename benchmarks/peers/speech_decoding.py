"""`speech_decoding.py NETWORK MODEL RUNS FILE...` prints the texts and the median CPU time of the
encoder, of three searches of its output and of transformers' greedy loop. They take turns in one
process on one thread, and all have the precision that asrlm chooses."""

import json
import sys
import time
from pathlib import Path
from statistics import median

import soundfile
import torch
import transformers

import asrlm
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.search.sources import Source
from asrlm.search.sources.kinds import Request

WEIGHTS = asrlm.Weights(lm_weights=(0.2,), column_weights={"spelling": 0.2})

torch.set_num_threads(1)
name, model, runs, *paths = sys.argv[1:]
options, request = SourceOptions(acoustic_model=f"hf:{name}", language="en"), Request()
lm, processor = asrlm.load_model(model), transformers.AutoProcessor.from_pretrained(name)
space = Source(Path(paths[0]), None, options, request).space()
recogniser = request.networks[f"hf:{name}"].recogniser
device, dtype = recogniser.device, recogniser.network.dtype
network = getattr(transformers, recogniser.loader).from_pretrained(name, dtype=dtype).to(device)
is_whisper, is_ctc = name.startswith("openai"), "ctc" in name


def plain_loop(files):
    texts, told = {}, {"language": "en"} if is_whisper else {}
    for file in files:
        samples, rate = soundfile.read(file, dtype="float32")
        inputs = processor(samples, sampling_rate=rate, return_tensors="pt").to(device, dtype)
        with torch.inference_mode():
            found = network.generate(**inputs, **told)
        [tokens], merging = getattr(found, "sequences", found), {"group_tokens": is_ctc}
        merging = {} if is_whisper else merging
        texts[file.stem] = processor.tokenizer.decode(tokens, skip_special_tokens=True, **merging)
    return texts


def hear(files):
    global space
    space = Source(files, None, options, request).space()
    return {}


def greedy(files):
    return space.first_pass()


def fusion(files):
    return space.with_models([lm]).choose(WEIGHTS).transcripts


def beam(files):
    return space.with_models([]).choose(asrlm.Weights()).transcripts


sides = {"hear": hear, "greedy": greedy, "transformers": plain_loop, "fusion": fusion, "beam": beam}
seconds, texts = {side: [] for side in sides}, {}
for files in [paths[:1], *[paths] * int(runs)]:  # the first round sets things up
    for side, decode in sides.items():
        start = time.process_time()
        texts[side] = dict(decode(list(map(Path, files))))
        seconds[side].append(time.process_time() - start)
print(json.dumps({s: {"seconds": median(seconds[s][1:]), "texts": texts[s]} for s in sides}))

"""`transformers_scoring.py plain|asrlm MODEL TEXT` prints each line's score, and the time that
scoring took once the model was loaded. `plain` is the usual loop over padded batches."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import asrlm

BATCH = 32


def plain_scorer(name):
    tokenizer, network = (
        AutoTokenizer.from_pretrained(name),
        AutoModelForCausalLM.from_pretrained(name),
    )
    tokenizer.pad_token = end = tokenizer.eos_token

    @torch.inference_mode()
    def score(texts):
        scores = []
        for first in range(0, len(texts), BATCH):
            lines = [end + text + end for text in texts[first : first + BATCH]]
            batch = tokenizer(lines, padding=True, return_tensors="pt")
            logits = network(**batch, use_cache=False).logits[:, :-1]
            chosen = logits.log_softmax(-1).gather(2, batch.input_ids[:, 1:, None])[..., 0]
            scores += (chosen * batch.attention_mask[:, 1:]).sum(1).tolist()
        return scores

    return score


side, name, path = sys.argv[1:]
texts = Path(path).read_text().splitlines()
with tempfile.TemporaryDirectory() as empty_cache:
    os.environ |= {"ASRLM_CACHE": empty_cache, "CUDA_VISIBLE_DEVICES": ""}
    score = plain_scorer(name) if side == "plain" else asrlm.load_model(f"hf:{name}").score
    score(["A first call sets things up."])
    wall, cpu = time.perf_counter(), time.process_time()
    scores = list(score(texts))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
print(json.dumps({"scores": scores, "wall": wall, "cpu": cpu}))

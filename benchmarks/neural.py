"""GPT-2 on 10-best lists, beside a plain transformers loop over padded batches."""

import sys
from types import SimpleNamespace

import asrlm
from asrlm.text.written_form import written_form
from benchmarks.harness import DATA, PEERS, WORK, Row, race
from benchmarks.lists import lists_at

MODEL = "openai-community/gpt2"
LISTS = DATA / "librispeech/nbest/test_other"
EVERY = 100  # of the utterances
WEIGHTS = asrlm.Weights(lm_weights=(0.3,))  # the same for both sides, and not tuned


def gpt2():
    whole = asrlm.read_hypotheses(LISTS).lists
    lists = lists_at(whole, range(0, len(whole), EVERY))
    transcripts = asrlm.read_transcripts(LISTS / "reference.txt")
    references = {utterance: transcripts[utterance] for utterance in lists.utterances}
    text = WORK / "hypotheses.txt"
    text.write_text("".join(f"{written_form(hypothesis)}\n" for hypothesis in lists.texts))
    script = [sys.executable, PEERS / "transformers_scoring.py"]
    ours, plain = (
        t.json for t in race([*script, "asrlm", MODEL, text], [*script, "plain", MODEL, text])
    )

    def wer(side):
        model = SimpleNamespace(score=lambda sentences, contexts: side["scores"])
        return 100 * asrlm.rescore(lists, lm=model, weights=WEIGHTS, ref=references).evaluation.wer

    def cost(side):
        rate = len(lists.texts) / side["wall"]
        return f"{rate:.1f} a second, CPU {side['cpu']:.1f} s, WER {wer(side):.2f}"

    speed = plain["wall"] / ours["wall"]
    gap = max(abs(a - b) for a, b in zip(ours["scores"], plain["scores"], strict=True))
    yield Row(
        f"Score {len(lists.texts)} hypotheses with GPT-2",
        cost(ours),
        "transformers, padded batches of 32",
        cost(plain),
        f"{speed:.2f}x as many; scores within {gap:.1e}",
        "at least 3x, and WER within 0.02",
        speed >= 3 and abs(wer(ours) - wer(plain)) <= 0.02,
    )


JOBS = [gpt2]

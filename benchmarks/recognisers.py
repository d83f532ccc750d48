"""Sound to words with each architecture: greedy beside transformers, and what fusion adds."""

import os
import sys
from collections.abc import Iterator

import numpy as np
import soundfile

import asrlm
from benchmarks.harness import ASRLM, DATA, PEERS, RUNS, WORK, Row, run
from benchmarks.lattices import model

SPEECH = DATA / "librispeech/speech/dev_other"
EVERY = int(os.environ.get("ASRLM_BENCHMARK_EVERY", "57"))  # of the recordings
GREEDY, FUSION = 1.1, 1.3


def _rows(name: str) -> Iterator[Row]:
    """CPU times from sound files to text, with the network and the 4-gram of books-1 loaded."""
    files = sorted((SPEECH / "audio").iterdir())[::EVERY]
    sides = run([sys.executable, PEERS / "speech_decoding.py", name, model(), RUNS, *files]).json
    transcripts = asrlm.read_transcripts(SPEECH / "reference.txt")
    references = {file.stem: transcripts[file.stem] for file in files}

    def seconds(side: str) -> float:
        return sides[side]["seconds"] + (sides["hear"]["seconds"] if side != "transformers" else 0)

    def cost(side: str) -> str:
        wer = asrlm.wer(references, sides[side]["texts"], normalise="whisper").wer
        return f"CPU {seconds(side):.2f} s, WER {wer:.2%}"

    for ours, theirs, goal in (("greedy", "transformers", GREEDY), ("fusion", "beam", FUSION)):
        ratio = seconds(ours) / seconds(theirs)
        peer = {"transformers": "A transformers loop", "beam": "The same beam with no model"}[
            theirs
        ]
        job, result = f"{name}, {ours}, {len(files)} recordings", f"{ratio:.2f}x"
        if ours == "fusion":
            result += f"; the search alone {sides[ours]['seconds'] / sides[theirs]['seconds']:.2f}x"
        yield Row(job, cost(ours), peer, cost(theirs), result, f"at most {goal}x", ratio <= goal)


def ctc() -> Iterator[Row]:
    return _rows("nvidia/parakeet-ctc-0.6b")


def transducer() -> Iterator[Row]:
    return _rows("nvidia/parakeet-tdt-0.6b-v3")


def whisper() -> Iterator[Row]:
    return _rows("openai/whisper-base")


def one_hour() -> Iterator[Row]:
    """All the recordings end to end, with the default network, the 4-gram and word times."""
    sounds, rates = zip(*map(soundfile.read, sorted((SPEECH / "audio").iterdir())), strict=True)
    recording, samples = WORK / "hour.wav", np.concatenate(sounds)
    soundfile.write(recording, samples, rates[0])
    decode = [*ASRLM, "decode", recording, "--lm", model(), "--lm-weight", 0.4, "--jobs", 1]
    job = f"decode a recording of {len(samples) / rates[0] / 60:.0f} minutes, one run"
    yield Row(job, run([*decode, "--ctm", WORK / "hour.ctm"]))


JOBS = [ctc, transducer, whisper, one_hour]

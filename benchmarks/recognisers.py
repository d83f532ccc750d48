"""Sound to words with each architecture: greedy beside transformers, and what fusion adds."""

import os
import sys
from collections.abc import Iterator

import asrlm
from benchmarks.harness import DATA, PEERS, RUNS, WORK, Row, run

SPEECH = DATA / "librispeech/speech/dev_other"
EVERY = int(os.environ.get("ASRLM_BENCHMARK_EVERY", "10"))  # of the recordings
GREEDY, FUSION = 1.1, 1.3


def _rows(name: str) -> Iterator[Row]:
    """CPU times from sound files to text, with the network and the 4-gram of books-1 loaded."""
    model = WORK / "books-1.asrlm"
    if not model.exists():
        asrlm.train_ngram(DATA / "librispeech/text/books-1.txt.gz", order=4).save(model)
    files = sorted((SPEECH / "audio").iterdir())[::EVERY]
    sides = run([sys.executable, PEERS / "speech_decoding.py", name, model, RUNS, *files]).json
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


JOBS = [ctc, transducer, whisper]

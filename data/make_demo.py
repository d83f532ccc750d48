"""Make the files of asrlm/demo: a grammar, text drawn from it, and that text recognised.

See README.md in this folder for what to install and what each step does.
"""

import gzip
import json
import math
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from make_lattices import SAMPLE_RATE, hear, lattice_of, new_decoder
from piper import PiperConfig, PiperVoice
from scipy.signal import resample_poly

from asrlm.core.models.grammar import Grammar, Rule, Symbol
from asrlm.formats.grammars.nltk_grammar import format_nltk_grammar
from asrlm.models.grammar.sampling import generate

OUTLINE = Path(__file__).with_name("calls.txt")
DEMO = Path(__file__).parent.parent / "asrlm" / "demo"

TRAINING_SEED, SPEECH_SEED = 1, 2
TRAINING_SENTENCES = 22_500
SPOKEN_SENTENCES = 400  # in each of dev and test
VOICES = ("ljspeech", "john")
SIGNAL_TO_NOISE_DB = (20, 35)
HYPOTHESES = 20
PATHS_SEARCHED = 5000  # many paths differ only in their times and pronunciations
LATTICES, MAX_LINKS = 20, 2000


class Recognition(NamedTuple):
    hypotheses: list[tuple[str, float]]
    lattice: str


def zipf_probabilities(count: int) -> list[float]:
    """Proportional to 1/rank, in millionths that sum to exactly 1."""
    weights = 1 / np.arange(1, count + 1)
    millionths = np.round(1e6 * weights / weights.sum())
    millionths[0] += 1e6 - millionths.sum()
    return [float(share / 1e6) for share in millionths]


def read_outline() -> Grammar:
    text = re.sub(r"(?m)^#.*", "", OUTLINE.read_text(encoding="utf-8")).replace("\n  ", " ")
    rules = []
    for name, kind, body in re.findall(r"(?m)^(\w+) ([=:]) (.*)", text):
        phrases = body.split("|") if kind == "=" else [p.replace("_", " ") for p in body.split()]
        for phrase, probability in zip(phrases, zipf_probabilities(len(phrases)), strict=True):
            right = tuple(Symbol(part, is_word=not part.isupper()) for part in phrase.split())
            rules.append(Rule((Symbol(name),), right, probability))
    return Grammar(rules[0].head, tuple(rules), is_probabilistic=True)


def new_sentences(grammar: Grammar, training: list[str]) -> Iterator[str]:
    seen = set(training)
    for sentence in map(" ".join, generate(grammar, seed=SPEECH_SEED)):
        if sentence not in seen:
            seen.add(sentence)
            yield sentence


@cache
def load_voice(name: str) -> PiperVoice:
    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", f) for f in (file, f"{file}.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the work is shared out by process
    return PiperVoice(
        session=onnxruntime.InferenceSession(model, options),
        config=PiperConfig.from_dict(json.loads(Path(config).read_text(encoding="utf-8"))),
    )


load_decoder = cache(new_decoder)


def speak(number: int, sentence: str) -> bytes:
    """16-bit speech in white noise, with a fifth of a second of the noise at each end."""
    voice = load_voice(VOICES[number % len(VOICES)])
    speech = np.concatenate([part.audio_float_array for part in voice.synthesize(f"{sentence}.")])
    speech = resample_poly(speech, SAMPLE_RATE, voice.config.sample_rate)
    generator = np.random.default_rng([SPEECH_SEED, number])
    noise_level = speech.std() * 10 ** (-generator.uniform(*SIGNAL_TO_NOISE_DB) / 20)
    speech = np.pad(speech, SAMPLE_RATE // 5)
    noisy = speech + generator.normal(scale=noise_level, size=len(speech))
    return (noisy * 2**14).astype("<i2").tobytes()


def recognise(number: int, sentence: str) -> Recognition:
    decoder = load_decoder()
    hear(decoder, speak(number, sentence))
    scores: dict[str, float] = {}
    for path in islice(decoder.nbest(), PATHS_SEARCHED):
        if path is not None:
            # Python gets 1.0001 ** s for the search's integer s, which lacks its 10 lowest bits.
            score = round(1024 * math.log(path.score), 2)
            scores[path.hypstr] = max(score, scores.get(path.hypstr, -math.inf))
    hypotheses = sorted(scores.items(), key=lambda item: -item[1])[:HYPOTHESES]
    return Recognition(hypotheses, lattice_of(decoder))


def write(name: str, lines: Iterable[str]) -> None:
    content = "".join(f"{line}\n" for line in lines).encode()
    (DEMO / name).write_bytes(gzip.compress(content, mtime=0) if name.endswith(".gz") else content)


def write_lists(name: str, references: dict[str, str], results: dict[str, Recognition]) -> None:
    write(f"{name}-reference.txt", (f"{call} {text}" for call, text in references.items()))
    write(
        f"{name}.jsonl.gz",
        (
            json.dumps({"utterance": call, "text": text, "scores": {"acoustic": score}})
            for call in references
            for text, score in results[call].hypotheses
        ),
    )


def write_lattices(references: dict[str, str], results: dict[str, Recognition]) -> None:
    small = [call for call in references if results[call].lattice.count("\nJ=") <= MAX_LINKS]
    (DEMO / "lattices").mkdir(exist_ok=True)
    for old in DEMO.glob("lattices/*.slf.gz"):
        old.unlink()
    for call in small[:LATTICES]:
        write(f"lattices/{call}.slf.gz", results[call].lattice.splitlines())
    write("lattices-reference.txt", (f"{call} {references[call]}" for call in small[:LATTICES]))


def main() -> None:
    grammar = read_outline()
    if unknown := [word for word in grammar.words if not load_decoder().lookup_word(word)]:
        raise SystemExit(f"PocketSphinx's dictionary lacks: {' '.join(unknown)}")
    heading = "# Calls to a help desk and travel line. Made by data/make_demo.py."
    write("grammar.pcfg", [heading, *format_nltk_grammar(grammar)])
    training = [*map(" ".join, islice(generate(grammar, seed=TRAINING_SEED), TRAINING_SENTENCES))]
    write("train.txt.gz", training)

    spoken = list(islice(new_sentences(grammar, training), 2 * SPOKEN_SENTENCES))
    calls = [f"call{number:04}" for number in range(1, len(spoken) + 1)]
    results = {}
    with ProcessPoolExecutor() as pool:
        for call, result in zip(
            calls, pool.map(recognise, range(len(spoken)), spoken), strict=True
        ):
            results[call] = result
            print(call, result.hypotheses[0][0], flush=True)
    references = list(zip(calls, spoken, strict=True))
    dev, test = dict(references[:SPOKEN_SENTENCES]), dict(references[SPOKEN_SENTENCES:])
    write_lists("dev", dev, results)
    write_lists("test", test, results)
    write_lattices(test, results)


if __name__ == "__main__":
    main()

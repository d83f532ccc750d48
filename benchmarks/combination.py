"""Combining six recognisers, beside NIST's `rover`; and how well each search's confidences hold."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

import asrlm
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.combination.network import EMPTY
from asrlm.search.combination.space import CombinationSpace
from benchmarks.harness import ASRLM, DATA, WORK, Row, race, run
from benchmarks.ngram import books_model

CALLS, LIBRISPEECH = DATA / "earnings", DATA / "librispeech"
SYSTEMS = ["rev-kaldi", "rev-espnet", "microsoft", "speechmatics", "google", "amazon"]  # by dev WER
PIECE = 50  # slots at least


def rover_commands() -> Iterator[str]:
    """`rover` neither normalises nor aligns an hour at once. So it gets the normalised words, cut
    where all the systems agree, and that work is not timed. Its memory grows by a gigabyte a call,
    so each call has a process."""
    systems = [asrlm.read_transcripts(CALLS / "test" / name) for name in SYSTEMS]
    space = CombinationSpace(systems, SourceOptions(normalise="whisper"))
    words, offsets = space.network
    agreed = (words == words[:, :1]).all(axis=1)
    for call, (first, last) in zip(space.utterances, pairwise(offsets), strict=True):
        cuts, command = [first], ["sctk", "rover"]
        for slot in first + 1 + np.flatnonzero(agreed[first : last - 1] & agreed[first + 1 : last]):
            cuts += [slot] * int(slot - cuts[-1] >= PIECE)
        for name, column in zip(SYSTEMS, space.votes.values(), strict=True):
            pieces = (words[start:stop, column] for start, stop in pairwise([*cuts, last]))
            texts = ([space.words[word] for word in piece[piece != EMPTY]] for piece in pieces)
            (path := WORK / f"{call}.{name}.ctm").write_text("".join(ctm_lines(texts)))
            command += ["-h", str(path), "ctm"]
        voting = ["-m", "meth1", "-a", "1", "-c", "0", "-f", "0"]  # by frequency alone
        yield shlex.join([*command, *voting, "-o", str(WORK / f"{call}.rover.ctm")])


def ctm_lines(pieces: Iterable[list[str]]) -> Iterator[str]:
    """The times are made up, with no pause at which `rover` would cut."""
    for number, words in enumerate(pieces):
        step = 5 / len(words)
        for at, word in enumerate(words):
            yield f"piece{number:04} A {at * step:.3f} {step:.3f} {word} 1.0\n"


def rover_wer() -> float:
    """Its words are normalised already, and must not be so twice."""
    said = asrlm.read_transcripts(CALLS / "test/reference")
    lines = {call: (WORK / f"{call}.rover.ctm").read_text().splitlines() for call in said}
    heard = {call: [line.split()[4] for line in own] for call, own in lines.items()}
    units = ScoringSettings(normalise="whisper").units(said.texts)
    return asrlm.wer(replace(said, texts=units), heard).wer


def earnings_calls() -> Iterator[Row]:
    """Our time includes reading, normalising, tuning on dev and scoring."""
    text, model = WORK / "prose.txt", WORK / "prose.asrlm"
    run([*ASRLM, "prepare", CALLS / "prose.txt.gz", "-o", text])
    run([*ASRLM, "train", text, "--order", 3, "-o", model])
    combine = [*ASRLM, "combine", *(CALLS / "test" / name for name in SYSTEMS), "--lm", model]
    combine += [part for name in SYSTEMS for part in ("--dev", CALLS / "dev" / name)]
    combine += ["--dev-ref", CALLS / "dev/reference", "--ref", CALLS / "test/reference"]
    ours, theirs = race(
        [*combine, "--normalise", "whisper", "--json"], ["sh", "-c", " && ".join(rover_commands())]
    )
    wer, equal, oracle = (ours.json[key] for key in ("wer", "first_pass_wer", "oracle_wer"))
    result = f"WER {wer:.2%} against {rover_wer():.2%}; equal votes {equal:.2%}, "
    met = wer <= 0.089 and ours.wall < 120 and ours.megabytes < 2000
    job, goal = "combine six systems on 11 earnings calls", "at most 8.9%, 2 minutes and 2 GB"
    yield Row(job, ours, "rover", theirs, f"{result}oracle {oracle:.2%}", goal, met)


def confidences() -> Iterator[Row]:
    """With the 4-gram of books-1 and tuned weights: calibrated, and with the fixed values."""
    labels = ["--labels", LIBRISPEECH / "emissions/vocab.json", "--frame-shift", 0.02]
    for dev, test, file, options in [
        ("emissions/tune", "emissions/eval", "emissions.npz", labels),
        ("lattices/tune", "lattices/eval", "", []),
        ("nbest/dev_clean", "nbest/test_clean", "", []),
        ("nbest/dev_other", "nbest/test_other", "", []),
    ]:
        given, path, ctm = (
            [*options, "--lm", books_model()],
            WORK / "weights.json",
            WORK / "out.ctm",
        )
        reference = LIBRISPEECH / dev / "reference.txt"
        run([*ASRLM, "tune", LIBRISPEECH / dev / file, "--ref", reference, *given, "-o", path])
        tuned = asrlm.read_weights(path)
        for name, weights in ("calibrated", tuned), ("fixed", replace(tuned, calibration={})):
            asrlm.write_weights(path, weights)
            rescore = [*ASRLM, "rescore", LIBRISPEECH / test / file, *given, "--weights", path]
            timing = run([*rescore, "-o", ctm])
            found = asrlm.wer(LIBRISPEECH / test / "reference.txt", ctm).confidence
            met = found.nce >= 0.33 and found.ece <= 0.012 if file and weights is tuned else None
            goal = "" if met is None else "NCE at least 0.33, error at most 0.012"
            yield Row(f"{name} confidences on {test}", timing, "", "", str(found), goal, met)


JOBS = [earnings_calls, confidences]

"""Exact rescoring of PocketSphinx's lattices with the 4-gram of books-1, beside Kaldi.

Each side runs on one thread, with the model in its own binary form.
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median

import asrlm
from asrlm.formats.models.arpa.writer import write_arpa
from benchmarks.harness import (
    ASRLM,
    DATA,
    PEERS,
    WORK,
    Row,
    Timing,
    check_same,
    race,
    run,
    take_turns,
)
from benchmarks.kaldi import kaldi
from benchmarks.ngram import text, train

HALF = DATA / "librispeech/lattices/tune"
LM_WEIGHT = 8  # that of best-scores.txt
STRIDE = 10  # Kaldi takes seconds a lattice, so it gets every tenth in order of name
SECONDS, MEGABYTES, SPEED_UP = 15, 1000, 10
TUNED_WER = 0.258


def model() -> Path:
    path = WORK / "books-1.asrlm"
    if not path.exists():
        run(train(text("books-1"), path))
    return path


def kaldi_model() -> Path:
    """The same model. Kaldi wants numbers for words, from 1: `<unk>`, `<s>`, `</s>`, and so on."""
    path, arpa = WORK / "books-1.carpa", WORK / "numbered.arpa"
    if not path.exists():
        data = asrlm.load_model(model()).data
        write_arpa(arpa, data._replace(vocabulary=range(1, len(data.vocabulary) + 1)))
        markers = ["--unk-symbol=1", "--bos-symbol=2", "--eos-symbol=3"]
        run([kaldi("arpa-to-const-arpa"), *markers, arpa, path.with_suffix(".part")])
        path.with_suffix(".part").rename(path)
        arpa.unlink()
    return path


def word_table(files: list[Path]) -> Path:
    """The model's words, then those of the lattices that it lacks."""
    known = [word.lower() for word in asrlm.load_model(model()).vocabulary]
    spoken = [word for one in asrlm.read_hypotheses(files).lattices for word in one.words[1:]]
    path, table = WORK / "words.txt", dict.fromkeys(["<eps>", *known, *spoken])
    path.write_text("".join(f"{word} {number}\n" for number, word in enumerate(table)))
    return path


def binary_archive(name: str, files: list[Path], words: Path) -> Path:
    as_text, archive = WORK / f"{name}.txt.ark", WORK / f"{name}.ark"
    run([*ASRLM, "convert", *files, "--words", words, "-o", as_text])
    run([kaldi("lattice-copy"), f"ark:{as_text}", f"ark:{archive}"])
    return archive


def numbers(path: Path) -> dict[str, float]:
    return {utterance: float(value) for utterance, value in asrlm.read_transcripts(path).items()}


def kaldi_totals(rescored: Path) -> dict[str, float]:
    best, graph, acoustic = (WORK / name for name in ("best.ark", "lm_cost", "ac_cost"))
    run([kaldi("lattice-1best"), f"--lm-scale={LM_WEIGHT}", f"ark:{rescored}", f"ark:{best}"])
    run([kaldi("nbest-to-linear"), f"ark:{best}", "", "", f"ark,t:{graph}", f"ark,t:{acoustic}"])
    costs = numbers(acoustic)
    return {key: -(costs[key] + LM_WEIGHT * cost) for key, cost in numbers(graph).items()}


def check_same_totals(ours: Timing, theirs: Mapping[str, float]) -> None:
    """Totals, since two unknown words that sound alike tie, and either may be chosen."""
    best = ours.json["best"]
    check_same("the utterances", sorted(best), sorted(theirs))
    for utterance, total in theirs.items():
        check_same(f"the total of {utterance}", best[utterance]["score"], total, 0.01 / abs(total))


def one_half() -> Iterator[Row]:
    """The whole command, with the model's loading and its memory."""
    weighted = ["--lm", model(), "--lm-weight", LM_WEIGHT]
    [ours] = race([*ASRLM, "rescore", HALF, *weighted, "--jobs", 1, "--json"])
    check_same_totals(ours, numbers(HALF / "best-scores.txt"))
    yield Row(
        "Read and exactly rescore 240 lattices (2M links)",
        ours,
        "",
        "",
        f"CPU {ours.cpu:.1f} s, {ours.megabytes:,.0f} MB",
        f"at most {SECONDS} s of CPU and {MEGABYTES:,} MB",
        ours.cpu <= SECONDS and ours.megabytes <= MEGABYTES,
    )


def beside_kaldi() -> Iterator[Row]:
    """Both read one binary archive. We go on to the best paths; Kaldi determinises the rescored
    lattices and writes them, and its search for the best paths is not timed.

    On so few lattices, starting and loading the model would count for much. The goal is judged
    without them: each side's time for one tiny lattice is left out.
    """
    files = sorted((HALF / "slf").glob("*.slf.gz"))
    chosen, smallest = files[::STRIDE], min(files, key=lambda file: file.stat().st_size)
    words, rescored = word_table(sorted({*chosen, smallest})), WORK / "rescored.ark"
    subset = binary_archive("subset", chosen, words)
    tiny = binary_archive("tiny", [smallest], words)
    program = kaldi("lattice-lmrescore-const-arpa")
    ours = [sys.executable, PEERS / "asrlm_lattices.py", subset, words, model(), LM_WEIGHT, tiny]
    commands = [
        ours,
        [program, f"ark:{tiny}", kaldi_model(), f"ark:{rescored}"],
        [program, f"ark:{subset}", kaldi_model(), f"ark:{rescored}"],
    ]
    run(ours)  # compiles the kernels
    rounds = take_turns(*commands)
    check_same_totals(rounds[0][0], kaldi_totals(rescored))
    our_all, their_start, their_all = (median(one[n].cpu for one in rounds) for n in range(3))
    our_work = median(one[0].json["seconds"] for one in rounds)
    their_work = their_all - their_start
    yield Row(
        f"... every {STRIDE}th of them ({len(chosen)} lattices), once the model is loaded",
        f"CPU {our_work:.2f} s; {our_all:.2f} s with start-up",
        f"Kaldi's {program.name}",
        f"CPU {their_work:.2f} s; {their_all:.2f} s with start-up",
        f"{their_work / our_work:.1f}x faster; {their_all / our_all:.1f}x with start-up",
        f"at least {SPEED_UP}x",
        their_work >= SPEED_UP * our_work,
    )


def tuned() -> Iterator[Row]:
    """Tuned on one half, and measured on the other."""
    other, weights = HALF.with_name("eval"), WORK / "lattice-weights.json"
    tuning = run(
        [*ASRLM, "tune", HALF, "--ref", HALF / "reference.txt", "--lm", model(), "-o", weights]
    )
    rescore = [*ASRLM, "rescore", other, "--ref", other / "reference.txt", "--lm", model()]
    best_path, least_risk = (
        run([*rescore, "--weights", weights, "--json", *flags]).json["wer"]
        for flags in ([], ["--mbr"])
    )
    yield Row(
        "Tune on 240 lattices, and rescore 240 others",
        tuning,
        "",
        "",
        f"WER {best_path:.2%}; {least_risk:.2%} with --mbr",
        f"at most {TUNED_WER:.1%}, and less with --mbr",
        least_risk < best_path <= TUNED_WER,
    )


JOBS = [one_half, beside_kaldi, tuned]

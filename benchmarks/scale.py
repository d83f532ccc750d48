"""Bounded memory, beside lmplz; a text ten times our largest; a cluster; a million utterances."""

import filecmp
import json
import random
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np

import asrlm
from asrlm.models.ngram.smoothing import SMOOTHERS
from asrlm.models.ngram.training import Trainer, TrainingData
from benchmarks.harness import (
    ASRLM,
    DATA,
    WORK,
    Command,
    Row,
    Timing,
    at_most,
    check_same,
    race,
    run,
)
from benchmarks.ngram import OURS, check_same_model, text, train, train_lmplz

BOOKS = [f"books-{number}" for number in range(1, 5)]
SAMPLED_WORDS = 400_000_000


def within(job: str, megabytes: float, limit: float) -> Row:
    return Row(job, "", "", "", f"{megabytes:,.0f} MB", f"at most {limit:,} MB", megabytes <= limit)


def bounded() -> Iterator[Row]:
    limit = ["--memory", "500M", "--temp", WORK]
    ours, theirs = race([*train(text(*BOOKS), OURS), *limit], train_lmplz(text(*BOOKS), "500M"))
    check_same_model()
    yield at_most("40M words to ARPA, --memory 500M", ours, "lmplz -S 500M", theirs, 1)
    yield within("... its own memory", ours.own_megabytes, 500)


def every_smoother() -> Iterator[Row]:
    trainer, peaks = Trainer(TrainingData(train=text(*BOOKS)), 4), []
    free, limited = WORK / "free.asrlm", WORK / "limited.asrlm"
    for name in SMOOTHERS:
        options = ["--smoothing", name, "--memory", "500M", "--temp", WORK]
        peaks.append(run([*train(text(*BOOKS), limited), *options]).own_megabytes)
        trainer.train(name, 4).save(free)
        check_same(f"the bytes of {name}", filecmp.cmp(free, limited, shallow=False), True)
    yield within("Each smoother under --memory 500M; same bytes as in memory", max(peaks), 500)


def sampled_text() -> Path:
    """Sentences drawn from the maximum-likelihood bigram of the books, very many side by side."""
    path = WORK / "sampled.txt"
    if path.exists():
        return path
    model = asrlm.train_ngram(text(*BOOKS), smoothing="mle", order=2)
    trie, bigrams = model.tables.trie, model.tables.trie.level(2)
    mass = np.cumsum(np.exp(model.tables.log_probabilities[bigrams], dtype=np.float64))
    bounds = np.append(0, mass)[trie.children - bigrams.start]
    start, end = model.vocabulary.index("<s>"), model.vocabulary.index("</s>")
    spelling = np.array([f"{word} " for word in model.vocabulary], object)
    spelling[end] = "\n"
    rng, words = np.random.default_rng(0), 0
    with path.with_suffix(".part").open("w") as file:
        while words < SAMPLED_WORDS:
            chains, last = np.empty((500, 20_000), np.int32), np.full(20_000, start)
            for step in chains:
                targets = rng.uniform(bounds[last], bounds[last + 1])
                order = np.argsort(targets)  # sorted searches stay in the cache
                step[order] = trie.words[bigrams][
                    np.searchsorted(mass, targets[order]).clip(max=len(mass) - 1)
                ]
                last = np.where(step == end, start, step)
            chains[-1] = end
            file.write("".join(spelling[chains.T.ravel()].tolist()))
            words += int(np.count_nonzero(chains != end))
    return path.with_suffix(".part").rename(path)


def run_watching_disk(command: Command) -> tuple[Timing, float]:
    """With the most gigabytes that it took. Temporary files have no names, so all use counts."""
    before = most = shutil.disk_usage(WORK).used
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run, command)
        while wait([running], timeout=0.2).not_done:
            most = max(most, shutil.disk_usage(WORK).used)
    return running.result(), (most - before) / 1e9


def large() -> Iterator[Row]:
    model, options = WORK / "large.asrlm", ["--memory", "4G", "--temp", WORK, "--json"]
    small = run([*train(text(*BOOKS), model), *options])
    model.unlink()
    big, gigabytes = run_watching_disk([*train(sampled_text(), model), *options])
    model.unlink()
    ratio, ngrams = big.wall / small.wall / 10, sum(big.json["ngrams"])
    job = f"400M sampled words to {ngrams:,} n-grams, --memory 4G, one run"
    yield Row(
        job, big, "itself on 40M", small, f"{ratio:.2f}x a word", "at most 1.5x", ratio <= 1.5
    )
    yield within("... its own memory", big.own_megabytes, 4000)
    yield Row("... its disk, with the model", f"{gigabytes:.1f} GB")


def cluster() -> Iterator[Row]:
    timings = []
    for number, options in enumerate([["--jobs", 1], [], ["--scheduler", "local", "--jobs", 2]]):
        out = WORK / f"smoothing-{number}"
        shutil.rmtree(out, ignore_errors=True)
        recipe = ["run", "librispeech/smoothing", "--data", DATA, "--out", out, "--json"]
        timings.append(run([*ASRLM, *recipe, *options]))
        check_same("the results", timings[-1].json, timings[0].json)
    for peer, timing in zip(("one thread", "two threads"), timings, strict=False):
        speed_up = f"{timing.wall / timings[2].wall:.2f}x as fast"
        job = "The smoothing recipe on two Dask workers, one run"
        yield Row(job, f"{timings[2].wall:.2f} s", peer, timing, speed_up, "same results", True)


def million() -> Iterator[Row]:
    """Three hypotheses for each utterance, drawn from the training transcripts."""
    sentences, rng = text("train-clean-100").read_text().splitlines(), random.Random(0)
    model, lists, timings = WORK / "small.asrlm", WORK / "many.jsonl", []
    run(train(text("train-clean-100"), model))
    for utterances in (100_000, 1_000_000):
        with lists.open("w") as file:
            for number in range(3 * utterances):
                line = {"utterance": f"u{number // 3}", "text": rng.choice(sentences)}
                print(json.dumps(line | {"scores": {"acoustic": -rng.random()}}), file=file)
        timings.append(
            run(
                [*ASRLM, "rescore", lists, "--lm", model, "--lm-weight", 1, "-o", WORK / "best.txt"]
            )
        )
        with (WORK / "best.txt").open() as best:
            check_same("the number of transcripts", sum(1 for _ in best), utterances)
    few, many = timings
    growth = many.megabytes / few.megabytes
    job = "Rescore 1,000,000 utterances, one run"
    yield Row(
        job, many, "itself on 100,000", few, f"{growth:.2f}x the memory", "bounded", growth < 1.5
    )


JOBS = [bounded, every_smoother, large, cluster, million]

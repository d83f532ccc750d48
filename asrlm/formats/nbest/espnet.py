"""ESPnet2's decoding folder: `[logdir/][output.JOB/]Nbest_recog/` with `text` and `score`.

The score is a natural log, bare or as `tensor(-2.5)`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files.numbers import parse_score
from asrlm.formats.nbest.folders import REDO, Table, check_covered, find_file, read_table

RANK_FOLDER = re.compile(r"\d+best_recog")


def recognises(path: Path, head: str) -> bool:
    return bool(_jobs(path))


def files(path: Path, options: ReadOptions) -> list[Path]:
    return [file for ranks in _jobs(path).values() for pair in ranks for file in pair]


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    jobs_of_utterances: dict[str, Path] = {}
    for job, ranks in _jobs(path).items():
        above: tuple[Table, Path] | None = None
        lists: dict[str, list[Hypothesis]] = {}
        for text_file, score_file in ranks:
            texts, scores = read_table(text_file, options), read_table(score_file, options)
            check_covered(texts, text_file, scores, score_file)
            check_covered(scores, score_file, texts, text_file)
            if above is not None:
                check_covered(texts, text_file, *above)
            for utterance, (line, text) in texts.items():
                if (other := jobs_of_utterances.setdefault(utterance, job)) != job:
                    cause = f"{quote(utterance)} is also in {other}"
                    raise AsrlmError(cause, path=text_file, line=line, remedy=REDO)
                line, score = scores[utterance]
                column = {ACOUSTIC: parse_score(score, score_file, line)}
                lists.setdefault(utterance, []).append(Hypothesis(utterance, text, column))
            above = texts, text_file
        yield from chain.from_iterable(lists.values())


def _jobs(path: Path) -> dict[Path, list[tuple[Path, Path]]]:
    """Each job's folder, in order of number, with the texts and the scores of each rank."""
    for pattern in ("logdir/output.*/*best_recog", "output.*/*best_recog", "*best_recog"):
        depths = Counter(f.parent for f in path.glob(pattern) if RANK_FOLDER.fullmatch(f.name))
        if depths.total():
            jobs = path.glob(pattern.rpartition("/")[0]) if "/" in pattern else [path]
            in_order = sorted(filter(Path.is_dir, jobs), key=lambda job: (len(job.name), job))
            return {job: _ranks(job, max(depths[job], 1)) for job in in_order}
    return {}


def _ranks(job: Path, depth: int) -> list[tuple[Path, Path]]:
    """A missing rank, as of a job that crashed, is listed too, so that reading it fails."""
    folders = (job / f"{rank}best_recog" for rank in range(1, depth + 1))
    return [(find_file(folder, "text"), find_file(folder, "score")) for folder in folders]

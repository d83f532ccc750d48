"""ESPnet2's decoding folder: `[logdir/][output.JOB/]Nbest_recog/` with `text` and `score`.

The score is a natural log, bare or as `tensor(-2.5)`.
"""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.nbest import ACOUSTIC, Hypothesis
from asrlm.formats.nbest.folders import REDO, Table, check_covered, read_table
from asrlm.formats.numbers import parse_score
from asrlm.formats.options import ReadOptions

RANK_FOLDER = re.compile(r"(\d+)best_recog")


def recognises(path: Path, head: str) -> bool:
    return bool(_jobs(path))


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    jobs_of_utterances: dict[str, Path] = {}
    for job, folders in _jobs(path).items():
        above: Table | None = None
        lists: dict[str, list[Hypothesis]] = {}
        for rank in range(1, max(folders) + 1):
            folder = folders.get(rank, job / f"{rank}best_recog")
            text_file, score_file = folder / "text", folder / "score"
            texts, scores = read_table(text_file, options), read_table(score_file, options)
            check_covered(texts, text_file, scores, score_file)
            check_covered(scores, score_file, texts, text_file)
            if above is not None:
                check_covered(texts, text_file, above, folders[rank - 1] / "text")
            for utterance, (line, text) in texts.items():
                if (other := jobs_of_utterances.setdefault(utterance, job)) != job:
                    cause = f"{quote(utterance)} is also in {other}"
                    raise AsrlmError(cause, path=text_file, line=line, remedy=REDO)
                line, score = scores[utterance]
                column = {ACOUSTIC: parse_score(score, score_file, line)}
                lists.setdefault(utterance, []).append(Hypothesis(utterance, text, column))
            above = texts
        yield from chain.from_iterable(lists.values())


def _jobs(path: Path) -> dict[Path, dict[int, Path]]:
    """Each job's folder, in order of number, with its folder for each rank."""
    for pattern in ("logdir/output.*/*best_recog", "output.*/*best_recog", "*best_recog"):
        jobs: dict[Path, dict[int, Path]] = {}
        for folder in sorted(path.glob(pattern), key=lambda f: (len(f.parent.name), f)):
            if match := RANK_FOLDER.fullmatch(folder.name):
                jobs.setdefault(folder.parent, {})[int(match[1])] = folder
        if jobs:
            return jobs
    return {}

"""CSV or TSV with a header, such as `utterance,text,acoustic,old_lm`. Logs are natural."""

import re
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

from asrlm.core.errors import AsrlmError, list_some, quote
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM, Hypothesis
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.nbest.folders import head_if_text
from asrlm.formats.text.spreadsheets import OUTPUT_NAMES, Sheet, has_header, read_sheet

RANK = "rank"
NAMES = {
    ACOUSTIC: (
        *(ACOUSTIC, "acoustic_score", "am_score", "am", "acoustic_cost", "ac_cost", "am_cost"),
        *("asr_score", "score", "logprob", "log_prob", "cost"),
    ),
    OLD_LM: (OLD_LM, "lm_score", "lm", "lm_cost", "graph_cost"),
}
# Tuning would read the answers from such a column, also if its values are negated.
FROM_REFERENCES = re.compile(r"(?<![a-z])([wcp]er|edits?|ref)(?![a-z])|err|oracle|reward|distance")


def recognises(path: Path, head: str) -> bool:
    return not path.is_dir() and not head.startswith(("{", "[")) and has_header(head)


def lacks_scores(path: Path, encoding: str) -> bool:
    """Whether it is a table of transcripts, and not of hypotheses."""
    is_table = recognises(path, head_if_text(path, encoding))
    return is_table and not read_sheet(path, encoding).find(NAMES[ACOUSTIC])


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    sheet = read_sheet(path, options.encoding)
    sources, text_column = _score_columns(sheet), sheet.text_column(OUTPUT_NAMES)
    used = {sheet.id_column, text_column, RANK, *sources.values()}
    if unused := [name for name in sheet.columns if name not in used]:
        note(f"{path}: columns not read: {list_some(unused)}; a score's name ends in _score")
    scores = {column: sheet.numbers(name, _sign(name)) for column, name in sources.items()}
    rows = zip(sheet.utterances(), sheet.columns[text_column], sheet.lines, strict=True)
    hypotheses = [
        Hypothesis(utterance, text, {name: values[row] for name, values in scores.items()}, line)
        for row, (utterance, text, line) in enumerate(rows)
    ]
    # Without ranks the rows keep their places, which are what shows two runs in one file.
    yield from _by_rank(hypotheses, sheet) if RANK in sheet.columns else hypotheses


def _by_rank(hypotheses: list[Hypothesis], sheet: Sheet) -> Iterator[Hypothesis]:
    lists: dict[str, list[tuple[float, Hypothesis]]] = {}
    for rank, hypothesis in zip(sheet.numbers(RANK), hypotheses, strict=True):
        lists.setdefault(hypothesis.utterance, []).append((rank, hypothesis))
    for utterance, ranked in lists.items():
        ranked.sort(key=itemgetter(0))
        for (rank, one), (next_rank, other) in pairwise(ranked):
            if rank == next_rank and one.scores != other.scores:  # a tie may share a rank
                cause = f"{quote(utterance)} has rank {rank:g} twice, as when two runs are joined"
                remedy = "Give each run a file of its own, or ids of its own."
                raise AsrlmError(cause, path=sheet.path, line=other.line, remedy=remedy)
        yield from (hypothesis for _, hypothesis in ranked)


def _score_columns(sheet: Sheet) -> dict[str, str]:
    """Our name -> the file's. Tuning weighs every column, so one that might hold error counts or
    anything else is not taken for a score."""
    sources = {column: name for column, names in NAMES.items() if (name := sheet.find(names))}
    if ACOUSTIC not in sources:
        cause = f"no score among the columns {list_some(sheet.columns)}"
        remedy = "Name the recogniser's column `acoustic`, or `cost` if lower is better."
        raise AsrlmError(cause, path=sheet.path, remedy=remedy)
    taken = {*sources.values(), *sources, sheet.id_column, sheet.text_column(OUTPUT_NAMES), RANK}
    return sources | {n: n for n in sheet.columns if n not in taken and _is_score(n, sheet)}


def _is_score(name: str, sheet: Sheet) -> bool:
    """Its name says so, or its cells are log probabilities: none above 0, and some below."""
    if name.endswith("_score"):
        return True
    if FROM_REFERENCES.search(name):
        return False
    try:
        values = sheet.numbers(name, _sign(name))
    except AsrlmError:
        return False
    return name.endswith("_cost") or (any(values) and max(values) <= 0)


def _sign(name: str) -> int:
    return -1 if name.endswith("cost") else 1

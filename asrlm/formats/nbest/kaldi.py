"""What Kaldi's `nbest-to-linear` writes: a folder with `text`, `ac_cost` and `lm_cost`.

Keys are `UTTERANCE-RANK`. Costs are natural logs, negated and unscaled; `lm_cost` is the whole
graph cost.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.nbest import ACOUSTIC, OLD_LM, Hypothesis
from asrlm.core.notes import note
from asrlm.formats.nbest.folders import check_covered, find_file, read_table
from asrlm.formats.numbers import parse_score
from asrlm.formats.options import ReadOptions

COSTS = {ACOUSTIC: "ac_cost", OLD_LM: "lm_cost"}
KEY = re.compile(r"(.+)-([0-9]{1,9})")


def recognises(path: Path, head: str) -> bool:
    return any(find_file(_folder(path), name).is_file() for name in COSTS.values())


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    folder = _folder(path)
    texts = read_table(folder / "text", options)
    costs = {column: read_table(folder / name, options) for column, name in COSTS.items()}
    for column, name in COSTS.items():
        check_covered(texts, folder / "text", costs[column], folder / name)
        check_covered(costs[column], folder / name, texts, folder / "text")
    words = [text for _, text in texts.values() if text]
    if words and all("".join(text.split()).isdecimal() for text in words):
        note(f"{folder / 'text'}: the words are numbers; spell ids out with utils/int2sym.pl")

    lists: dict[str, list[tuple[int, str]]] = {}
    for key, (line, _) in texts.items():
        if not (match := KEY.fullmatch(key)):
            remedy = "Keys look like u1-2, as lattice-to-nbest writes them."
            cause = f"the key {quote(key)} does not end in a rank"
            raise AsrlmError(cause, path=folder / "text", line=line, remedy=remedy)
        lists.setdefault(match[1], []).append((int(match[2]), key))
    for utterance, ranked in lists.items():
        for _, key in sorted(ranked):
            scores = {
                column: parse_score(table[key][1], folder / COSTS[column], table[key][0], -1)
                for column, table in costs.items()
            }
            yield Hypothesis(utterance, texts[key][1], scores)


def _folder(path: Path) -> Path:
    """The path may also name one of the three files."""
    return path.parent if path.is_file() and path.stem in ("text", *COSTS.values()) else path

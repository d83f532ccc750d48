"""What Kaldi's `nbest-to-linear` writes: a folder with `text`, `ac_cost` and `lm_cost`.

Keys are `UTTERANCE-RANK`. Costs are natural logs, negated and unscaled; `lm_cost` is the whole
graph cost.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files.numbers import parse_score
from asrlm.formats.nbest.folders import Table, check_covered, find_file, read_table

COSTS = {ACOUSTIC: "ac_cost", OLD_LM: "lm_cost"}
KEY = re.compile(r"(.+)-([0-9]{1,9})")


def recognises(path: Path, head: str) -> bool:
    return any(find_file(_folder(path), name).is_file() for name in COSTS.values())


def files(path: Path, options: ReadOptions) -> list[Path]:
    return [find_file(_folder(path), name) for name in ("text", *COSTS.values())]


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    text_file, *cost_files = files(path, options)
    texts = read_table(text_file, options)
    costs = {file: read_table(file, options) for file in cost_files}
    for file, table in costs.items():
        check_covered(texts, text_file, table, file)
        check_covered(table, file, texts, text_file)
    if all(word.isdecimal() for _, text in texts.values() for word in text.split()):
        texts = _spelled(texts, text_file, options)

    lists: dict[str, list[tuple[int, str]]] = {}
    for key, (line, _) in texts.items():
        if not (match := KEY.fullmatch(key)):
            remedy = "Keys look like u1-2, as lattice-to-nbest writes them."
            cause = f"the key {quote(key)} does not end in a rank"
            raise AsrlmError(cause, path=text_file, line=line, remedy=remedy)
        lists.setdefault(match[1], []).append((int(match[2]), key))
    for utterance, ranked in lists.items():
        for _, key in sorted(ranked):
            scores = {
                column: parse_score(table[key][1], file, table[key][0], -1)
                for column, (file, table) in zip(COSTS, costs.items(), strict=True)
            }
            yield Hypothesis(utterance, texts[key][1], scores)


def _spelled(texts: Table, path: Path, options: ReadOptions) -> Table:
    """`nbest-to-linear` writes word ids."""
    from asrlm.core.hypotheses.lattice_draft import is_word
    from asrlm.formats.lattices.symbols import Symbols

    symbols, spelled = Symbols(options), {}
    for key, (line, text) in texts.items():
        words = symbols.spell(text.split(), key, path)
        spelled[key] = line, " ".join(filter(is_word, words))
    return spelled


def _folder(path: Path) -> Path:
    """The path may also name one of the three files."""
    return path.parent if path.is_file() and path.stem in ("text", *COSTS.values()) else path

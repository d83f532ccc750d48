"""Names in lattice files: word ids and their table (`words.txt`), and utterances."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import read_lines
from asrlm.formats.files.suffixes import id_of_file

LATTICE_SUFFIXES = (".slf", ".lat", ".htk", ".fst", ".ark")
NO_WORD = "<eps>"


def utterance_of(path: Path) -> str:
    return id_of_file(path, (*LATTICE_SUFFIXES, ".txt"))


def read_symbols(path: StrPath, encoding: str) -> dict[str, str]:
    """Id -> word, from lines like `fox 7`."""
    words: dict[str, str] = {}
    for number, line in read_lines(path, encoding=encoding):
        fields = line.split()
        if len(fields) != 2 or not fields[1].isdecimal():
            cause = f"{quote(line)} is not a word and its id"
        elif words.setdefault(fields[1], fields[0]) != fields[0]:
            cause = f"the id {fields[1]} already stands for {quote(words[fields[1]])}"
        else:
            continue
        remedy = "Give the words.txt of the decoding graph, with lines like `fox 7`."
        raise AsrlmError(cause, path=path, line=number, remedy=remedy)
    return words


class Symbols:
    """Spells out the labels of a set of lattices or lists, which are all ids or all words."""

    def __init__(self, options: ReadOptions) -> None:
        self._options, self._are_words = options, False

    @cached_property
    def _table(self) -> dict[str, str]:
        path = self._options.words
        return {**(read_symbols(path, self._options.encoding) if path else {}), "0": NO_WORD}

    def spell(self, labels: Sequence[str], utterance: str, path: StrPath) -> list[str]:
        table_path, ids = self._options.words, [label for label in labels if label.isdecimal()]
        if len(ids) < len(labels) and not (table_path and ids):
            self._are_words = True
        if self._are_words:
            return list(labels)
        unknown = [label for label in labels if label not in self._table]
        if not unknown:
            return [self._table[label] for label in labels]
        if table_path is None:
            cause = "has word ids in place of words"
            remedy = "Give the table that the decoder used, with --words words.txt."
        else:
            cause = f"has the word id {quote(unknown[0])}, which is not in {table_path}"
            remedy = "Give the words.txt of the decoding graph."
        raise AsrlmError(f"{quote(utterance)} {cause}", path=path, remedy=remedy)

"""Grammar files, in whichever notation they are."""

import re
import unicodedata
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.grammar import Grammar
from asrlm.formats.files import UTF8, format_suffix, read_head, read_text, write_lines
from asrlm.formats.grammars import jsgf
from asrlm.formats.grammars.nltk_grammar import format_nltk_grammar, parse_nltk_grammar

SUFFIXES = (".cfg", ".pcfg", *jsgf.SUFFIXES)

_JSGF_START = re.compile(rb"(\xef\xbb\xbf)?\s*#JSGF", re.IGNORECASE)
_NLTK_START = re.compile(
    rb"(\xef\xbb\xbf)?(\s*#.*\n)*+\s*(%start\s|[^\s'\"]+?[ \t]*(--?>|\xe2\x86\x92))"
)


def is_grammar(path: StrPath) -> bool:
    head = read_head(path)
    opens_so = _JSGF_START.match(head) or _NLTK_START.match(head)
    return format_suffix(path) in SUFFIXES or bool(opens_so)


def read_grammar(path: StrPath, *, encoding: str = UTF8) -> Grammar:
    head, named_jsgf = read_head(path), format_suffix(path) in jsgf.SUFFIXES
    if _JSGF_START.match(head) or (named_jsgf and not _NLTK_START.match(head)):
        return jsgf.read_jsgf(Path(path), encoding=encoding)
    text = unicodedata.normalize("NFC", read_text(path, encoding=encoding))
    return parse_nltk_grammar(text.split("\n"), Path(path))


def imported_files(path: StrPath, encoding: str) -> list[Path]:
    rules = read_grammar(path, encoding=encoding).rules
    return sorted({rule.path for rule in rules if rule.path} - {Path(path)})


def write_grammar(path: StrPath, grammar: Grammar) -> None:
    if format_suffix(path) in jsgf.SUFFIXES:
        remedy = "Name the file .cfg or .pcfg."
        raise AsrlmError("grammars are written in NLTK's notation only", path=path, remedy=remedy)
    write_lines(path, format_nltk_grammar(grammar))

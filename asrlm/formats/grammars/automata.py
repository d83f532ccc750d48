"""Writes an automaton as OpenFst text or as a Graphviz drawing."""

import math
from collections.abc import Iterator
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.automaton import Automaton
from asrlm.formats.files import format_suffix, write_lines
from asrlm.formats.files.targets import is_stream

GRAPHVIZ_SUFFIXES = (".dot", ".gv")
SUFFIXES = (".txt", ".fst", *GRAPHVIZ_SUFFIXES)
_EPSILON = "<eps>"


def automaton_files(path: StrPath) -> list[Path]:
    """OpenFst text has its symbol table beside it, in PATH.syms."""
    is_alone = format_suffix(path) in GRAPHVIZ_SUFFIXES or is_stream(path)
    return [Path(path)] if is_alone else [Path(path), Path(f"{path}.syms")]


def write_automaton(path: StrPath, automaton: Automaton) -> None:
    if format_suffix(path) in GRAPHVIZ_SUFFIXES:
        write_lines(path, _graphviz(automaton))
        return
    if _EPSILON in automaton.words:
        cause = f"the word {_EPSILON} is OpenFst's name for no word"
        raise AsrlmError(cause, path=path, remedy="Respell it in the grammar.")
    write_lines(path, _openfst(automaton))
    for table in automaton_files(path)[1:]:
        write_lines(table, (f"{word or _EPSILON}\t{n}" for n, word in enumerate(automaton.words)))


def _openfst(automaton: Automaton) -> Iterator[str]:
    """Five columns, which no reader can mistake: from, to, the word twice, and the cost -ln p."""
    for source, target, word, log in automaton.arcs():
        label = word or _EPSILON
        yield f"{source}\t{target}\t{label}\t{label}\t{0.0 - log:.10g}"
    yield str(automaton.final)


def _graphviz(automaton: Automaton) -> Iterator[str]:
    yield "digraph grammar {"
    yield "  rankdir=LR; node [shape=circle];"
    yield f"  0 [style=bold]; {automaton.final} [shape=doublecircle];"
    for source, target, word, log in automaton.arcs():
        label = (word or "ε") + (f" / {math.exp(log):.3g}" if log else "")
        yield f"  {source} -> {target} [label={graphviz_string(label)}];"
    yield "}"


def graphviz_string(text: str) -> str:
    """Quoted, so that a user's word stays text."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

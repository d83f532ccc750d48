"""Writes an automaton as OpenFst text or as a Graphviz drawing."""

import math
from collections.abc import Iterator
from pathlib import Path

from asrlm.core.automaton import Automaton
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files import format_suffix, write_lines

GRAPHVIZ_SUFFIXES = (".dot", ".gv")
_EPSILON = "<eps>"


def write_automaton(path: StrPath, automaton: Automaton) -> list[Path]:
    """Returns the files written: OpenFst text has its symbol table beside it, in PATH.syms."""
    if format_suffix(path) in GRAPHVIZ_SUFFIXES:
        write_lines(path, _graphviz(automaton))
        return [Path(path)]
    if _EPSILON in automaton.words:
        cause = f"the word {_EPSILON} is OpenFst's name for no word"
        raise AsrlmError(cause, path=path, remedy="Respell it in the grammar.")
    table = Path(f"{path}.syms")
    write_lines(path, _openfst(automaton))
    write_lines(table, (f"{word or _EPSILON}\t{n}" for n, word in enumerate(automaton.words)))
    return [Path(path), table]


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

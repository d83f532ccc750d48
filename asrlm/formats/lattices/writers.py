"""Writes lattices as SLF, a Kaldi text archive, Graphviz drawings or SRILM's word meshes."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote as percent_encode

import numpy as np

from asrlm.core.compute.arrays import Floats, slices
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.hypotheses.confusion_network import ConfusionNetwork
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.core.sentences.corpus import WordIds
from asrlm.formats.files import check_folder, write_lines
from asrlm.formats.grammars.automata import graphviz_string
from asrlm.formats.lattices.slf import COLUMNS
from asrlm.formats.lattices.slf_syntax import escape
from asrlm.formats.lattices.symbols import NO_WORD, read_symbols

DRAWN_LINKS = 2000
LINKS_PER_BLOCK = 1 << 14


class Weighed(NamedTuple):
    lattice: Lattice
    posteriors: Floats  # of its links


def write_slf(path: StrPath, weighed: Weighed) -> None:
    write_lines(path, _slf(*weighed))


def write_slf_folder(path: StrPath, lattices: Iterable[Weighed]) -> None:
    """An SLF file holds one lattice, so several make a folder, whole or not at all."""
    folder = Path(path)
    check_folder(folder)
    suffix = folder.name[folder.name.lower().rindex(".slf") :]
    partial = folder.with_name(f".partial-{secrets.token_hex(4)}")
    try:
        for weighed in lattices:
            name = percent_encode(weighed.lattice.utterance, safe="")
            write_slf(partial / f"{'_' * name.startswith('.')}{name}{suffix}", weighed)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    note(f"{folder} is a folder, with a file for each lattice")


def write_kaldi(path: StrPath, lattices: Iterable[Lattice], options: ReadOptions) -> None:
    """With the ids of `options.words`, or else with a table of its own in PATH.words.txt."""
    table = read_symbols(options.words, options.encoding) if options.words else None
    ids = {"": 0} | {word: int(n) for n, word in table.items()} if table else WordIds([""])
    write_lines(path, (line for lattice in lattices for line in _kaldi(lattice, ids)))
    if not table:
        write_lines(words_beside(path), (f"{word or NO_WORD} {n}" for word, n in ids.items()))
        note(f"the table of word ids, for --words, is {words_beside(path)}")


def words_beside(archive: StrPath) -> Path:
    return Path(f"{archive}.words.txt")


def write_graphviz(path: StrPath, lattices: Iterable[Weighed]) -> None:
    write_lines(path, (line for weighed in lattices for line in _graphviz(*weighed)))


def _links(lattice: Lattice, *values: Floats) -> Iterator[tuple[int, int, int, list[float]]]:
    """Each link's source, target, label and values."""
    for block in slices(0, lattice.links, LINKS_PER_BLOCK):
        sources, targets, labels = (
            array[block].tolist() for array in (lattice.sources, lattice.targets, lattice.labels)
        )
        rows = np.stack([column[block] for column in values], axis=1) + 0.0  # -0 becomes 0
        yield from zip(sources, targets, labels, rows.tolist(), strict=True)


def _slf(lattice: Lattice, posteriors: Floats) -> Iterator[str]:
    own, columns = lattice.own_weights, list(lattice.columns)
    scales = {name: own.column_weights.get(name, float(name == ACOUSTIC)) for name in columns}
    if is_unweighted := OLD_LM in columns and OLD_LM not in own.column_weights:
        del scales[OLD_LM]  # and there are no posteriors without it
    yield f"VERSION=1.0\nUTTERANCE={escape(lattice.utterance)}"
    yield " ".join(f"{COLUMNS[column][1]}={scale:.10g}" for column, scale in scales.items())
    yield f"wdpenalty={own.word_bonus:.10g}\nN={lattice.nodes} L={lattice.links}"
    for node in range(lattice.nodes):
        yield f"I={node}" + ("" if lattice.times is None else f" t={lattice.times[node]:.7g}")
    words = [escape(word) or "!NULL" for word in lattice.words]
    scores = "".join(f" {COLUMNS[column][0]}={{:.10g}}" for column in columns)
    scores += "" if is_unweighted else " p={:.6g}"
    links = _links(lattice, *lattice.columns.values(), posteriors)
    for link, (source, target, label, values) in enumerate(links):
        yield f"J={link} S={source} E={target} W={words[label]}{scores.format(*values)}"


def _kaldi(lattice: Lattice, ids: dict[str, int]) -> Iterator[str]:
    own = lattice.own_weights
    if own.word_bonus or set(own.column_weights.values()) - {1}:
        raise lattice.refusal(
            "has weights other than 1, for which a Kaldi archive has no place",
            "Write .slf, which keeps them. For Kaldi's unscaled costs, give --lm-weight 1 or "
            f"--column-weight {OLD_LM}=1, and no word bonus.",
        )
    try:
        labels = {label: ids[lattice.words[label]] for label in np.unique(lattice.labels).tolist()}
    except KeyError as error:
        cause = f"the word {quote(error.args[0])} has no id in the table"
        raise AsrlmError(cause, path=lattice.path, remedy="Add it, or leave out --words.") from None
    others = (scores for name, scores in lattice.columns.items() if name != ACOUSTIC)
    graph = sum(others, np.zeros(lattice.links))
    yield lattice.utterance
    for source, target, label, costs in _links(lattice, -graph, -lattice.columns[ACOUSTIC]):
        yield f"{source}\t{target}\t{labels[label]}\t{costs[0]:.10g},{costs[1]:.10g},"
    yield f"{lattice.nodes - 1}\t0,0,\n"


def _graphviz(lattice: Lattice, posteriors: Floats) -> Iterator[str]:
    """Each link has its word and posterior, and a width to match."""
    if lattice.links > DRAWN_LINKS:
        cause = f"has {lattice.links:,} links, and a drawing takes up to {DRAWN_LINKS:,}"
        raise lattice.refusal(cause, "Make it smaller with --prune, or pick one with --utterance.")
    yield f"digraph {graphviz_string(lattice.utterance)} {{"
    yield "  rankdir=LR; node [shape=circle];"
    yield f"  0 [style=bold]; {lattice.nodes - 1} [shape=doublecircle];"
    for node, time in enumerate(() if lattice.times is None else lattice.times):
        yield f'  {node} [label="{time:.2f}"];'
    for source, target, label, [posterior] in _links(lattice, posteriors):
        text = graphviz_string(f"{lattice.words[label] or 'ε'} / {posterior:.2f}")
        yield f"  {source} -> {target} [label={text}, penwidth={0.5 + 3 * posterior:.2f}];"
    yield "}"


def write_meshes(path: StrPath, networks: Iterable[ConfusionNetwork]) -> None:
    write_lines(path, (line for network in networks for line in _mesh(network)))


def _mesh(network: ConfusionNetwork) -> Iterator[str]:
    yield f"name {network.utterance}\nnumaligns {len(network.slots)}\nposterior 1"
    for number, slot in enumerate(network.slots):
        rivals = (f"{word.word or '*DELETE*'} {word.posterior:.6g}" for word in slot)
        yield f"align {number} {' '.join(rivals)}"

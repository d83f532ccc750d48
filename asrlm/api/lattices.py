"""Writes what lattices hold, under their own scores or rescored. The suffix names the format."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from asrlm.api.rescoring import Models, as_models, open_models
from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.confusion_network import ConfusionNetwork, TimedWord
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.weights import Weights
from asrlm.formats.files import format_suffix
from asrlm.formats.lattices import timed_words, writers
from asrlm.formats.nbest import jsonl
from asrlm.models.names import in_order_of
from asrlm.search.combiner import posterior_scale
from asrlm.search.first_pass import completed
from asrlm.search.lattices import consensus
from asrlm.search.lattices.conversion import list_of
from asrlm.search.lattices.paths import best_path, link_posteriors
from asrlm.search.lattices.space import LatticeSpace
from asrlm.search.lattices.terms import own_totals
from asrlm.search.space import LIST_SIZE, SearchSpace

Result = TypeVar("Result")


class Export(NamedTuple):
    lm: Models = ()
    weights: Weights | None = None  # None: each lattice's own
    prune: float | None = None
    mbr: bool = False
    utterance: str | None = None

    def check(self, suffix: str) -> None:
        (self.weights or Weights()).check_models(len(as_models(self.lm)))
        if self.prune is not None and not self.prune >= 0:
            raise AsrlmError(f"--prune is {self.prune}", remedy="It must be 0 or more.")
        if self.mbr and suffix != ".ctm":
            remedy = "Leave it out, or write transcripts with `asrlm rescore --mbr`."
            raise AsrlmError("--mbr is for .ctm output", remedy=remedy)


class Job(NamedTuple):
    space: LatticeSpace
    out: StrPath
    options: SourceOptions
    export: Export

    def map(self, function: Callable[[Lattice], Result]) -> Iterator[Result]:
        lm, weights, beam, _, utterance = self.export
        scored = self.space.with_models(
            in_order_of(weights, open_models(lm, self.options.encoding))
        )
        beam = np.inf if beam is None else beam
        return scored.rewritten(function, weights, beam=beam, utterance=utterance)


def export_lattices(
    space: SearchSpace, out: StrPath, options: SourceOptions, export: Export
) -> None:
    suffix = format_suffix(out)
    # A lattice file can leave the LM weight open, as its source did. All else needs a best path.
    only_copies = suffix in (".slf", ".ark") and export.prune is None
    if export.weights is not None:
        export = export._replace(weights=completed(space, export.weights))
    lattices = space.as_lattices(export.weights)
    if export.weights is None and not only_copies and not lattices.knows_first_pass:
        completed(space, None)  # which refuses input that states no weights
    EXPORTERS[suffix](Job(lattices, out, options, export))


def _scaled_totals(lattice: Lattice) -> Floats:
    return own_totals(lattice) * posterior_scale(lattice.own_weights)


def _weighed(lattice: Lattice) -> writers.Weighed:
    return writers.Weighed(lattice, link_posteriors(lattice, _scaled_totals(lattice)))


def _likely_part(lattice: Lattice) -> tuple[Lattice, Floats]:
    lattice = consensus.likely_part(lattice, _scaled_totals(lattice))
    totals = _scaled_totals(lattice)
    if np.isneginf(totals).any():
        cause = "has no possible path, and so no posteriors"
        raise lattice.refusal(cause, "Use a model that gives every word some probability.")
    return lattice, totals


def _write_slf(job: Job) -> None:
    if job.export.utterance is not None or len(job.space.lattices) == 1:
        [weighed] = job.map(_weighed)
        writers.write_slf(job.out, weighed)
    else:
        writers.write_slf_folder(Path(job.out), job.map(_weighed))


def _write_kaldi(job: Job) -> None:
    writers.write_kaldi(job.out, job.map(lambda lattice: lattice), job.options)


def _write_graphviz(job: Job) -> None:
    writers.write_graphviz(job.out, job.map(_weighed))


def _write_lists(job: Job) -> None:
    lists = job.map(lambda lattice: list_of(lattice, job.options.nbest or LIST_SIZE))
    jsonl.write(job.out, NBestLists.join(list(lists)))


def _write_meshes(job: Job) -> None:
    def network(lattice: Lattice) -> ConfusionNetwork:
        return consensus.confusion_network(*_likely_part(lattice))

    timed_words.write_meshes(job.out, job.map(network))


def _write_ctm(job: Job) -> None:
    def words(lattice: Lattice) -> tuple[str, Sequence[TimedWord]]:
        if lattice.times is None and lattice.has_word.any():
            cause = "has no times, which CTM needs"
            remedy = (
                "Give SLF with t=, or Kaldi's lattices with transition ids and --frame-shift: "
                "0.01, or 0.03 for chain models."
            )
            raise lattice.refusal(cause, remedy)
        lattice, totals = _likely_part(lattice)
        if job.export.mbr:
            return lattice.utterance, consensus.confusion_network(lattice, totals).consensus()
        return lattice.utterance, consensus.timed_words(best_path(lattice, totals), totals)

    timed_words.write_ctm(job.out, job.map(words))


EXPORTERS: dict[str, Callable[[Job], None]] = {
    ".jsonl": _write_lists,
    ".slf": _write_slf,
    ".ark": _write_kaldi,
    ".dot": _write_graphviz,
    ".gv": _write_graphviz,
    ".ctm": _write_ctm,
    ".mesh": _write_meshes,
}

"""From one file format to another. The output's suffix says what kind of thing is converted."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from asrlm.api.arguments import (
    Models,
    as_models,
    as_weights,
    open_models,
)
from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath, check_at_least
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.weights import Weights
from asrlm.formats.files import check_output, format_suffix
from asrlm.formats.lattices import writers
from asrlm.formats.nbest import jsonl
from asrlm.formats.plugins import with_plugins
from asrlm.formats.transcripts.writers import write_ctm
from asrlm.models.loading import load_model, model_files
from asrlm.models.names import in_order_of
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.models.ngram.pieces import PieceModel
from asrlm.search.confidence import POSTERIOR, Evidence
from asrlm.search.first_pass import completed
from asrlm.search.lattices import consensus
from asrlm.search.lattices.conversion import list_of
from asrlm.search.lattices.paths import best_path, link_posteriors, own_totals
from asrlm.search.lattices.space import LatticeSpace
from asrlm.search.sources import Source
from asrlm.search.space import LIST_SIZE, SearchSpace
from asrlm.search.totals import posterior_scale

Result = TypeVar("Result")
MODEL_SUFFIXES = (".arpa", ".asrlm")


class Export(NamedTuple):
    lm: Models = ()
    weights: Weights | None = None  # None: each lattice's own
    prune: float | None = None
    mbr: bool = False
    utterance: str | None = None

    def check(self, suffix: str) -> None:
        (self.weights or Weights()).check_models(len(as_models(self.lm)))
        check_at_least(0, self.prune, "--prune")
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
        models = in_order_of(weights, open_models(lm, self.options.encoding))
        scored = self.space.with_models(models)
        beam = np.inf if beam is None else beam
        return scored.rewritten(function, weights, beam=beam, utterance=utterance)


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


def _write_graphviz(job: Job) -> None:
    writers.write_graphviz(job.out, job.map(_weighed))


def _write_lists(job: Job) -> None:
    lists = job.map(lambda lattice: list_of(lattice, job.options.nbest or LIST_SIZE))
    jsonl.write(job.out, NBestLists.join(list(lists)))


def _write_meshes(job: Job) -> None:
    networks = job.map(lambda lattice: consensus.confusion_network(*_likely_part(lattice)))
    writers.write_meshes(job.out, networks)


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
            found = consensus.confusion_network(lattice, totals).consensus()
        else:
            found = consensus.timed_words(best_path(lattice, totals), totals)
        if (weights := job.export.weights) and weights.calibration:
            evidence = Evidence.of({lattice.utterance: found}, POSTERIOR)
            [found] = evidence.words(weights.calibration).values()
        return lattice.utterance, found

    write_ctm(job.out, job.map(words))


EXPORTERS: dict[str, Callable[[Job], None]] = {
    ".jsonl": _write_lists,
    ".slf": _write_slf,
    ".ark": lambda job: writers.write_kaldi(job.out, job.map(lambda whole: whole), job.options),
    ".dot": _write_graphviz,
    ".gv": _write_graphviz,
    ".ctm": _write_ctm,
    ".mesh": _write_meshes,
}


@with_plugins
@with_keywords
def convert(
    source: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    lm: Models = (),
    weights: Weights | StrPath | None = None,
    prune: float | None = None,
    mbr: bool = False,
    utterance: str | None = None,
    options: SourceOptions,
) -> None:
    """Write a model or hypotheses in the format that the suffix of `out` names.

    With models or weights, lattices are rescored on the way.
    """
    sources = list(map(Path, [source] if isinstance(source, str | os.PathLike) else source))
    export, out = Export(lm or (), as_weights(weights), prune, mbr, utterance), Path(out)
    suffix, suffixes = format_suffix(out), [*MODEL_SUFFIXES, *EXPORTERS]
    if suffix not in suffixes:
        remedy = f"End it in one of: {', '.join(suffixes)}."
        raise AsrlmError("the name does not say which format to write", path=out, remedy=remedy)
    export.check(suffix)
    if suffix == ".slf" and out.is_dir():
        remedy = "Old and new lattices would mix. Remove it, or name another."
        raise AsrlmError("this folder is already there", path=out, remedy=remedy)
    is_model = suffix in MODEL_SUFFIXES
    files = model_files(sources) if is_model else Source(sources, options=options).files()
    read = [*files, *model_files(as_models(export.lm), encoding=options.encoding)]
    read += [] if isinstance(weights, Weights | None) else [weights]
    check_output(out, inputs=read, suffixes=suffixes)
    if suffix == ".ark" and options.words is None:
        check_output(writers.words_beside(out), inputs=read, suffixes=[".txt"], outputs=[out])

    if suffix not in MODEL_SUFFIXES:
        _convert_hypotheses(Source(sources, options=options).space(), out, options, export)
    elif export == Export() and len(sources) == 1:
        options.check_unused("a model", but=["encoding"])
        _convert_model(sources[0], out, options.encoding)
    else:
        cause = "a model is converted alone, and takes no options for lattices"
        raise AsrlmError(cause, remedy="Give only one IN and -o.")


def _convert_model(source: Path, out: Path, encoding: str) -> None:
    check_model_name(out)
    model = load_model(source, encoding=encoding)
    if not isinstance(model, NgramModel | PieceModel):
        remedy = "Only ARPA and .asrlm files convert to each other."
        raise AsrlmError("this model has no n-gram tables to write", path=source, remedy=remedy)
    model.save(out)


def _convert_hypotheses(
    space: SearchSpace, out: Path, options: SourceOptions, export: Export
) -> None:
    suffix = format_suffix(out)
    if suffix == ".jsonl" and export == Export() and space.knows_first_pass:
        jsonl.write(out, space.shortlists(options.nbest))
        return
    # A lattice file can leave the LM weight open, as its source did. All else needs a best path.
    only_copies = suffix in (".slf", ".ark") and export.prune is None
    if export.weights is not None:
        export = export._replace(weights=completed(space, export.weights))
    lattices = space.as_lattices(export.weights)
    if export.weights is None and not only_copies and not lattices.knows_first_pass:
        completed(space, None)  # which refuses input that states no weights
    EXPORTERS[suffix](Job(lattices, out, options, export))

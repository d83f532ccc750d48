"""From one file format to another. The output's suffix says what kind of thing is converted."""

from collections.abc import Sequence
from pathlib import Path

from asrlm.api.lattices import EXPORTERS, Export, export_lattices
from asrlm.api.rescoring import as_models
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files import check_output, format_suffix
from asrlm.formats.lattices import find_lattice_files
from asrlm.formats.nbest import jsonl
from asrlm.formats.options import ReadOptions
from asrlm.models.loading import load_model
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.rescoring.lists import ListSpace
from asrlm.rescoring.sources import open_search_space

MODEL_SUFFIXES = (".arpa", ".asrlm")
AS_IT_IS = Export()


def convert_file(
    sources: Sequence[Path], out: Path, options: ReadOptions, export: Export = AS_IT_IS
) -> None:
    suffix = format_suffix(out)
    _check_output(out, sources, options, export)
    export.check(suffix)
    if suffix in MODEL_SUFFIXES:
        if export != AS_IT_IS or len(sources) > 1:
            cause = "a model is converted alone, and takes no options for lattices"
            raise AsrlmError(cause, remedy="Give only one IN and -o.")
        _convert_model(sources[0], out, options)
    elif suffix in EXPORTERS:
        space = open_search_space(sources, options)
        if isinstance(space, ListSpace) and suffix == ".jsonl" and export == AS_IT_IS:
            jsonl.write(out, space.lists)
        else:
            export_lattices(space, out, options, export)
    else:
        remedy = f"End it in one of: {', '.join([*MODEL_SUFFIXES, *EXPORTERS])}."
        raise AsrlmError("the name does not say which format to write", path=out, remedy=remedy)


def _check_output(out: Path, sources: Sequence[Path], options: ReadOptions, export: Export) -> None:
    if format_suffix(out) == ".slf" and out.is_dir():
        remedy = "Old and new lattices would mix. Remove it, or name another."
        raise AsrlmError("this folder is already there", path=out, remedy=remedy)
    folders = [source for source in sources if source.is_dir()]
    within = [file for folder in folders for file in find_lattice_files(folder, options)]
    tables = [options.words, options.old_lm, options.manifest]
    check_output(out, inputs=[*sources, *within, *tables, *map(str, as_models(export.lm))])


def _convert_model(source: StrPath, out: StrPath, options: ReadOptions) -> None:
    check_model_name(out)
    model = load_model(source, encoding=options.encoding)
    if not isinstance(model, NgramModel):
        remedy = "Only ARPA and .asrlm files convert to each other."
        raise AsrlmError("this model has no n-gram tables to write", path=source, remedy=remedy)
    model.save(out)

"""From one file format to another. The output's suffix says what kind of thing is converted."""

from collections.abc import Sequence
from pathlib import Path

from asrlm.api.lattices import EXPORTERS, Export, export_lattices
from asrlm.api.rescoring import as_models
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.formats.files import check_output, format_suffix
from asrlm.formats.lattices.writers import words_beside
from asrlm.formats.nbest import jsonl
from asrlm.models.loading import load_model, model_files
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.search.sources import Source

MODEL_SUFFIXES = (".arpa", ".asrlm")
AS_IT_IS = Export()


def convert_file(
    sources: Sequence[Path],
    out: Path,
    options: SourceOptions,
    export: Export = AS_IT_IS,
    *,
    also_read: Sequence[Path | None] = (),
) -> None:
    """`also_read` names further inputs, such as a weights file, that no output may replace."""
    suffix = format_suffix(out)
    if suffix not in (*MODEL_SUFFIXES, *EXPORTERS):
        remedy = f"End it in one of: {', '.join([*MODEL_SUFFIXES, *EXPORTERS])}."
        raise AsrlmError("the name does not say which format to write", path=out, remedy=remedy)
    export.check(suffix)
    _check_output(out, sources, options, export, also_read)
    if suffix in MODEL_SUFFIXES:
        if export != AS_IT_IS or len(sources) > 1:
            cause = "a model is converted alone, and takes no options for lattices"
            raise AsrlmError(cause, remedy="Give only one IN and -o.")
        _convert_model(sources[0], out, options)
    else:
        space = Source(sources, options=options).space()
        if suffix == ".jsonl" and export == AS_IT_IS and space.knows_first_pass:
            jsonl.write(out, space.shortlists(options.nbest))
        else:
            export_lattices(space, out, options, export)


def _check_output(
    out: Path,
    sources: Sequence[Path],
    options: SourceOptions,
    export: Export,
    also_read: Sequence[Path | None],
) -> None:
    if format_suffix(out) == ".slf" and out.is_dir():
        remedy = "Old and new lattices would mix. Remove it, or name another."
        raise AsrlmError("this folder is already there", path=out, remedy=remedy)
    is_model = format_suffix(out) in MODEL_SUFFIXES
    files = sources if is_model else Source(sources, options=options).files()
    read = [*files, *model_files(as_models(export.lm), encoding=options.encoding), *also_read]
    check_output(out, inputs=read, suffixes=[*MODEL_SUFFIXES, *EXPORTERS])
    if format_suffix(out) == ".ark" and options.words is None:
        check_output(words_beside(out), inputs=read, suffixes=[".txt"], outputs=[out])


def _convert_model(source: StrPath, out: StrPath, options: SourceOptions) -> None:
    check_model_name(out)
    model = load_model(source, encoding=options.encoding)
    if not isinstance(model, NgramModel):
        remedy = "Only ARPA and .asrlm files convert to each other."
        raise AsrlmError("this model has no n-gram tables to write", path=source, remedy=remedy)
    model.save(out)

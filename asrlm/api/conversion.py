"""From one file format to another. The output's suffix says what kind of thing is converted."""

from asrlm.api.lattices import EXPORTERS, Export, export_lattices
from asrlm.api.rescoring import as_models
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files import check_output, format_suffix
from asrlm.formats.nbest import jsonl
from asrlm.formats.options import ReadOptions
from asrlm.models.loading import load_model
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.rescoring.lists import ListSpace
from asrlm.rescoring.sources import open_search_space

MODEL_SUFFIXES = (".arpa", ".asrlm")
AS_IT_IS = Export()


def convert_file(
    source: StrPath, out: StrPath, options: ReadOptions, export: Export = AS_IT_IS
) -> None:
    suffix, models = format_suffix(out), map(str, as_models(export.lm))
    check_output(out, inputs=[source, options.words, options.old_lm, *models])
    export.check()
    if suffix in MODEL_SUFFIXES:
        if export != AS_IT_IS:
            raise AsrlmError("these options are for lattices", remedy="Give only IN and -o.")
        _convert_model(source, out, options)
    elif suffix in EXPORTERS:
        space = open_search_space(source, options)
        if isinstance(space, ListSpace) and suffix == ".jsonl" and export == AS_IT_IS:
            jsonl.write(out, space.lists)
        else:
            export_lattices(space, out, options, export)
    else:
        remedy = f"End it in one of: {', '.join([*MODEL_SUFFIXES, *EXPORTERS])}."
        raise AsrlmError("the name does not say which format to write", path=out, remedy=remedy)


def _convert_model(source: StrPath, out: StrPath, options: ReadOptions) -> None:
    check_model_name(out)
    model = load_model(source, encoding=options.encoding)
    if not isinstance(model, NgramModel):
        remedy = "Only ARPA and .asrlm files convert to each other."
        raise AsrlmError("this model has no n-gram tables to write", path=source, remedy=remedy)
    model.save(out)

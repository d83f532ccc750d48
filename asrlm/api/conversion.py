"""From one file format to another. The output's suffix says what kind of thing is converted."""

from collections.abc import Callable

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files import check_output, format_suffix
from asrlm.formats.nbest import jsonl, read_nbest
from asrlm.formats.options import ReadOptions
from asrlm.models.loading import load_model
from asrlm.models.ngram.model import NgramModel, check_model_name


def _convert_model(source: StrPath, out: StrPath, options: ReadOptions) -> None:
    check_model_name(out)
    model = load_model(source, encoding=options.encoding)
    if not isinstance(model, NgramModel):
        remedy = "Only ARPA and .asrlm files convert to each other."
        raise AsrlmError("this model has no n-gram tables to write", path=source, remedy=remedy)
    model.save(out)


def _convert_lists(source: StrPath, out: StrPath, options: ReadOptions) -> None:
    jsonl.write(out, read_nbest(source, options))


CONVERTERS: dict[str, Callable[[StrPath, StrPath, ReadOptions], None]] = {
    ".arpa": _convert_model,
    ".asrlm": _convert_model,
    ".jsonl": _convert_lists,
}


def convert_file(source: StrPath, out: StrPath, options: ReadOptions) -> None:
    check_output(out, inputs=[source])
    if format_suffix(out) not in CONVERTERS:
        remedy = f"End it in one of: {', '.join(CONVERTERS)}."
        raise AsrlmError("the name does not say which format to write", path=out, remedy=remedy)
    CONVERTERS[format_suffix(out)](source, out, options)

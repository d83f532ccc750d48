"""Weights as a small JSON file."""

from asrlm.core.errors import StrPath
from asrlm.core.weights import Weights
from asrlm.formats.files import read_text
from asrlm.formats.files.structured import parse_json, plain, validate, write_json

VERSION = 2  # version 1 lacks `lm_names`, `posterior_scale` and `calibration`


def write_weights(path: StrPath, weights: Weights) -> None:
    write_json(path, {"format_version": VERSION, **plain(weights)})


def read_weights(path: StrPath) -> Weights:
    return validate(parse_json(read_text(path), path), Weights, VERSION, path)

"""Named arrays and a JSON description, in one safetensors file."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from numpy.typing import NDArray

from asrlm.core.errors import AsrlmError, StrPath, import_extra
from asrlm.formats.files import create, format_suffix, open_bytes, read_head
from asrlm.formats.files.structured import parse_json, plain, to_json, validate

Schema = TypeVar("Schema")

SUFFIX = ".safetensors"
VERSION = 1
KEY = "asrlm"  # in the file's metadata
HEADER_START = 8  # the JSON header follows its length


def is_tensor_file(path: StrPath) -> bool:
    head = read_head(path, HEADER_START + 2)
    return format_suffix(path) == SUFFIX or head[HEADER_START - 2 :] == b'\0\0{"'


def write_tensors(path: StrPath, description: object, arrays: Mapping[str, NDArray[Any]]) -> None:
    metadata = {KEY: to_json({"format_version": VERSION, **plain(description)})}
    with create(path) as stream:
        stream.write(import_extra("safetensors.numpy", extra="neural").save(arrays, metadata))


def read_tensors(path: StrPath, schema: type[Schema]) -> tuple[Schema, dict[str, NDArray[Any]]]:
    safetensors = import_extra("safetensors", extra="neural")
    with open_bytes(path) as stream:
        data = stream.read()
    try:
        header = data[HEADER_START:][: int.from_bytes(data[:HEADER_START], "little")]
        metadata = json.loads(header).get("__metadata__", {})
        if KEY not in metadata:
            remedy = "For a Hugging Face model, name its folder."
            raise AsrlmError("train-neural did not write this file", path=path, remedy=remedy)
        arrays = import_extra("safetensors.numpy", extra="neural").load(data)
    except (safetensors.SafetensorError, ValueError, AttributeError, RecursionError) as error:
        cause = f"the file is cut off or damaged ({error})"
        raise AsrlmError(cause, path=path, remedy="Copy or make it again.") from None
    return validate(parse_json(metadata[KEY], path), schema, VERSION, path), arrays

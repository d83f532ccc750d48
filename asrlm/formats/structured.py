"""JSON and TOML: results on their way out, and checked settings on their way in."""

import dataclasses
import json
import math
import re
import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from asrlm.core.errors import AsrlmError, StrPath, quote, suggest
from asrlm.formats.files import read_text, write_text

Schema = TypeVar("Schema")


def plain(value: object) -> Any:
    """Only dicts, lists and scalars. Infinity is null; a field hidden from `repr` is left out."""
    if dataclasses.is_dataclass(value):
        shown = (field.name for field in dataclasses.fields(value) if field.repr)
        return {name: plain(getattr(value, name)) for name in shown}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, PathLike) else value


def to_json(value: object) -> str:
    return json.dumps(plain(value), indent=2, ensure_ascii=False, allow_nan=False)


def write_json(path: StrPath, value: object) -> None:
    write_text(path, to_json(value) + "\n")


def parse_json(text: str, path: StrPath, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise AsrlmError(
            f"not valid JSON ({getattr(error, 'msg', 'too deep or too long')})",
            path=path,
            line=first_line - 1 + min(getattr(error, "lineno", 1), text.rstrip().count("\n") + 1),
            remedy="Check that the file is whole, and written by a JSON library.",
        ) from None


def read_toml(path: StrPath) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        remedy = "Mend that line; text goes in straight quotes, and paths use forward slashes."
        raise AsrlmError(f"not valid TOML: {error}", path=path, remedy=remedy) from None


def check_version(document: object, newest: int, path: StrPath) -> None:
    """Take `format_version` out of a document. One written by hand may leave it out."""
    version = document.pop("format_version", 1) if isinstance(document, dict) else 1
    if version not in range(1, newest + 1):
        cause = f"the format version is {version}, and this asrlm reads up to {newest}"
        raise AsrlmError(cause, path=path, remedy="Upgrade asrlm.")


def validate(document: object, schema: type[Schema], path: StrPath) -> Schema:
    """Make dataclasses of a document. An unknown key is refused, with the nearest valid one."""
    try:
        _refuse_unknown_keys(document, msgspec.inspect.type_info(schema))
        return msgspec.convert(document, schema, dec_hook=_as_path)
    except msgspec.ValidationError as error:
        cause = re.sub(r"`\$\.?", "`", str(error))
        raise AsrlmError(cause, path=path, remedy="Mend that value.") from None
    except AsrlmError as error:
        error.path = error.path or path
        raise


def _as_path(kind: type, value: object) -> Path:
    if kind is not Path or not isinstance(value, str):
        raise TypeError("Expected a path in quotes")
    return Path(value)


def _refuse_unknown_keys(value: object, kind: msgspec.inspect.Type, place: str = "") -> None:
    if isinstance(kind, msgspec.inspect.DataclassType) and isinstance(value, dict):
        fields = {field.name: field.type for field in kind.fields}
        for key, item in value.items():
            if key not in fields:
                cause = f"unknown key {quote(key)}" + (f" in [{place[1:]}]" if place else "")
                raise AsrlmError(cause, remedy=suggest(key, fields))
            _refuse_unknown_keys(item, fields[key], f"{place}.{key}")
    elif isinstance(kind, msgspec.inspect.DictType) and isinstance(value, dict):
        for key, item in value.items():
            _refuse_unknown_keys(item, kind.value_type, f"{place}.{key}")
    elif isinstance(kind, msgspec.inspect.CollectionType) and isinstance(value, list):
        for item in value:
            _refuse_unknown_keys(item, kind.item_type, place)

"""JSON and TOML: results on their way out, and checked settings on their way in."""

import dataclasses
import json
import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from asrlm.core.display import IF_ANY
from asrlm.core.errors import AsrlmError, StrPath, quote, suggest
from asrlm.formats.files import read_text, write_text

Schema = TypeVar("Schema")


def plain(value: object) -> Any:
    """Only dicts, lists and scalars. Infinity is null; a field hidden from `repr` is left out."""
    if dataclasses.is_dataclass(value):
        shown = ((f, getattr(value, f.name)) for f in dataclasses.fields(value) if f.repr)
        return {
            f.name: plain(item) for f, item in shown if item is not None or f.metadata != IF_ANY
        }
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
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise _not_json(error, text, path, first_line) from None


def read_json_values(path: StrPath, encoding: str) -> Iterator[tuple[int, Any]]:
    """Values one after another, on one line each or indented, with the line where each starts.
    A list stands for its items."""
    text, line, start, end = read_text(path, encoding=encoding), 1, 0, 0
    while next_value := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, next_value.start()), next_value.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _not_json(error, text, path, 1 if hasattr(error, "lineno") else line) from None
        yield from ((line, item) for item in (value if isinstance(value, list) else [value]))


def _not_json(error: Exception, text: str, path: StrPath, first_line: int) -> AsrlmError:
    return AsrlmError(
        f"not valid JSON ({getattr(error, 'msg', 'too deep or too long')})",
        path=path,
        line=first_line - 1 + min(getattr(error, "lineno", 1), text.rstrip().count("\n") + 1),
        remedy="Check that the file is whole, and written by a JSON library.",
    )


class _RepeatedKeyError(ValueError):
    def __init__(self, key: str) -> None:
        self.msg = f"the key {quote(key)} stands twice in one object"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A plain dict would keep the last value of a repeated key, and say nothing."""
    if len(members := dict(pairs)) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
_NOT_SPACE = re.compile(r"\S")


def expect(
    value: object, schema: type[Schema], what: str, path: StrPath, line: int | None, *, remedy: str
) -> Schema:
    """Make a `schema` of what another toolkit wrote. Keys that it does not name are ignored, and
    a number may stand in quotes."""
    try:
        return msgspec.convert(value, schema, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise AsrlmError(f"not {what} ({error})", path=path, line=line, remedy=remedy) from None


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
        cause = f"the format version is {version!r}, and this asrlm reads up to {newest}"
        is_newer = isinstance(version, int) and version > newest
        remedy = "Upgrade asrlm." if is_newer else f"Write it as the bare number {newest}."
        raise AsrlmError(cause, path=path, remedy=remedy)


def validate(document: object, schema: type[Schema], newest: int, path: StrPath) -> Schema:
    """Make dataclasses of a document. An unknown key is refused, with the nearest valid one."""
    check_version(document, newest, path)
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
    elif isinstance(kind, msgspec.inspect.UnionType):
        for choice in kind.types:
            _refuse_unknown_keys(value, choice, place)
    elif isinstance(kind, msgspec.inspect.DictType) and isinstance(value, dict):
        for key, item in value.items():
            _refuse_unknown_keys(item, kind.value_type, f"{place}.{key}")
    elif isinstance(kind, msgspec.inspect.CollectionType) and isinstance(value, list):
        for item in value:
            _refuse_unknown_keys(item, kind.item_type, place)

"""A user's own Python file, and the classes in it that `py:NAME:key=value` names.

A file runs only in `using_plugins`, which `--plugin` and the keyword `plugin` enter. Anywhere else
a `py:` name is refused, so no model, mixture or recipe can run code by itself.
"""

import hashlib
import inspect
import json
import os
import re
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from asrlm.core.errors import AsrlmError, StrPath, quote, suggest
from asrlm.core.options import with_context
from asrlm.formats.files import check_exists
from asrlm.formats.models.pretrained import is_hub_name

PREFIX = "py:"
KINDS_OF_DEFAULTS: dict[type, Any] = {str: str, bool: bool, int: int | float, float: float}
Result = TypeVar("Result")
PluginFiles = StrPath | Iterable[StrPath]


class Plugin(NamedTuple):
    path: Path
    names: dict[str, Any]
    checksums: dict[Path, str]  # of the file, and of the modules beside it, as they were run


_active: ContextVar[tuple[Plugin, ...]] = ContextVar("plugins", default=())
_imported: dict[Path, dict[str, tuple[Path, str]]] = {}  # by folder: each module's file and digest


def is_plugin_name(source: object) -> bool:
    return isinstance(source, str) and source.startswith(PREFIX)


def active_plugins() -> tuple[Path, ...]:
    """What another thread or process passes to `using_plugins`, to know the same names."""
    return tuple(plugin.path for plugin in _active.get())


def plugin_checksums() -> dict[Path, str]:
    """Of the plugins in use and the modules beside them, as they were run."""
    return {path: digest for plugin in _active.get() for path, digest in plugin.checksums.items()}


@contextmanager
def using_plugins(files: PluginFiles) -> Iterator[None]:
    """Run each file that is not in use already. Like a script, it can import its neighbours."""
    token, folders = _active.set(_active.get()), []
    try:
        for file in [files] if isinstance(files, str | os.PathLike) else files:
            if (path := _python_file(file)) not in active_plugins():
                folders.append(str(path.parent))
                sys.path.append(folders[-1])
                _active.set((*_active.get(), _run(path)))
        yield
    finally:
        _active.reset(token)
        for folder in folders:
            with suppress(ValueError):
                sys.path.remove(folder)


def with_plugins(function: Callable[..., Result]) -> Callable[..., Result]:
    """Gives a public function the keyword `plugin`."""
    return with_context(function, "plugin", PluginFiles | None, lambda own, _: using_plugins(own))


def from_plugin(description: str, method: str) -> Any:
    """An object with this method: a class's, made with the settings, or one that the file made."""
    name, settings = _split(description)
    found = _owner(name, method).names[name]
    parameters: Mapping[str, inspect.Parameter] = {}
    for evaluated in (False, True) if inspect.isclass(found) else ():
        # A built-in base has no signature, and an annotation may name what was not imported.
        with suppress(ValueError, NameError):
            parameters = inspect.signature(found, eval_str=evaluated).parameters
    named = {k: p for k, p in parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    for key in settings.keys() - named.keys():
        if not takes_any:
            remedy = suggest(key, named) or "It has none."
            raise AsrlmError(f"{name} has no parameter {quote(key)}", remedy=remedy)
    for key, parameter in named.items():
        if key not in settings and parameter.default is parameter.empty:
            remedy = f"Write it as {PREFIX}{name}:{key}=VALUE."
            raise AsrlmError(f"{name} needs a value for {key}", remedy=remedy)
    values = {key: _value(text, named.get(key), name) for key, text in settings.items()}
    return found(**values) if inspect.isclass(found) else found


def plugin_files(description: str) -> list[Path]:
    """The plugin that has this name, the modules beside it, and any file that a setting names."""
    return list(_checksums(description))


def plugin_digest(description: str) -> str | None:
    """SHA-256 over the contents of `plugin_files`, for a cache's key. None if a setting names
    what has no checksum: a folder, or a model on the hub."""
    values = _split(description)[1].values()
    if any(os.path.isdir(text) or is_hub_name(text) for text in values):  # noqa: PTH112
        return None
    return hashlib.sha256(" ".join(_checksums(description).values()).encode()).hexdigest()


def _checksums(description: str) -> dict[Path, str]:
    name, settings = _split(description)
    named = {Path(text): _checksum(text) for text in settings.values() if os.path.isfile(text)}  # noqa: PTH113
    return _owner(name).checksums | named


def _checksum(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _python_file(file: StrPath) -> Path:
    check_exists(file)
    if Path(file).suffix.lower() != ".py" or not Path(file).is_file():
        raise AsrlmError(
            "a plugin is a Python file", path=file, remedy="Name one that ends in .py."
        )
    return Path(file).resolve()


def _run(path: Path) -> Plugin:
    """If a module beside it has been edited, as in a notebook, all are imported again."""
    known = _imported.get(path.parent, {})
    if any(not file.is_file() or _checksum(file) != digest for file, digest in known.values()):
        for name in _imported.pop(path.parent):
            sys.modules.pop(name, None)
    checksums, imported = {path: _checksum(path)}, _imported.setdefault(path.parent, {})
    names = runpy.run_path(str(path), run_name=f"plugin_{path.stem}")
    for name, module in sorted(sys.modules.items()):
        top, file = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        place = str(path.parent / top)
        if top != "asrlm" and str(file).startswith((f"{place}.py", f"{place}{os.sep}")):
            with suppress(FileNotFoundError):
                imported[name] = Path(str(file)), _checksum(str(file))
                checksums.setdefault(*imported[name])
    return Plugin(path, names, checksums)


def _split(description: str) -> tuple[str, dict[str, str]]:
    """A colon starts a setting only if `key=` follows, so a value may hold one: `base=hf:gpt2`."""
    name, *parts = re.split(r":(?=\s*\w+\s*=)", description.removeprefix(PREFIX))
    settings = {k.strip(): v.strip() for k, _, v in (part.partition("=") for part in parts)}
    if not name.strip().isidentifier() or len(settings) < len(parts):
        remedy = f"Write {PREFIX}NAME or {PREFIX}NAME:key=value, with a class's name and no file."
        raise AsrlmError(f"cannot read {quote(description)}", remedy=remedy)
    return name.strip(), settings


def _owner(name: str, *methods: str) -> Plugin:
    """Only what has such a method can be named, so a recipe cannot call what the file imports."""
    if not (plugins := _active.get()):
        raise AsrlmError(
            f"{PREFIX}{name} is Python code, and no plugin was given",
            remedy="If you trust its file, add --plugin FILE.py (in Python, plugin=).",
        )
    methods = methods or ("score", "fit")
    offered = [[k for k, v in p.names.items() if _offers(v, methods)] for p in plugins]
    owners = [plugin for plugin, names in zip(plugins, offered, strict=True) if name in names]
    if len({id(plugin.names[name]) for plugin in owners}) > 1:
        cause = f"both {owners[0].path.name} and {owners[1].path.name} have a {name}"
        raise AsrlmError(cause, remedy="Rename one of them.")
    if not owners:
        raise AsrlmError(
            f"no class {quote(name)} with the method {' or '.join(methods)}",
            path=", ".join(plugin.path.name for plugin in plugins),
            remedy=suggest(name, [name for names in offered for name in names])
            or "A model needs `score`, and a smoother needs `fit`.",
        )
    return owners[0]


def _offers(value: object, methods: Iterable[str]) -> bool:
    if inspect.ismodule(value) or (
        inspect.isclass(value) and getattr(value, "_is_protocol", False)
    ):
        return False
    return any(callable(getattr(value, method, None)) for method in methods)


def _value(text: str, parameter: inspect.Parameter | None, name: str) -> object:
    """Of the annotated type or the default's. With neither, what the text reads as."""
    kind = Any if parameter is None else parameter.annotation
    if parameter and (kind is parameter.empty or isinstance(kind, str)):
        kind = KINDS_OF_DEFAULTS.get(type(parameter.default), Any)
    if kind is str:
        return text
    guess: object = text
    for read in (float, lambda text: json.loads(text.lower()), json.loads):
        with suppress(ValueError):
            guess = read(text)
    for value in (guess, text):
        with suppress(msgspec.ValidationError, TypeError):
            return msgspec.convert(value, kind, strict=False, dec_hook=lambda kind, v: kind(v))
    cause = f"{quote(text)} is no value for {name}'s parameter {parameter and parameter.name}"
    raise AsrlmError(cause, remedy=f"Its type is {inspect.formatannotation(kind)}.")

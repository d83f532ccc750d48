"""The recipe that goes into a result folder, for a co-author to run. It has no absolute path."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping, MutableSequence, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from asrlm.core.names import short_names
from asrlm.core.options import Group
from asrlm.experiment.cache import DATA_KEYS
from asrlm.experiment.plan import Experiment, GivenModel, NgramPlan, RowPlan
from asrlm.formats.files import read_text


def copy_of_recipe(path: Path, found: Mapping[str, Path], root: Path, baseline: str | None) -> str:
    """As it was written, comments too. `found` has each file that it names."""
    document = tomlkit.parse(read_text(path))
    if any(Path(name).expanduser().is_absolute() for name in found):
        portable = _portable_names(list(found.values()), root)
        names = {name: portable[path] for name, path in found.items()}
        _replace_leaves(document, lambda value: _renamed(value, names))
    if Path(str(document.get("out", ""))).is_absolute():
        del document["out"]
    if baseline is not None:
        document["baseline"] = baseline
    return tomlkit.dumps(document)


def recipe_of_comparison(experiment: Experiment) -> str:
    """What was an object in memory stands in angle brackets, for the reader to fill in."""
    data = _keys(experiment.data) if experiment.data else {"encoding": experiment.encoding}
    document = {
        "seed": experiment.seed,
        **({"baseline": experiment.baseline} if experiment.baseline else {}),
        "data": data,
        "models": list(map(_model_table, experiment.rows)),
        "conditions": {name: _keys(c) for name, c in experiment.conditions.items()},
    }
    portable = _portable_names(list(_paths(document)), Path())
    _replace_leaves(document, lambda v: portable[v] if isinstance(v, Path) else v)
    return f"# Repeat with: asrlm run recipe.toml --data FOLDER\n{tomlkit.dumps(document)}"


def _model_table(row: RowPlan) -> dict[str, Any]:
    if isinstance(plan := row.models[0], NgramPlan):
        return {"smoothing": _value(plan.smoothing), "order": plan.order}
    sources = [_value(plan.source) for plan in row.models if isinstance(plan, GivenModel)]
    return {"name": row.name} | ({"combine": sources} if len(sources) > 1 else {"lm": sources[0]})


def _keys(settings: object) -> dict[str, Any]:
    """Those that were given, with the options of each group among them."""
    keys: dict[str, Any] = {}
    for key, value in vars(settings).items():
        if isinstance(value, Group):
            keys |= _keys(value)
        elif value != getattr(type(settings), key, None):
            is_text = key in DATA_KEYS and not any(_paths(value))
            keys[key] = _in_memory(value) if is_text else _value(value)
    return keys


def _value(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_value, value))
    if isinstance(value, dict):
        return {key: _value(item) for key, item in value.items()}
    return value if isinstance(value, str | int | float | Path) else _in_memory(value)


def _in_memory(value: object) -> str:
    return f"<a {type(value).__name__} in memory>"


def _renamed(value: object, names: Mapping[str, str]) -> object:
    """A model may name two files, as in `FILE:tokenizer=FILE`."""
    parts = re.split(r"(:unit=|:tokeni[sz]er=)", value) if isinstance(value, str) else []
    return "".join(names.get(part, part) for part in parts) if names.keys() & parts else value


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)


def _replace_leaves(node: Any, change: Callable[[Any], Any]) -> None:
    for key in list(node) if isinstance(node, MutableMapping) else range(len(node)):
        if isinstance(item := node[key], MutableMapping | MutableSequence):
            _replace_leaves(item, change)
        elif (new := change(item)) is not item:
            node[key] = new


def _portable_names(paths: Sequence[Path], root: Path) -> dict[Path, str]:
    """From `root` if all lie there, or else from the folder that they share. If that would show
    where the user's home is, from no folder."""
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    root = Path(os.path.abspath(root))  # noqa: PTH100
    if not all(path.is_relative_to(root) for path in whole):
        if len({path.anchor for path in whole}) > 1:
            return dict(zip(paths, short_names(whole), strict=True))
        root = Path(os.path.commonpath([path.parent for path in whole]))
    if root == root.parent or root in Path.home().parents:
        return dict(zip(paths, short_names(whole), strict=True))
    return {path: w.relative_to(root).as_posix() for path, w in zip(paths, whole, strict=True)}

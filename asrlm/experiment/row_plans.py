"""The rows that smoothing methods and ready models give, and their names."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import is_dataclass, replace
from itertools import groupby, product
from pathlib import Path

from asrlm.core.errors import check_at_least
from asrlm.core.names import short_names
from asrlm.experiment.plan import GivenModel, NgramPlan, OwnText, RowPlan
from asrlm.formats.models.pretrained import is_hub_name
from asrlm.formats.plugins import is_plugin_name
from asrlm.models.loading import ModelSource, split_unit
from asrlm.models.ngram.smoothing import SMOOTHERS, Smoothing, smoothing_name


def ngram_rows(
    smoothings: Iterable[Smoothing], orders: Iterable[int], sizes: Iterable[int | None] = (None,)
) -> list[RowPlan]:
    """A row for each amount of text, method and order. `all` stands for every method."""
    methods = _named_methods(smoothings)
    return [
        RowPlan(
            f"{name} {order}-gram{amount_of_text(words)}",
            (NgramPlan(methods[name], order, words, method=name),),
        )
        for words, name, order in product(sizes, methods, dict.fromkeys(orders))
    ]


def _named_methods(smoothings: Iterable[Smoothing]) -> dict[str, Smoothing]:
    """An object has its class's name. Several of one class show their settings, or a number."""
    given = [s.strip() if isinstance(s, str) else s for s in smoothings]
    names, methods = list(map(smoothing_name, given)), dict[str, Smoothing]()
    for number, (name, smoothing) in enumerate(zip(names, given, strict=True), 1):
        if isinstance(smoothing, str):
            name = name if is_plugin_name(name) else name.lower()
            methods |= {method: method for method in (SMOOTHERS if name == "all" else [name])}
            continue
        if names.count(name) > 1 and is_dataclass(smoothing):
            name = name + repr(smoothing).removeprefix(type(smoothing).__qualname__)
        is_taken = names.count(name) > 1 or name in methods
        methods[f"{name} {number}" if is_taken else name] = smoothing
    return methods


def is_model_name(source: object) -> bool:
    """Of a model that is no file."""
    return is_hub_name(source) or is_plugin_name(source)


def given_rows(sources: Sequence[ModelSource]) -> list[RowPlan]:
    """A file's row has its name, or as much of its path as tells two apart."""
    names = list(map(_name_of, sources))
    files = [source for source in sources if isinstance(source, str | os.PathLike)]
    longer = dict(zip(map(id, files), short_names(files), strict=True))
    for index in [index for index, name in enumerate(names) if names.count(name) > 1]:
        names[index] = longer.get(id(sources[index]), f"{names[index]} {index + 1}")
    return [RowPlan(name, (GivenModel(s),)) for name, s in zip(names, sources, strict=True)]


def _name_of(source: ModelSource) -> str:
    if is_plugin_name(source):
        return str(source)
    if isinstance(source, str | os.PathLike):
        return Path(split_unit(source)[0]).name
    return type(source).__name__


def repeated(rows: Sequence[RowPlan], repeats: int, seed: int) -> list[RowPlan]:
    """The rows on random samples of their text. Rows of one size get the same samples, so that
    they compare in pairs, and stand together, so that each sample is counted once."""
    check_at_least(1, repeats, "repeats")

    def on_sample(row: RowPlan, number: int) -> RowPlan:
        [plan] = row.models
        drawn = replace(_trained(row), sample=(seed, number))
        models = (replace(plan, plan=drawn) if isinstance(plan, OwnText) else drawn,)
        if not number:
            return replace(row, models=models)
        return RowPlan(f"{row.name}, sample {number + 1}", models, repeat_of=row.name)

    by_size = (list(same) for _, same in groupby(rows, lambda row: _trained(row).words))
    return [on_sample(row, number) for same in by_size for number in range(repeats) for row in same]


def _trained(row: RowPlan) -> NgramPlan:
    """Or the plan of an HMM, which has `words` and `sample` too."""
    [plan] = row.models
    return plan.plan if isinstance(plan, OwnText) else plan  # type: ignore[return-value]


def amount_of_text(words: int | None) -> str:
    """The end of a row's name."""
    return f", {short_count(words)} words" if words else ""


def short_count(count: int) -> str:
    for size, letter in ((10**6, "M"), (10**3, "k")):
        if count % size == 0:
            return f"{count // size}{letter}"
    return f"{count:,}"

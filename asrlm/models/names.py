"""What a weights file calls its models, and how it finds them again."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from asrlm.core.models.interfaces import Scorer
from asrlm.core.names import short_names
from asrlm.core.weights import Weights

FORMAT_SUFFIXES = re.compile(r"(\.(arpa|lm|asrlm|bin|gz|bz2|xz|zst))+$")


def model_names(models: Sequence[Scorer]) -> tuple[str, ...]:
    """A loaded model has its file's name, with folders only where two names are equal. Any other
    has its class's, and an n-gram its size too."""
    return tuple(short_names(map(_origin, models)))


def in_order_of(weights: Weights | None, models: Sequence[Scorer]) -> list[Scorer]:
    """The models in the order that the weights were tuned in. The models move, and not the weights,
    since the first one has a role of its own in a search.

    A name pairs first with the file whose path ends in it, then with one that differs only in its
    folder or format. What is left pairs by position.
    """
    if weights is None or len(weights.lm_names) != len(models):
        return list(models)
    unpaired, paired = list(models), {}
    tests: list[Callable[[str, str], bool]] = [
        lambda name, origin: f"/{origin}".endswith(f"/{name}"),
        lambda name, origin: _stem(name) == _stem(origin),
        lambda name, origin: True,
    ]
    for fits in tests:
        for place, name in enumerate(weights.lm_names):
            matches = [at for at, model in enumerate(unpaired) if fits(name, _origin(model))]
            if matches and place not in paired:
                paired[place] = unpaired.pop(matches[0])
    return [paired[place] for place in range(len(models))]


def _origin(model: Scorer) -> str:
    if isinstance(file := getattr(model, "loaded_from", None), Path):
        return file.as_posix()
    counts = "+".join(map(str, getattr(model, "ngram_counts", ())))
    return type(model).__name__ + (f" of {counts} n-grams" if counts else "")


def _stem(name: str) -> str:
    return FORMAT_SUFFIXES.sub("", name.rpartition("/")[2])

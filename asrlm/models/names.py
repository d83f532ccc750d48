"""What a weights file calls its models, and how it finds them again."""

import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from asrlm.core.models.interfaces import BackoffModel, Scorer
from asrlm.core.names import short_names
from asrlm.core.weights import Weights

FORMAT_SUFFIXES = re.compile(r"(\.(arpa|lm|asrlm|bin|gz|bz2|xz|zst))+$")
CHECKED_ENTRIES = 10_000


def model_names(models: Sequence[Scorer]) -> tuple[str, ...]:
    """A loaded model has its file's name, with folders only where two names are equal. Any other
    has its class's, and an n-gram a checksum too."""
    return tuple(short_names(map(_origin, models)))


def in_order_of(weights: Weights | None, models: Sequence[Scorer]) -> list[Scorer]:
    """The models in the order that the weights were tuned in. The models move, and not the weights,
    since the first one has a role of its own in a search.

    A name pairs first with the file whose path ends in it, then with one that differs in its
    format, then also in its folder. What is left pairs by position.
    """
    if weights is None or len(weights.lm_names) != len(models):
        return list(models)
    unpaired, paired = list(models), {}
    tests: list[Callable[[str, str], bool]] = [
        lambda name, origin: f"/{origin}".endswith(f"/{name}"),
        lambda name, origin: _bare(origin).endswith(_bare(name)),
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
    if not isinstance(model, BackoffModel):
        return type(model).__name__
    # Two smoothings of one text have the same n-grams, so only the probabilities tell them apart.
    step = 1 + len(model.tables.trie.words) // CHECKED_ENTRIES
    words = " ".join(model.vocabulary[word] for word in model.tables.trie.words[::step].tolist())
    sample = words.encode(errors="replace") + model.tables.log_probabilities[::step].tobytes()
    return f"{type(model).__name__} {zlib.crc32(sample):08x}"


def _bare(name: str) -> str:
    return FORMAT_SUFFIXES.sub("", f"/{name}")


def _stem(name: str) -> str:
    return _bare(name).rpartition("/")[2]

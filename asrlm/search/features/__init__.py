"""Features: the terms of the total that are measured on the text. Every search applies them all."""

from collections.abc import Callable, Iterable, Sequence

from asrlm.core.models.interfaces import Scorer, for_decoding
from asrlm.search.features import counts, hot_words, models
from asrlm.search.features.base import Feature
from asrlm.search.space import SearchSpace

# Each gives the features, if any, that a space's options and the user's models call for.
FEATURES: list[Callable[[SearchSpace, Sequence[Scorer]], Iterable[Feature]]] = [
    models.features,
    counts.features,
    hot_words.features,
]


def features_of(space: SearchSpace, scorers: Sequence[Scorer]) -> list[Feature]:
    scorers = [for_decoding(scorer) for scorer in scorers]
    return [feature for features in FEATURES for feature in features(space, scorers)]

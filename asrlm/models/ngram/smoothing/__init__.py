"""The smoothing methods, one to a file, and how users name them."""

from typing import get_type_hints

import msgspec

from asrlm.core.errors import AsrlmError, choose, quote, suggest
from asrlm.models.ngram.smoothing.absolute import AbsoluteDiscounting
from asrlm.models.ngram.smoothing.additive import Additive
from asrlm.models.ngram.smoothing.base import Smoother
from asrlm.models.ngram.smoothing.good_turing import GoodTuring
from asrlm.models.ngram.smoothing.jelinek_mercer import JelinekMercer
from asrlm.models.ngram.smoothing.katz import Katz
from asrlm.models.ngram.smoothing.kneser_ney import KneserNey
from asrlm.models.ngram.smoothing.maximum_likelihood import MaximumLikelihood
from asrlm.models.ngram.smoothing.modified_kneser_ney import ModifiedKneserNey
from asrlm.models.ngram.smoothing.witten_bell import WittenBell

SMOOTHERS: dict[str, type[Smoother]] = {
    "mle": MaximumLikelihood,
    "additive": Additive,
    "good-turing": GoodTuring,
    "katz": Katz,
    "jelinek-mercer": JelinekMercer,
    "witten-bell": WittenBell,
    "absolute": AbsoluteDiscounting,
    "kneser-ney": KneserNey,
    "modified-kneser-ney": ModifiedKneserNey,
}


def parse_smoothing(description: str) -> Smoother:
    """A method's name, then any parameters after colons: `additive:k=0.01`."""
    name, *settings = (part.strip() for part in description.lower().split(":"))
    choose(name, SMOOTHERS, "smoothing")
    types, parameters = get_type_hints(SMOOTHERS[name]), {}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        if key not in types:
            remedy = suggest(key, types) or "It has none."
            raise AsrlmError(f"{name} has no parameter {quote(key)}", remedy=remedy)
        try:
            parameters[key] = msgspec.convert(float(value), types[key], strict=False)
        except ValueError:
            cause = f"{quote(value)} is no value for {name}'s parameter {key}"
            raise AsrlmError(cause, remedy=f"Write it as {name}:{key}=NUMBER.") from None
    return SMOOTHERS[name](**parameters)

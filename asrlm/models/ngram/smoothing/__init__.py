"""The smoothing methods, one to a file, and how users name them."""

from typing import get_type_hints

import msgspec

from asrlm.core.errors import AsrlmError, choose, quote, suggest
from asrlm.formats.plugins import from_plugin, is_plugin_name
from asrlm.models.ngram.smoothing.absolute import AbsoluteDiscounting
from asrlm.models.ngram.smoothing.additive import Additive
from asrlm.models.ngram.smoothing.base import LowerOrders, Smoother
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


Smoothing = str | Smoother


def parse_smoothing(description: Smoothing) -> Smoother:
    """A method's name, then any parameters after colons: `additive:k=0.01`. Or a user's own, as
    `py:NAME` or as an object."""
    if not isinstance(description, str):
        return _checked(description)
    if is_plugin_name(description):
        return _checked(from_plugin(description, "fit"))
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


def smoothing_name(smoothing: Smoothing) -> str:
    """As the user wrote it; for an object, its class's name."""
    return smoothing if isinstance(smoothing, str) else type(smoothing).__name__


def _checked(smoother: Smoother) -> Smoother:
    name = type(smoother).__name__
    if isinstance(smoother, type):
        remedy = f"Give an object of it: {smoother.__name__}()."
        raise AsrlmError(f"the smoother {smoother.__name__} is a class", remedy=remedy)
    if not callable(getattr(smoother, "fit", None)):
        remedy = "Give a method's name, or an object with the method fit(statistics)."
        raise AsrlmError(f"a {name} is not a smoother", remedy=remedy)
    if not isinstance(getattr(smoother, "lower_orders", LowerOrders.COUNTS), LowerOrders):
        remedy = "Set it to a member of asrlm.smoothing.LowerOrders."
        raise AsrlmError(f"{name}.lower_orders has the wrong type", remedy=remedy)
    return smoother

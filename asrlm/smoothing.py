"""All that a smoothing method of your own needs, and asrlm's methods as classes.

A smoother's `fit(statistics)` returns a function from `Histories` to an `Estimate`.
"""

from asrlm.models.ngram.smoothing.absolute import AbsoluteDiscounting
from asrlm.models.ngram.smoothing.additive import Additive
from asrlm.models.ngram.smoothing.base import (
    CountsOfCounts,
    Estimate,
    Estimator,
    HeldOutCounts,
    Histories,
    LowerOrders,
    Smoother,
    Statistics,
    interpolate,
    require,
)
from asrlm.models.ngram.smoothing.good_turing import GoodTuring
from asrlm.models.ngram.smoothing.jelinek_mercer import JelinekMercer
from asrlm.models.ngram.smoothing.katz import Katz
from asrlm.models.ngram.smoothing.kneser_ney import KneserNey
from asrlm.models.ngram.smoothing.maximum_likelihood import MaximumLikelihood
from asrlm.models.ngram.smoothing.modified_kneser_ney import ModifiedKneserNey
from asrlm.models.ngram.smoothing.witten_bell import WittenBell

__all__ = [
    "AbsoluteDiscounting",
    "Additive",
    "CountsOfCounts",
    "Estimate",
    "Estimator",
    "GoodTuring",
    "HeldOutCounts",
    "Histories",
    "JelinekMercer",
    "Katz",
    "KneserNey",
    "LowerOrders",
    "MaximumLikelihood",
    "ModifiedKneserNey",
    "Smoother",
    "Statistics",
    "WittenBell",
    "interpolate",
    "require",
]

"""Interpolated Kneser-Ney (Kneser and Ney, 1995).

It is absolute discounting in which the lower orders count contexts, not occurrences: c(hw) is
replaced by N1+(.hw). "Francisco" is common, but nearly always follows "San", so it is a poor guess
after any other word.
"""

from dataclasses import dataclass

from asrlm.models.ngram.smoothing.absolute import AbsoluteDiscounting
from asrlm.models.ngram.smoothing.base import LowerOrders


@dataclass(frozen=True)
class KneserNey(AbsoluteDiscounting):
    lower_orders = LowerOrders.CONTINUATION_COUNTS
